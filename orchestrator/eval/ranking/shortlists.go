package ranking

import (
	"context"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/places"
)

// Shortlist is a sought end with its strongest negatives. It has a column for each of some scores, and the sought end
// comes first in each.
type Shortlist [][]float32

// place is that of the sought end under a weighted sum of the columns. sums is a buffer.
func (l Shortlist) place(weights []float64, sums *[]float32) places.Place {
	blended := slices.Grow((*sums)[:0], len(l[0]))[:len(l[0])]
	*sums = blended
	clear(blended)
	for i, column := range l {
		weight := float32(weights[i])
		for k, score := range column {
			blended[k] += weight * score
		}
	}
	return places.Among(blended[1:], nil, blended[0])
}

// Reranked gives the shortlist of each sought end that is on it, with the search's score and then the reranker's.
func (s *Search) Reranked(ctx context.Context, triples graph.Triples, rerank Rerank) ([]Shortlist, error) {
	return s.collect(ctx, triples, func(ctx context.Context, t tile, scores []float32, keep keeper) error {
		return s.rerankTile(ctx, t, scores, rerank, keep)
	})
}

// Joined gives each sought end a shortlist with the top negatives by the search's score and by each of some others.
// The columns are those scores, in that order.
func (s *Search) Joined(ctx context.Context, triples graph.Triples, others []Scorer, top int) ([]Shortlist, error) {
	return s.collect(ctx, triples, func(ctx context.Context, t tile, first []float32, keep keeper) error {
		all := [][]float32{first}
		for _, score := range others {
			scores := make([]float32, len(first))
			if err := score(ctx, graph.Pairs{Grid: t.grid}, scores); err != nil {
				return err
			}
			all = append(all, scores)
		}
		for i, q := range t.queries {
			var negatives []int
			for _, scores := range all {
				negatives = append(negatives, Best(t.row(scores, i), q.known, top)...)
			}
			slices.Sort(negatives)
			negatives = slices.Compact(negatives)
			for k, target := range q.targets {
				var list Shortlist
				for _, scores := range all {
					list = append(list, column(t.row(scores, i), target, negatives))
				}
				keep(q.rows[k], list)
			}
		}
		return nil
	})
}

// keeper takes the shortlist of a tile's end of one of the triples.
type keeper func(row int, list Shortlist)

// collect gathers the shortlists of all tiles, in an order that does not depend on which tile finishes first.
func (s *Search) collect(
	ctx context.Context, triples graph.Triples, visit func(context.Context, tile, []float32, keeper) error,
) ([]Shortlist, error) {
	lists := make([]Shortlist, 2*triples.Len())
	err := s.sweep(ctx, triples, func(ctx context.Context, t tile, scores []float32) error {
		side := number.OneIf(t.grid.AnchorsAreTails)
		return visit(ctx, t, scores, func(row int, list Shortlist) { lists[2*row+side] = list })
	})
	return slices.DeleteFunc(lists, func(list Shortlist) bool { return list == nil }), err
}

// column picks the scores of a target and of its negatives.
func column(row []float32, target int, negatives []int) []float32 {
	scores := append(make([]float32, 0, 1+len(negatives)), row[target])
	for _, at := range negatives {
		scores = append(scores, row[at])
	}
	return scores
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

// onShortlists finds the targets of a tile that are among the top candidates.
func (t tile) onShortlists(scores []float32, top int) (targets []shortlisted) {
	for i, q := range t.queries {
		row := t.row(scores, i)
		others := Best(row, q.known, top-1)
		for k, target := range q.targets {
			// A target that ties across the end of the shortlist is not on it: luck must not promote it.
			if place := places.Among(row, q.known, row[target]); place.Better+place.Tied < top {
				targets = append(targets, shortlisted{q.rows[k], q.anchor, target, others, row})
			}
		}
	}
	return targets
}

// rerankTile has the reranker score all pairs of a tile's shortlists, in one sorted list.
func (s *Search) rerankTile(ctx context.Context, t tile, first []float32, rerank Rerank, keep keeper) error {
	targets := t.onShortlists(first, rerank.Top)
	if len(targets) == 0 {
		return nil
	}
	pairsOf := func(c shortlisted) (pairs []graph.Triple) {
		for _, at := range append([]int{c.target}, c.others...) {
			pairs = append(pairs, s.Schema.Canonical(t.grid.Triple(c.anchor, t.grid.Candidates[at])))
		}
		return pairs
	}
	var pairs []graph.Triple
	for _, c := range targets {
		pairs = append(pairs, pairsOf(c)...)
	}
	list := graph.SortedSet(pairs)
	scores := make([]float32, list.Len())
	if err := rerank.Score(ctx, graph.Pairs{List: list}, scores); err != nil {
		return err
	}
	for _, c := range targets {
		var second []float32
		for _, pair := range pairsOf(c) {
			row, _ := list.Search(pair)
			second = append(second, scores[row])
		}
		keep(c.row, Shortlist{column(c.first, c.target, c.others), second})
	}
	return nil
}
