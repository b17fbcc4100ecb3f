package attributes

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// A table's block has two columns for each end, and then the likeness of the ends themselves.
const (
	endsColumn = 4
	width      = 5
)

func (e end) largest() int { return 2 * int(e) }
func (e end) mean() int    { return 2*int(e) + 1 }

func likenessColumns(table string) npy.Strings {
	return npy.StringsOf(
		"head like the tail's partners by "+table+", largest", "head like the tail's partners by "+table+", mean",
		"tail like the head's partners by "+table+", largest", "tail like the head's partners by "+table+", mean",
		"head like tail by "+table,
	)
}

// So many ends are compared with a pool at a time. Those of a list share few partners, and those of a grid all.
const (
	listEnds = 32
	gridEnds = 96
)

// comparison fills the block of one table.
type comparison struct {
	*likeness.Measure
	partners *partners
	query    *sdk.Query
	values   sdk.Matrix
	scratch  []scratch // for each worker
}

type scratch struct {
	// place has each node's position in the pool that is being built, plus 1.
	place  []int32
	values []float32
}

// compare gives the likenesses of the query's pairs under one table.
func compare(ctx context.Context, query *sdk.Query, m *likeness.Measure) (sdk.Matrix, error) {
	c := &comparison{
		Measure: m, partners: partnersIn(query.Graph), query: query,
		values: sdk.NewMatrix(query.Pairs.Len(), width), scratch: make([]scratch, max(query.Threads, 1)),
	}
	fill := c.fillList
	if query.Pairs.Grid != nil {
		fill = c.fillGrid
	}
	if err := cmp.Or(fill(ctx, headEnd), fill(ctx, tailEnd)); err != nil {
		return sdk.Matrix{}, err
	}
	if grid := query.Pairs.Grid; grid != nil && !query.Graph.Relations[grid.Relation].Symmetric {
		return c.values, nil
	}
	for i := range c.values.Rows {
		if row := c.values.Row(i); query.Graph.Relations[query.Pairs.At(i).Relation].Symmetric && tailLeads(row) {
			row[0], row[1], row[2], row[3] = row[2], row[3], row[0], row[1]
		}
	}
	return c.values, nil
}

// tailLeads reports whether the tail has the larger likenesses. The ends of a symmetric pair have no order, so that
// end then counts as its head.
func tailLeads(row []float32) bool {
	return slices.Compare(row[tailEnd.largest():endsColumn], row[:tailEnd.largest()]) > 0
}

// pool is the nodes with which some ends are compared: the other ends of their pairs, and those ends' partners.
type pool struct {
	set   *likeness.Set
	nodes []int32
	// others has an entry for each other end.
	others []other
}

// other holds positions in a pool. Nodes without a row have none.
type other struct {
	itself   int32 // or -1
	partners []int32
}

// newPool gathers the other ends of some pairs.
func (c *comparison) newPool(worker int, at end, pairs []sdk.Triple) *pool {
	s, p := &c.scratch[worker], &pool{others: make([]other, len(pairs))}
	if s.place == nil {
		s.place = make([]int32, c.query.Graph.NumNodes())
	}
	place := func(node int32) int32 {
		if s.place[node] == 0 && c.has(node) {
			p.nodes = append(p.nodes, node)
			s.place[node] = int32(len(p.nodes))
		}
		return s.place[node] - 1
	}
	var partners []int32
	for i, pair := range pairs {
		_, node := at.of(pair)
		p.others[i].itself = place(node)
		partners = c.partners.of(node, pair.Relation, at, partners[:0])
		for _, partner := range partners {
			if position := place(partner); position >= 0 {
				p.others[i].partners = append(p.others[i].partners, position)
			}
		}
	}
	for _, node := range p.nodes {
		s.place[node] = 0
	}
	p.set = c.Set(p.nodes)
	return p
}

func (c *comparison) has(node int32) bool {
	_, found := c.Table.RowOf(node)
	return found
}

// against is the likeness of some ends to each node of a pool. It is valid until the worker's next call.
func (c *comparison) against(worker int, ends []int32, p *pool) sdk.Matrix {
	s, size := &c.scratch[worker], len(ends)*len(p.nodes)
	s.values = slices.Grow(s.values[:0], size)[:size]
	m := sdk.Matrix{Rows: len(ends), Cols: len(p.nodes), Data: s.values}
	c.Fill(m, c.Set(ends), p.set)
	return m
}

// describe writes one end's part of a row. own is that end's position in the pool, or -1: it is left out of the
// partners, since its link to the other end is the pair itself.
func (o other) describe(row []float32, at end, likenesses []float32, own int32) {
	if o.itself >= 0 {
		row[endsColumn] += likenesses[o.itself] / 2
	}
	largest, sum, count := float32(-math.MaxFloat32), 0.0, 0
	for _, partner := range o.partners {
		if partner == own {
			continue
		}
		value := likenesses[partner]
		largest = max(largest, value)
		sum += float64(value)
		count++
	}
	if count > 0 {
		row[at.largest()], row[at.mean()] = largest, float32(sum/float64(count))
	}
}

func (c *comparison) fillList(ctx context.Context, at end) error {
	list := c.query.Pairs.List
	var ends []int32
	rowsOf := map[int32][]int{}
	for row := range list.Len() {
		if own, _ := at.of(list.At(row)); c.has(own) {
			if rowsOf[own] == nil {
				ends = append(ends, own)
			}
			rowsOf[own] = append(rowsOf[own], row)
		}
	}
	return parallel.Chunks(ctx, c.query.Threads, len(ends), listEnds, func(worker, from, to int) {
		var pairs []sdk.Triple
		for _, own := range ends[from:to] {
			for _, row := range rowsOf[own] {
				pairs = append(pairs, list.At(row))
			}
		}
		p := c.newPool(worker, at, pairs)
		likenesses, others := c.against(worker, ends[from:to], p), p.others
		for i, own := range ends[from:to] {
			position := int32(slices.Index(p.nodes, own))
			for k, row := range rowsOf[own] {
				others[k].describe(c.values.Row(row), at, likenesses.Row(i), position)
			}
			others = others[len(rowsOf[own]):]
		}
	})
}

func (c *comparison) fillGrid(ctx context.Context, at end) error {
	grid := c.query.Pairs.Grid
	ends, others, endStep, otherStep := grid.Anchors, grid.Candidates, len(grid.Candidates), 1
	if grid.AnchorsAreTails != (at == tailEnd) {
		ends, others, endStep, otherStep = others, ends, otherStep, endStep
	}
	if !slices.ContainsFunc(ends, c.has) {
		return nil
	}
	pairs := make([]sdk.Triple, len(others))
	for i, node := range others {
		pairs[i] = sdk.Triple{Head: node, Relation: grid.Relation, Tail: node}
	}
	p := c.newPool(0, at, pairs)
	return parallel.Chunks(ctx, c.query.Threads, len(ends), gridEnds, func(worker, from, to int) {
		likenesses := c.against(worker, ends[from:to], p)
		for i, own := range ends[from:to] {
			position := int32(slices.Index(p.nodes, own))
			for k, o := range p.others {
				o.describe(c.values.Row((from+i)*endStep+k*otherStep), at, likenesses.Row(i), position)
			}
		}
	})
}
