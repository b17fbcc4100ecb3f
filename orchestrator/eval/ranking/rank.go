package ranking

import (
	"context"
	"errors"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/places"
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
	sideOf := func(t tile) side {
		if t.grid.AnchorsAreTails {
			return side{ranking.HeadRanks, ranking.Standings[0]}
		}
		return side{ranking.TailRanks, ranking.Standings[1]}
	}
	place := func(t tile, q *query, k int, p places.Place) {
		sideOf(t).standings[q.rows[k]].Others = int32(len(t.grid.Candidates) - len(q.known))
		sideOf(t).set(q.rows[k], p)
	}
	err := errNoVectors
	if s.Terms != nil && rerank.Top == 0 {
		err = s.placeByTerms(ctx, triples, place)
	} else if s.Vectors != nil && rerank.Top == 0 {
		err = s.placeByVectors(ctx, triples, place)
	}
	if errors.Is(err, errNoVectors) {
		err = s.sweep(ctx, triples, func(ctx context.Context, t tile, scores []float32) error {
			for i, q := range t.queries {
				q.place(t, t.row(scores, i), place)
			}
			if rerank.Top == 0 {
				return nil
			}
			var buffer []float32
			return s.rerankTile(ctx, t, scores, rerank, func(row int, list Shortlist) {
				sideOf(t).set(row, list.place([]float64{rerank.Blend, 1}, &buffer))
			})
		})
	}
	s.numberQueries(ranking)
	return ranking, err
}

// side is the heads' or the tails' part of a ranking.
type side struct {
	ranks     []float64
	standings []metrics.Standing
}

func (s side) set(row int, p places.Place) {
	s.ranks[row], s.standings[row].Tied = p.Rank(), int32(p.Tied)
}

// place finds the places of a query's targets in its row of scores.
func (q *query) place(t tile, row []float32, place placer) {
	for k, target := range q.targets {
		place(t, q, k, places.Among(row, q.known, row[target]))
	}
}
