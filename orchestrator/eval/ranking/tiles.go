// Package ranking ranks each triple's ends among all candidates, in tiles that are reduced at once.
package ranking

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk/block"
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
	// Among, unless nil, limits them to these ascending nodes.
	Among []int32
	// Seeks, unless nil, says whether the head or else the tail of a triple is sought.
	Seeks func(t graph.Triple, head bool) bool
	// SparesAnchor says that a query's own node is no candidate, unless its relation has a known self-loop.
	SparesAnchor bool
	Score        Scorer
	// Vectors or Terms, unless nil, stand for the scores in a rank. Terms has a row of scores for each query, whose
	// order is that for any anchor. Vectors may lend nil, and is multiplied on so many Threads.
	Vectors Lender[*block.Vectors]
	Terms   Lender[block.Matrix]
	Threads int
	// Ranked marks the grids as [graph.Grid.Ranked].
	Ranked bool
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
	outer context.Context, triples graph.Triples, reduce func(ctx context.Context, t tile, scores []float32) error,
) error {
	group, ctx := errgroup.WithContext(outer)
	group.SetLimit(max(s.Workers, 1))
	buffers := sync.Pool{New: func() any { return new([]float32) }}
	progress := s.progress(triples)
	for t := range s.tiles(triples) {
		if ctx.Err() != nil {
			break
		}
		group.Go(func() error {
			pairs, buffer := graph.Pairs{Grid: t.grid}, buffers.Get().(*[]float32)
			defer buffers.Put(buffer)
			*buffer = slices.Grow((*buffer)[:0], pairs.Len())[:pairs.Len()]
			if err := s.Score(ctx, pairs, *buffer); err != nil {
				return err
			}
			progress(t)
			return reduce(ctx, t, *buffer)
		})
	}
	return cmp.Or(group.Wait(), outer.Err())
}

// progress gives the function that reports some more tiles as done.
func (s *Search) progress(triples graph.Triples) func(...tile) {
	var done atomic.Int64
	total := s.sought(s.oriented(triples))
	return func(tiles ...tile) {
		for _, t := range tiles {
			for _, q := range t.queries {
				done.Add(int64(len(q.rows)))
			}
		}
		if s.Progress != nil {
			s.Progress(int(done.Load()), total)
		}
	}
}

// sought counts the ends to rank.
func (s *Search) sought(triples graph.Triples) (ends int) {
	for i := range triples.Len() {
		ends += number.OneIf(s.seeks(triples.At(i), true))
		ends += number.OneIf(s.seeks(triples.At(i), false))
	}
	return ends
}

// tiles lays out the queries of the sorted triples. Equal lists of candidates that come soon after each other share
// one array.
func (s *Search) tiles(triples graph.Triples) iter.Seq[tile] {
	const remembered = 8
	return func(yield func(tile) bool) {
		triples := s.oriented(triples)
		var lists [][]int32
		var last, shared []int32
		for from := 0; from < triples.Len(); {
			_, to := triples.Span(triples.Relation[from])
			for _, t := range append(s.sideTiles(triples, from, to, false), s.sideTiles(triples, from, to, true)...) {
				if own := t.grid.Candidates; last == nil || &own[0] != &last[0] {
					last, shared = own, own
					if at := slices.IndexFunc(lists, func(list []int32) bool { return slices.Equal(list, own) }); at >= 0 {
						shared, lists = lists[at], slices.Concat(lists[:at], lists[at+1:])
					}
					lists = append(lists[max(len(lists)+1-remembered, 0):], shared)
				}
				t.grid.Candidates = shared
				if !yield(t) {
					return
				}
			}
			from = to
		}
	}
}

// sideTiles lays out the queries on one side of triples[from:to], which share a relation.
func (s *Search) sideTiles(triples graph.Triples, from, to int, anchorsAreTails bool) (tiles []tile) {
	anchorOf, _ := ends(triples, anchorsAreTails)
	rowsOf := map[int32][]int{}
	var anchors []int32
	for row := from; row < to; row++ {
		if !s.seeks(triples.At(row), anchorsAreTails) {
			continue
		}
		if rowsOf[anchorOf[row]] == nil {
			anchors = append(anchors, anchorOf[row])
		}
		rowsOf[anchorOf[row]] = append(rowsOf[anchorOf[row]], row)
	}
	slices.Sort(anchors) // or the order of the tails would tell of their heads
	for _, grid := range Grids(s.Schema, triples.Relation[from], anchors, anchorsAreTails, s.Typed) {
		if s.Among != nil {
			grid.Candidates = slices.DeleteFunc(grid.Candidates, func(node int32) bool { return !holds(s.Among, node) })
		}
		tiles = append(tiles, s.tilesOf(grid, triples, rowsOf)...)
	}
	return tiles
}

// tilesOf cuts a grid into tiles. A target that is not among its candidates is scored all the same, but counts in no
// other rank.
func (s *Search) tilesOf(whole *graph.Grid, triples graph.Triples, rowsOf map[int32][]int) (tiles []tile) {
	_, targetOf := ends(triples, whole.AnchorsAreTails)
	var targets []int32
	for _, anchor := range whole.Anchors {
		for _, row := range rowsOf[anchor] {
			targets = append(targets, targetOf[row])
		}
	}
	candidates, misfits := withTargets(whole.Candidates, targets)
	byAnchor := map[int32]*query{}
	var queries []*query
	for _, anchor := range whole.Anchors {
		q := &query{anchor: anchor, rows: rowsOf[anchor]}
		for _, row := range q.rows {
			target, _ := slices.BinarySearch(candidates, targetOf[row])
			q.targets = append(q.targets, target)
		}
		q.known = slices.Concat(misfits, q.targets)
		byAnchor[anchor] = q
		queries = append(queries, q)
	}
	s.markKnown(whole.Relation, whole.AnchorsAreTails, candidates, byAnchor)

	for chunk := range slices.Chunk(queries, max(1, min(mostTileScores/len(candidates), mostTileAnchors))) {
		grid := &graph.Grid{Relation: whole.Relation, AnchorsAreTails: whole.AnchorsAreTails, Candidates: candidates}
		grid.Ranked = s.Ranked
		for _, q := range chunk {
			slices.Sort(q.known)
			q.known = slices.Compact(q.known)
			grid.Anchors = append(grid.Anchors, q.anchor)
		}
		tiles = append(tiles, tile{grid, chunk})
	}
	return tiles
}

// withTargets adds to sorted candidates the targets that they lack, and gives the positions of these.
func withTargets(candidates, targets []int32) (nodes []int32, misfits []int) {
	others := slices.DeleteFunc(targets, func(target int32) bool { return holds(candidates, target) })
	if len(others) == 0 {
		return candidates, nil
	}
	nodes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(candidates, others))))
	for _, other := range others {
		at, _ := slices.BinarySearch(nodes, other)
		misfits = append(misfits, at)
	}
	return nodes, misfits
}

func holds(sorted []int32, node int32) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}

// Grids sets some anchors against their candidates: all nodes or, if typed, those with which they fit the relation.
// An anchor that fits with none gets all that fit with another, or it would have nothing to beat.
func Grids(schema *graph.Schema, relation int32, anchors []int32, areTails, typed bool) []*graph.Grid {
	if len(anchors) == 0 {
		return nil
	}
	if !typed {
		all := make([]int32, schema.NumNodes())
		for node := range all {
			all[node] = int32(node)
		}
		return []*graph.Grid{{Relation: relation, AnchorsAreTails: areTails, Anchors: anchors, Candidates: all}}
	}
	grids := schema.Fitting(relation).Around(anchors, areTails)
	for _, grid := range grids {
		switch {
		case len(grid.Candidates) > 0:
		case areTails:
			grid.Candidates, _ = schema.Sides(relation)
		default:
			_, grid.Candidates = schema.Sides(relation)
		}
	}
	return grids
}

// oriented has each triple's head first, which a two-sided symmetric relation's sorted list has not.
func (s *Search) oriented(triples graph.Triples) (list graph.Triples) {
	for i := range triples.Len() {
		list.Append(s.Schema.Oriented(triples.At(i)))
	}
	return list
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
