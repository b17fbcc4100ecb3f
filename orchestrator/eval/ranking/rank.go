package ranking

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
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
// 1 + the other candidates that score higher + half of those that score the same. An end that is not sought has NaN.
// There is a ranking for each blend, or one without any.
func (s *Search) Rank(ctx context.Context, triples graph.Triples, rerank Rerank) ([]metrics.Ranked, error) {
	rankings := make([]metrics.Ranked, max(len(rerank.Blends), 1))
	for i := range rankings {
		unranked := slices.Repeat([]float64{math.NaN()}, triples.Len())
		rankings[i] = metrics.Ranked{Triples: s.oriented(triples), HeadRanks: unranked, TailRanks: slices.Clone(unranked)}
		for side := range rankings[i].Standings {
			rankings[i].Standings[side] = make([]metrics.Standing, triples.Len())
		}
	}
	err := s.sweep(ctx, triples, func(ctx context.Context, t tile, scores []float32) error {
		sides := make([]side, len(rankings))
		for i, ranking := range rankings {
			sides[i] = side{ranking.TailRanks, ranking.Standings[1]}
			if t.grid.AnchorsAreTails {
				sides[i] = side{ranking.HeadRanks, ranking.Standings[0]}
			}
		}
		var targets []shortlisted
		for i, q := range t.queries {
			row := t.row(scores, i)
			var shortlist []int
			for k, target := range q.targets {
				place := placeAmong(row, q.known, row[target])
				for _, side := range sides {
					side.standings[q.rows[k]].Others = int32(len(row) - len(q.known))
					side.set(q.rows[k], place)
				}
				// A target that ties across the end of the shortlist is not on it: luck must not promote it.
				if place.better+place.tied < rerank.Top {
					if shortlist == nil {
						shortlist = Best(row, q.known, rerank.Top-1)
					}
					targets = append(targets, shortlisted{q.rows[k], q.anchor, target, shortlist, row})
				}
			}
		}
		return s.rerankShortlists(ctx, t.grid, targets, rerank, sides)
	})
	for _, ranking := range rankings {
		s.numberQueries(ranking)
	}
	return rankings, err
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
		better += oneIf(other > score)
		atLeast += oneIf(other >= score)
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

// shortlisted is a target and the others on the shortlist of its query. Both are positions among the candidates.
type shortlisted struct {
	row    int // among the triples
	anchor int32
	target int
	others []int
	// first are the search's scores of all candidates.
	first []float32
}

// rerankShortlists scores all pairs of a tile's shortlists in one sorted list, and replaces their ranks.
func (s *Search) rerankShortlists(
	ctx context.Context, grid *graph.Grid, targets []shortlisted, rerank Rerank, sides []side,
) error {
	if len(targets) == 0 {
		return nil
	}
	pair := func(c shortlisted, at int) graph.Triple {
		return s.Schema.Canonical(grid.Triple(c.anchor, grid.Candidates[at]))
	}
	var pairs []graph.Triple
	for _, c := range targets {
		pairs = append(pairs, pair(c, c.target))
		for _, other := range c.others {
			pairs = append(pairs, pair(c, other))
		}
	}
	list := graph.SortedSet(pairs)
	scores := make([]float32, list.Len())
	if err := rerank.Score(ctx, graph.Pairs{List: list}, scores); err != nil {
		return err
	}
	var second, blended []float32
	for _, c := range targets {
		candidates := append([]int{c.target}, c.others...)
		second = second[:0]
		for _, at := range candidates {
			row, _ := list.Search(pair(c, at))
			second = append(second, scores[row])
		}
		for b, blend := range rerank.Blends {
			blended = blended[:0]
			for i, at := range candidates {
				blended = append(blended, second[i]+blend*c.first[at])
			}
			sides[b].set(c.row, placeAmong(blended[1:], nil, blended[0]))
		}
	}
	return nil
}
