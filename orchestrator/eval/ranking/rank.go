package ranking

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk"
)

// Rerank orders the best candidates of a search anew. All others keep their rank.
type Rerank struct {
	// Top is the length of the shortlist; 0 reranks nothing.
	Top   int
	Score Scorer
	// Blends are the weights with which the search's own score is added. Each gives a ranking.
	Blends []float32
}

// Rank gives the filtered rank of the head and of the tail of each of the sorted triples:
// 1 + the rivals that score higher + half of those that score the same. An end that is not sought has NaN.
// There is a ranking for each blend, or one without any.
func (s *Search) Rank(ctx context.Context, triples sdk.Triples, rerank Rerank) ([]metrics.Ranked, error) {
	rankings := make([]metrics.Ranked, max(len(rerank.Blends), 1))
	for i := range rankings {
		unranked := slices.Repeat([]float64{math.NaN()}, triples.Len())
		rankings[i] = metrics.Ranked{Triples: triples, HeadRanks: unranked, TailRanks: slices.Clone(unranked)}
	}
	err := s.sweep(ctx, triples, func(ctx context.Context, t tile, scores []float32) error {
		ranks := make([][]float64, len(rankings))
		for i, ranking := range rankings {
			ranks[i] = ranking.TailRanks
			if t.grid.AnchorsAreTails {
				ranks[i] = ranking.HeadRanks
			}
		}
		var contests []contest
		for i, q := range t.queries {
			row := t.row(scores, i)
			var shortlist []int
			for k, target := range q.targets {
				place := placeAmong(row, q.known, row[target])
				for _, ranks := range ranks {
					ranks[q.rows[k]] = place.rank()
				}
				// A target that ties across the end of the shortlist is not on it: luck must not promote it.
				if place.better+place.tied < rerank.Top {
					if shortlist == nil {
						shortlist = Best(row, q.known, rerank.Top-1)
					}
					contests = append(contests, contest{q.rows[k], q.anchor, target, shortlist, row})
				}
			}
		}
		return s.settle(ctx, t.grid, contests, rerank, ranks)
	})
	return rankings, err
}

type place struct{ better, tied int }

func (p place) rank() float64 { return 1 + float64(p.better) + float64(p.tied)/2 }

// placeAmong counts the scores above and equal to a score, but for those at the excluded positions.
func placeAmong(scores []float32, excluded []int, score float32) place {
	var better, atLeast int
	for _, rival := range scores {
		better += oneIf(rival > score)
		atLeast += oneIf(rival >= score)
	}
	for _, at := range excluded {
		better -= oneIf(scores[at] > score)
		atLeast -= oneIf(scores[at] >= score)
	}
	return place{better, atLeast - better}
}

// oneIf compiles to no branch.
func oneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

// contest sets a target against the shortlist of its query. Both are positions among the candidates.
type contest struct {
	row    int // among the triples
	anchor int32
	target int
	rivals []int
	// first are the search's scores of all candidates.
	first []float32
}

// settle scores all pairs of a tile's contests in one sorted list, and replaces their ranks.
func (s *Search) settle(ctx context.Context, grid *sdk.Grid, contests []contest, rerank Rerank, ranks [][]float64) error {
	if len(contests) == 0 {
		return nil
	}
	pair := func(c contest, at int) sdk.Triple {
		return s.Schema.Canonical(grid.Triple(c.anchor, grid.Candidates[at]))
	}
	var pairs []sdk.Triple
	for _, c := range contests {
		pairs = append(pairs, pair(c, c.target))
		for _, rival := range c.rivals {
			pairs = append(pairs, pair(c, rival))
		}
	}
	list := sdk.SortedSet(pairs)
	scores := make([]float32, list.Len())
	if err := rerank.Score(ctx, sdk.Pairs{List: list}, scores); err != nil {
		return err
	}
	var second, blended []float32
	for _, c := range contests {
		entrants := append([]int{c.target}, c.rivals...)
		second = second[:0]
		for _, at := range entrants {
			row, _ := list.Search(pair(c, at))
			second = append(second, scores[row])
		}
		for b, blend := range rerank.Blends {
			blended = blended[:0]
			for i, at := range entrants {
				blended = append(blended, second[i]+blend*c.first[at])
			}
			ranks[b][c.row] = placeAmong(blended[1:], nil, blended[0]).rank()
		}
	}
	return nil
}
