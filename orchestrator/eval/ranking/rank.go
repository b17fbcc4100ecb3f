package ranking

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Rerank orders the best candidates of a search anew. All others keep their rank.
type Rerank struct {
	// Top is the length of the shortlist; 0 reranks nothing.
	Top   int
	Score Scorer
	// Blend is the weight with which the search's own score is added.
	Blend float64
}

// Rank gives the filtered rank of the head and of the tail of each of the sorted triples:
// 1 + the other candidates that score higher + half of those that score the same. An end that is not sought has NaN.
func (s *Search) Rank(ctx context.Context, triples graph.Triples, rerank Rerank) (metrics.Ranked, error) {
	unranked := slices.Repeat([]float64{math.NaN()}, triples.Len())
	ranking := metrics.Ranked{Triples: s.oriented(triples), HeadRanks: unranked, TailRanks: slices.Clone(unranked)}
	for side := range ranking.Standings {
		ranking.Standings[side] = make([]metrics.Standing, triples.Len())
	}
	err := s.sweep(ctx, triples, func(ctx context.Context, t tile, scores []float32) error {
		sought := side{ranking.TailRanks, ranking.Standings[1]}
		if t.grid.AnchorsAreTails {
			sought = side{ranking.HeadRanks, ranking.Standings[0]}
		}
		for i, q := range t.queries {
			row := t.row(scores, i)
			for k, target := range q.targets {
				sought.standings[q.rows[k]].Others = int32(len(row) - len(q.known))
				sought.set(q.rows[k], placeAmong(row, q.known, row[target]))
			}
		}
		if rerank.Top == 0 {
			return nil
		}
		var buffer []float32
		return s.rerankTile(ctx, t, scores, rerank, func(row int, list Shortlist) {
			sought.set(row, list.place([]float64{rerank.Blend, 1}, &buffer))
		})
	})
	s.numberQueries(ranking)
	return ranking, err
}

// side is the heads' or the tails' part of a ranking.
type side struct {
	ranks     []float64
	standings []metrics.Standing
}

func (s side) set(row int, p place) { s.ranks[row], s.standings[row].Tied = p.rank(), int32(p.tied) }

type place struct{ better, tied int }

func (p place) rank() float64 { return 1 + float64(p.better) + float64(p.tied)/2 }

// placeAmong counts the scores above and equal to a score, but for those at the excluded positions.
func placeAmong(scores []float32, excluded []int, score float32) place {
	var better, atLeast int
	for _, other := range scores {
		better += number.OneIf(other > score)
		atLeast += number.OneIf(other >= score)
	}
	for _, at := range excluded {
		better -= number.OneIf(scores[at] > score)
		atLeast -= number.OneIf(scores[at] >= score)
	}
	return place{better, atLeast - better}
}
