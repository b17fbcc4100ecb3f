package experiment

import "github.com/linklab/linklab/plugins/sdk/graph"

// largestSides counts the nodes with a link at each end of the one of some relations that has the most.
func largestSides(g *graph.Graph, relations []int32) (heads, tails int64) {
	// For each end, a node's entry is 1 + the last relation in which it was counted.
	counted := [2][]int32{make([]int32, g.NumNodes()), make([]int32, g.NumNodes())}
	for _, relation := range relations {
		var counts [2]int64
		count := func(end int, node int32) {
			if counted[end][node] != relation+1 {
				counted[end][node] = relation + 1
				counts[end]++
			}
		}
		symmetric, twoSided := g.Relations[relation].Symmetric, g.Relations[relation].TwoSided()
		for i, end := g.Edges.Span(relation); i < end; i++ {
			edge := g.Edges.At(i)
			if twoSided {
				edge = g.Oriented(edge)
			} else if symmetric {
				count(0, edge.Tail)
				count(1, edge.Head)
			}
			count(0, edge.Head)
			count(1, edge.Tail)
		}
		if counts[0]+counts[1] > heads+tails {
			heads, tails = counts[0], counts[1]
		}
	}
	return heads, tails
}
