package heuristics

import (
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// plainGraph is the graph without relations and directions, with what it takes to leave a pair out.
type plainGraph struct {
	*sdk.Neighbors
	graph *sdk.Graph
	// edges has, for each entry of Neighbors, the number of edges that it stands for.
	edges []float32
}

func plainGraphOf(g *sdk.Graph) *plainGraph {
	plain, _ := sdk.Once(&g.Memo, func() (*plainGraph, error) {
		unweighted := g
		if g.Weights != nil {
			unweighted = &sdk.Graph{Schema: g.Schema, Edges: g.Edges}
		}
		return &plainGraph{g.Neighbors(), g, unweighted.Neighbors().Value}, nil
	})
	return plain
}

// ownEdges are the edges that state a pair itself: the pair, and its reverse in the inverse relation.
type ownEdges struct {
	weight float64
	// alone says that there are some, and that no other edge joins the two nodes.
	alone bool
}

func (p *plainGraph) ownEdges(pair sdk.Triple) (own ownEdges) {
	near, far := pair.Head, pair.Tail
	if p.Degree(near) > p.Degree(far) {
		near, far = far, near
	}
	k, adjacent := slices.BinarySearch(p.Of(near), far)
	if !adjacent {
		return own
	}
	others := p.edges[p.Start[near]+int64(k)]
	take := func(edge sdk.Triple) {
		if i, ok := p.graph.Find(edge); ok {
			own.weight += float64(p.graph.Weight(i))
			others--
		}
	}
	take(pair)
	if inverse, ok := relations.Inverse(p.graph.Schema, pair.Relation); ok {
		other := sdk.Triple{Head: pair.Tail, Relation: inverse, Tail: pair.Head}
		if p.graph.Canonical(other) != p.graph.Canonical(pair) {
			take(other)
		}
	}
	own.alone = others == 0
	return own
}
