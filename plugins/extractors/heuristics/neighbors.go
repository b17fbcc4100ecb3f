package heuristics

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Neighbors scores a pair by the neighbours that its ends share, whatever the relations, directions and weights.
var Neighbors = sdk.Plugin{
	Name:    "neighbors",
	Summary: "Shared neighbours: Adamic-Adar, their number, Jaccard or resource allocation",
	Version: "1", Inductive: true,
	New:   func() any { return &neighbors{Measure: measureNames[adamicAdar]} },
	Space: sdk.Space{"measure": sdk.OneOf("adamic-adar", "common", "jaccard", "resource").ForScore()},
}

type neighbors struct {
	Measure string `json:"measure" jsonschema:"enum=adamic-adar,enum=common,enum=jaccard,enum=resource" jsonschema_description:"The own score. A learner gets all four."`
}

// The positions in [measures].
const (
	adamicAdar = iota
	common
	jaccard
	resource
)

type measures [4]float64

var measureNames = []string{"adamic-adar", "common", "jaccard", "resource"}

// Fit has nothing to learn.
func (neighbors) Fit(_ context.Context, fit *sdk.ExtractorFit) error {
	edgeweights.NoteIgnored(fit, "neighbors")
	return nil
}

// Transform gives all four measures: Jaccard's as it is, and log(1 + x) of the unbounded ones.
func (neighbors) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	block := newBlock(q.Pairs.Len(), "log adamic-adar", "log common", "jaccard", "log resource")
	return []sdk.Block{block}, overlapsOf(q.Graph).each(ctx, q, func(row int, m measures) {
		for i, value := range m {
			if i != jaccard {
				value = math.Log1p(value)
			}
			block.Dense.Row(row)[i] = float32(value)
		}
	})
}

// Score gives the chosen measure.
func (n neighbors) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	scores := make([]float32, q.Pairs.Len())
	chosen := slices.Index(measureNames, n.Measure)
	return scores, overlapsOf(q.Graph).each(ctx, q, func(row int, m measures) { scores[row] = float32(m[chosen]) })
}

// overlaps finds shared neighbours. Lists and grids add them up in ascending order, and so agree to the bit.
type overlaps struct {
	*plainGraph
	weights []struct{ adamicAdar, resource float64 } // of each node as a shared neighbour
}

func overlapsOf(g *sdk.Graph) *overlaps {
	o, _ := sdk.Once(&g.Memo, func() (*overlaps, error) {
		o := &overlaps{plainGraph: plainGraphOf(g)}
		o.weights = slices.Grow(o.weights, g.NumNodes())[:g.NumNodes()]
		for node := range o.weights {
			if degree := float64(o.Degree(int32(node))); degree > 1 {
				o.weights[node].adamicAdar, o.weights[node].resource = 1/math.Log(degree), 1/degree
			}
		}
		return o, nil
	})
	return o
}

// each visits the rows whose ends share a neighbour. A node paired with itself shares none.
func (o *overlaps) each(ctx context.Context, q *sdk.Query, visit func(row int, m measures)) error {
	finish := func(row int, pair sdk.Triple, m measures) {
		if m[common] == 0 || pair.Head == pair.Tail {
			return
		}
		union := float64(o.Degree(pair.Head)+o.Degree(pair.Tail)) - m[common]
		if o.ownEdges(pair).alone {
			union -= 2
		}
		m[jaccard] = m[common] / union
		visit(row, m)
	}
	grid := q.Pairs.Grid
	if grid == nil {
		return eachRow(ctx, q, func(row int, pair sdk.Triple) { finish(row, pair, o.between(pair.Head, pair.Tail)) })
	}
	columnOf := make([]int32, o.Rows()) // 1 + a node's position among the candidates
	for column, node := range grid.Candidates {
		columnOf[node] = int32(column + 1)
	}
	sums := make([][]measures, max(q.Threads, 1))
	return parallel.For(ctx, q.Threads, len(grid.Anchors), func(worker, i int) {
		if sums[worker] == nil {
			sums[worker] = make([]measures, 1+len(grid.Candidates))
		}
		for _, shared := range o.Of(grid.Anchors[i]) {
			for _, node := range o.Of(shared) {
				o.add(&sums[worker][columnOf[node]], shared)
			}
		}
		for column, node := range grid.Candidates {
			if m := &sums[worker][column+1]; m[common] > 0 {
				finish(i*len(grid.Candidates)+column, grid.Triple(grid.Anchors[i], node), *m)
				*m = measures{}
			}
		}
	})
}

func (o *overlaps) add(m *measures, shared int32) {
	m[adamicAdar] += o.weights[shared].adamicAdar
	m[common]++
	m[resource] += o.weights[shared].resource
}

// between looks up each neighbour of the lesser end among the other's, in growing strides, so that a hub costs little.
func (o *overlaps) between(u, v int32) (m measures) {
	few, many := o.Of(u), o.Of(v)
	if len(few) > len(many) {
		few, many = many, few
	}
	for _, node := range few {
		stride := 1
		for stride < len(many) && many[stride-1] < node {
			many, stride = many[stride:], 2*stride
		}
		k, found := slices.BinarySearch(many[:min(stride, len(many))], node)
		many = many[k:]
		if found {
			o.add(&m, node)
		}
	}
	return m
}
