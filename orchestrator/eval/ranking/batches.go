package ranking

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/places"
)

// Lender lends something that stands for the scores of many queries against so many nodes. A query is a triple with
// one end [graph.Sought], and they come in the order of their relations.
type Lender[T any] func(ctx context.Context, queries graph.Triples, nodes int, use func(T) error) error

// A batch of tiles, which may span many relations, is one call to a plugin. Its vectors grow with its queries, and the
// learner's weights with its sides of relations.
const mostBatchQueries = 1 << 13

var mostBatchSides = 256

// placer takes the place of target k of a query.
type placer func(t tile, q *query, k int, p places.Place)

// errNoVectors says that the tiles must be scored after all.
var errNoVectors = errors.New("no vectors stand for the scores")

// placeByTerms needs one row of scores for each side of a relation, since the anchor changes no order.
func (s *Search) placeByTerms(ctx context.Context, triples graph.Triples, place placer) error {
	nodes, progress := s.Schema.NumNodes(), s.progress(triples)
	var row []float32
	for batch := range s.batches(triples, min(mostBatchSides, mostTileScores/max(nodes, 1))) {
		var queries graph.Triples
		rowOf := make([]int, len(batch))
		for i, t := range batch {
			if i == 0 || !t.sharesSide(batch[i-1]) {
				queries.Append(t.grid.Triple(t.grid.Anchors[0], graph.Sought))
			}
			rowOf[i] = queries.Len() - 1
		}
		err := s.Terms(ctx, queries, nodes, func(terms block.Matrix) error {
			for i, t := range batch {
				if err := ctx.Err(); err != nil {
					return err
				}
				all := terms.Row(rowOf[i])
				row = slices.Grow(row[:0], len(t.grid.Candidates))[:len(t.grid.Candidates)]
				for at, node := range t.grid.Candidates {
					row[at] = all[node]
				}
				for _, q := range t.queries {
					q.place(t, row, place)
				}
				progress(t)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// placeByVectors scores the queries of many relations together, and counts each score where it is made.
func (s *Search) placeByVectors(ctx context.Context, triples graph.Triples, place placer) error {
	progress := s.progress(triples)
	for batch := range s.batches(triples, mostBatchSides) {
		asked, groups := groupByCandidates(batch)
		err := s.Vectors(ctx, asked, s.Schema.NumNodes(), func(vectors *block.Vectors) error {
			if vectors == nil || !places.Finite(vectors) {
				return errNoVectors
			}
			for _, g := range groups {
				found, err := places.ByVectors(ctx, s.Threads, vectors, g.tiles[0].grid.Candidates, g.queries)
				if err != nil {
					return err
				}
				g.report(found, place)
			}
			return nil
		})
		if err != nil {
			return err
		}
		progress(batch...)
	}
	return nil
}

// tileGroup is some tiles with the same candidates.
type tileGroup struct {
	tiles   []tile
	queries []places.Query
}

func groupByCandidates(batch []tile) (asked graph.Triples, groups []tileGroup) {
	for _, t := range batch {
		at := slices.IndexFunc(groups, func(g tileGroup) bool { return g.tiles[0].sharesCandidates(t) })
		if at < 0 {
			at, groups = len(groups), append(groups, tileGroup{})
		}
		g := &groups[at]
		g.tiles = append(g.tiles, t)
		for _, q := range t.queries {
			g.queries = append(g.queries, places.Query{Row: int32(asked.Len()), Targets: q.targets, Excluded: q.known})
			asked.Append(t.grid.Triple(q.anchor, graph.Sought))
		}
	}
	return asked, groups
}

func (g tileGroup) report(found []places.Place, place placer) {
	for _, t := range g.tiles {
		for _, q := range t.queries {
			for k := range q.targets {
				place(t, q, k, found[k])
			}
			found = found[len(q.targets):]
		}
	}
}

// batches cuts the tiles into runs. A run ends before it has too many queries or sides, or more candidates than a
// tile has scores.
func (s *Search) batches(triples graph.Triples, mostSides int) iter.Seq[[]tile] {
	return func(yield func([]tile) bool) {
		var batch []tile
		var queries, sides, candidates int
		for t := range s.tiles(triples) {
			queries += len(t.queries)
			if len(batch) > 0 {
				sides += number.OneIf(!t.sharesSide(batch[len(batch)-1]))
				candidates += len(t.grid.Candidates) * number.OneIf(!t.sharesCandidates(batch[len(batch)-1]))
			}
			if queries > mostBatchQueries || sides >= max(mostSides, 1) || candidates > mostTileScores {
				if !yield(batch) {
					return
				}
				batch, queries, sides, candidates = nil, len(t.queries), 0, 0
			}
			batch = append(batch, t)
		}
		if len(batch) > 0 {
			yield(batch)
		}
	}
}

func (t tile) sharesSide(other tile) bool {
	return t.grid.Relation == other.grid.Relation && t.grid.AnchorsAreTails == other.grid.AnchorsAreTails
}

// sharesCandidates relies on [Search.tiles] to give equal lists one array.
func (t tile) sharesCandidates(other tile) bool {
	return len(t.grid.Candidates) == len(other.grid.Candidates) && &t.grid.Candidates[0] == &other.grid.Candidates[0]
}
