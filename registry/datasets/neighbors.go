package datasets

import (
	"context"
	"maps"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/likeness"
	"github.com/linklab/linklab/registry/datasets/internal/nodetypes"
)

const (
	// mostCompared bounds the rows of attributes among which neighbours are sought, since all pairs are compared.
	mostCompared  = 100_000
	mostNeighbors = 1000
)

// CheckNeighbors refuses a search for k neighbours in a table with so many rows that would not end in good time.
func CheckNeighbors(ofAttributes bool, rows, k int) error {
	switch {
	case k > mostNeighbors:
		return problem.New("`neighbors` is at most %d, not %d", mostNeighbors, k)
	case ofAttributes && rows > mostCompared:
		return problem.New("`neighbors` compares all pairs of the table's %d nodes, and the limit is %d nodes; "+
			"find the neighbours with an index, and give them under dataset.similarities as rows of id, id, value",
			rows, mostCompared)
	}
	return nil
}

// NeighborRelation is the relation that joins each node of a table to its k nearest neighbours.
//
// Its edges are no part of a dataset, so no split, sampler or count of known links ever meets them. They are added to
// the graphs that plugins get, and are the same in all folds.
func NeighborRelation(table string, k int) graph.Relation {
	return graph.Relation{Name: "similar:" + table, Symmetric: true, Table: table, Neighbors: k}
}

// NeighborEdges joins each node of a table to its k nearest neighbours, under the relation 0 of a graph without a
// schema. An edge weighs the likeness of its ends; the larger, if each is the other's neighbour.
func NeighborEdges(ctx context.Context, t *graph.Table, k, threads int) (*graph.Graph, error) {
	if err := CheckNeighbors(t.Attributes != nil, len(t.Nodes), k); err != nil {
		return nil, err
	}
	nearest, err := likeness.Of(t, nil).Neighbors(ctx, threads, k)
	if err != nil {
		return nil, err
	}
	weights := map[graph.Triple]float32{}
	for row, node := range t.Nodes {
		for _, neighbor := range nearest[row] {
			edge := graph.Triple{Head: min(node, neighbor.Node), Tail: max(node, neighbor.Node)}
			weights[edge] = max(weights[edge], neighbor.Likeness)
		}
	}
	g := &graph.Graph{Edges: graph.SortedSet(slices.Collect(maps.Keys(weights)))}
	g.Weights = make([]float32, g.Edges.Len())
	for i := range g.Weights {
		g.Weights[i] = weights[g.Edges.At(i)]
	}
	return g, nil
}

// WithNeighbors is a graph with one more relation, whose edges [NeighborEdges] gave. They have no time.
func WithNeighbors(g *graph.Graph, relation graph.Relation, neighbors *graph.Graph) *graph.Graph {
	schema, number, added := *g.Schema, len(g.Relations), neighbors.Edges.Len()
	schema.Relations = append(slices.Clip(g.Relations), relation)
	with := &graph.Graph{Schema: &schema, Weights: g.Weights, Edges: graph.Triples{
		Head:     slices.Concat(g.Edges.Head, neighbors.Edges.Head),
		Relation: slices.Concat(g.Edges.Relation, slices.Repeat([]int32{int32(number)}, added)),
		Tail:     slices.Concat(g.Edges.Tail, neighbors.Edges.Tail),
	}}
	if g.Weights == nil && added > 0 {
		with.Weights = slices.Repeat([]float32{1}, g.Edges.Len())
	}
	with.Weights = slices.Concat(with.Weights, neighbors.Weights)
	if g.Times != nil {
		with.Times = slices.Concat(g.Times, slices.Repeat([]float64{graph.Undated}, added))
	}
	nodetypes.FindJoins(&schema, number, with.Edges)
	return with
}

// Naming is the dataset with some more relations, which have no edges in it. It names all that a plugin's evidence
// may hold.
func (d *Dataset) Naming(relations []graph.Relation) *Dataset {
	named, schema := *d, *d.Schema
	schema.Relations = slices.Concat(d.Relations, relations)
	named.Graph = &graph.Graph{Schema: &schema, Edges: d.Edges, Weights: d.Weights, Times: d.Times}
	named.Inverse = slices.Concat(d.Inverse, slices.Repeat([]int32{-1}, len(relations)))
	named.Mirrored = slices.Concat(d.Mirrored, make([]bool, len(relations)))
	return &named
}
