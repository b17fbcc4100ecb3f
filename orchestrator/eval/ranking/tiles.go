// Package ranking ranks each triple's ends among all candidates, in tiles that are reduced at once.
package ranking

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Scorer writes the score of each pair into scores.
type Scorer func(ctx context.Context, pairs graph.Pairs, scores []float32) error

// Search says among what, and by what, ends are ranked.
type Search struct {
	Schema *graph.Schema
	// Known are the sorted positives that are filtered out of the candidates: for a rank, those of all splits.
	Known graph.Triples
	// Typed limits the candidates to the nodes whose types fit the relation.
	Typed bool
	// Seeks, unless nil, says whether the head or else the tail of a triple is sought.
	Seeks func(t graph.Triple, head bool) bool
	// SparesAnchor says that a query's own node is no candidate, unless its relation has a known self-loop.
	SparesAnchor bool
	Score        Scorer
	// Workers is the number of tiles in flight.
	Workers int
	// Progress, unless nil, is told how much is done.
	Progress func(done, total int)
}

// query is an anchor under a relation, with all the triples that ask about it.
type query struct {
	anchor int32
	// rows are positions in the list of triples, and targets those of their other ends among the candidates.
	rows, targets []int
	// known are the candidates that form a known triple with the anchor, the targets among them.
	known []int
}

// tile is some queries on one side of one relation.
type tile struct {
	grid    *graph.Grid
	queries []*query
}

const (
	mostTileScores  = 8 << 20
	mostTileAnchors = 256
)

// sweep scores every query of the sorted triples against its candidates, and hands the tiles to reduce.
func (s *Search) sweep(
	ctx context.Context, triples graph.Triples, reduce func(ctx context.Context, t tile, scores []float32) error,
) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(max(s.Workers, 1))
	buffers := sync.Pool{New: func() any { return new([]float32) }}
	var done atomic.Int64
	total := s.sought(triples)
	for from := 0; from < triples.Len() && ctx.Err() == nil; {
		_, to := triples.Span(triples.Relation[from])
		for _, t := range append(s.tiles(triples, from, to, false), s.tiles(triples, from, to, true)...) {
			group.Go(func() error {
				pairs, buffer := graph.Pairs{Grid: t.grid}, buffers.Get().(*[]float32)
				defer buffers.Put(buffer)
				*buffer = slices.Grow((*buffer)[:0], pairs.Len())[:pairs.Len()]
				if err := s.Score(ctx, pairs, *buffer); err != nil {
					return err
				}
				for _, q := range t.queries {
					done.Add(int64(len(q.rows)))
				}
				if s.Progress != nil {
					s.Progress(int(done.Load()), total)
				}
				return reduce(ctx, t, *buffer)
			})
		}
		from = to
	}
	return group.Wait()
}

// sought counts the ends to rank.
func (s *Search) sought(triples graph.Triples) (ends int) {
	for i := range triples.Len() {
		ends += oneIf(s.Seeks == nil || s.Seeks(triples.At(i), true)) + oneIf(s.Seeks == nil || s.Seeks(triples.At(i), false))
	}
	return ends
}

// tiles lays out the queries on one side of triples[from:to], which share a relation.
func (s *Search) tiles(triples graph.Triples, from, to int, anchorsAreTails bool) []tile {
	relation := triples.Relation[from]
	anchors, targets := ends(triples, anchorsAreTails)
	candidates, misfits := s.candidates(relation, anchorsAreTails, targets[from:to])
	byAnchor := map[int32]*query{}
	var queries []*query
	for row := from; row < to; row++ {
		if s.Seeks != nil && !s.Seeks(triples.At(row), anchorsAreTails) {
			continue
		}
		q := byAnchor[anchors[row]]
		if q == nil {
			q = &query{anchor: anchors[row], known: slices.Clone(misfits)}
			byAnchor[q.anchor] = q
			queries = append(queries, q)
		}
		target, _ := slices.BinarySearch(candidates, targets[row])
		q.rows = append(q.rows, row)
		q.targets = append(q.targets, target)
		q.known = append(q.known, target)
	}
	s.markKnown(relation, anchorsAreTails, candidates, byAnchor)

	var tiles []tile
	for chunk := range slices.Chunk(queries, max(1, min(mostTileScores/len(candidates), mostTileAnchors))) {
		grid := &graph.Grid{Relation: relation, AnchorsAreTails: anchorsAreTails, Candidates: candidates}
		for _, q := range chunk {
			slices.Sort(q.known)
			q.known = slices.Compact(q.known)
			grid.Anchors = append(grid.Anchors, q.anchor)
		}
		tiles = append(tiles, tile{grid, chunk})
	}
	return tiles
}

// candidates lists the nodes to score. A target whose type does not fit is scored all the same, and
// its position returned among the misfits, which count in no other rank.
func (s *Search) candidates(relation int32, anchorsAreTails bool, targets []int32) (nodes []int32, misfits []int) {
	fitting := Candidates(s.Schema, relation, anchorsAreTails, s.Typed)
	var others []int32
	for _, target := range targets {
		if _, fits := slices.BinarySearch(fitting, target); !fits {
			others = append(others, target)
		}
	}
	if len(others) == 0 {
		return fitting, nil
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(append(fitting, others...))))
	for _, other := range others {
		at, _ := slices.BinarySearch(nodes, other)
		misfits = append(misfits, at)
	}
	return nodes, misfits
}

// Candidates lists the nodes that may stand opposite an anchor, in ascending order.
func Candidates(schema *graph.Schema, relation int32, anchorsAreTails, typed bool) []int32 {
	if typed {
		heads, tails := schema.Sides(relation)
		if anchorsAreTails {
			return heads
		}
		return tails
	}
	all := make([]int32, schema.NumNodes())
	for node := range all {
		all[node] = int32(node)
	}
	return all
}

func (s *Search) markKnown(relation int32, anchorsAreTails bool, candidates []int32, byAnchor map[int32]*query) {
	mark := func(anchors, others []int32) {
		for i, anchor := range anchors {
			if q := byAnchor[anchor]; q != nil {
				if at, ok := slices.BinarySearch(candidates, others[i]); ok {
					q.known = append(q.known, at)
				}
			}
		}
	}
	known := s.Known.Slice(s.Known.Span(relation))
	mark(ends(known, anchorsAreTails))
	if s.Schema.Relations[relation].Symmetric {
		mark(ends(known, !anchorsAreTails))
	}
	if s.SparesAnchor && !hasSelfLoop(known) {
		anchors := slices.Collect(maps.Keys(byAnchor))
		mark(anchors, anchors)
	}
}

func hasSelfLoop(triples graph.Triples) bool {
	for i, head := range triples.Head {
		if head == triples.Tail[i] {
			return true
		}
	}
	return false
}

func ends(triples graph.Triples, anchorsAreTails bool) (anchors, others []int32) {
	if anchorsAreTails {
		return triples.Tail, triples.Head
	}
	return triples.Head, triples.Tail
}

// row is the scores of the tile's query i.
func (t tile) row(scores []float32, i int) []float32 {
	width := len(t.grid.Candidates)
	return scores[i*width : (i+1)*width]
}
