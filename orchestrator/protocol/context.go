package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// A source without an edge of a target relation is context. Methods get its edges, but it has no part in which pairs
// are rows or candidates. Otherwise its new nodes would be easy negatives, and adding any source would seem to help.

// contextOf makes a test of whether only such sources state an edge. It is nil if there are none, or no others.
func contextOf(d *datasets.Dataset, targets []int32) func(edge int) bool {
	if d.Sources == nil {
		return nil
	}
	hasTarget := make([]bool, len(d.Sources.Names))
	for _, relation := range targets {
		from, to := d.Edges.Span(relation)
		for _, set := range d.Sources.SetOf[from:to] {
			for _, source := range d.Sources.Sets[set] {
				hasTarget[source] = true
			}
		}
	}
	var others []int32
	for source, has := range hasTarget {
		if !has {
			others = append(others, int32(source))
		}
	}
	if others == nil || len(others) == len(hasTarget) {
		return nil
	}
	isContext := d.Sources.OnlyIn(others...)
	return func(edge int) bool { return edge < d.Edges.Len() && isContext(edge) }
}

// settingApart gives a graph whose degrees leave out the edges of the context, if there is any.
func (g *workingGraph) settingApart(isContext func(edge int) bool) *workingGraph {
	if isContext == nil {
		return g
	}
	g = g.clone()
	g.isContext, g.contextDegree = isContext, make([]int32, len(g.degree))
	for i, head := range g.Edges.Head {
		if g.holds(i) && isContext(i) {
			count(g.degree, head, g.Edges.Tail[i], -1)
			count(g.contextDegree, head, g.Edges.Tail[i], 1)
		}
	}
	return g
}

func (g *workingGraph) inContext(position int) bool {
	return g.isContext != nil && g.isContext(position)
}

// countOwn counts the edges at some positions that are no context.
func (g *workingGraph) countOwn(positions []int) (n int) {
	for _, position := range positions {
		if !g.inContext(position) {
			n++
		}
	}
	return n
}

// hasAnyEdge is hasEdge with the edges of the context.
func (g *workingGraph) hasAnyEdge(node int32) bool {
	return g.hasEdge(node) || g.isContext != nil && g.contextDegree[node] > 0
}

// onlyInContext reports whether the context has all edges of a node.
func (g *workingGraph) onlyInContext(node int32) bool { return !g.hasEdge(node) && g.hasAnyEdge(node) }

// startingGraph is the graph before any split. A final model searches the pairs of all nodes, so it has no context.
func (s *source) startingGraph(r Request) *workingGraph {
	if r.Final {
		return s.whole
	}
	return s.evaluated()
}

// testable leaves out the nodes that no positive can have, since only a table or the context has them.
func (b *foldBuilder) testable(nodes []int32) []int32 {
	nodes = withoutAdded(b.Dataset, nodes)
	if start := b.startingGraph(b.request); start.isContext != nil {
		return slices.DeleteFunc(slices.Clone(nodes), start.onlyInContext)
	}
	return nodes
}

// ExternalGrids are the typed pairs that an external set's positives of one relation are set against. They have the
// nodes of the context only if some of the positives do.
func ExternalGrids(d *datasets.Dataset, c Config, positives graph.Triples) ([]*graph.Grid, error) {
	grids := GridsWithoutAdded(d, d.Fitting(positives.Relation[0]))
	if d.Sources == nil {
		return grids, nil
	}
	s, err := sourceOf(d, c)
	if err != nil {
		return nil, err
	}
	isOutside := s.evaluated().onlyInContext
	if slices.ContainsFunc(slices.Concat(positives.Head, positives.Tail), isOutside) {
		return grids, nil
	}
	for _, grid := range grids {
		grid.Anchors = slices.DeleteFunc(slices.Clone(grid.Anchors), isOutside)
		grid.Candidates = slices.DeleteFunc(slices.Clone(grid.Candidates), isOutside)
	}
	return grids, nil
}
