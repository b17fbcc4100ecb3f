package paths

import (
	"slices"
	"sync"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// revise gives the adjacency of a graph. If the relations that it changes hold few of its edges, most nodes' arcs
// are copied from a, which may be nil and is void afterwards.
func (a *adjacency) revise(g *sdk.Graph, changed []bool, nodeBits int) *adjacency {
	var all, revised []int32
	edges := 0
	for relation := range int32(len(changed)) {
		all = append(all, relation)
		if changed[relation] {
			from, to := g.Edges.Span(relation)
			revised = append(revised, relation)
			edges = edges + to - from
		}
	}
	if a == nil || a.labels != nil || 4*edges > g.Edges.Len() {
		return newAdjacency(g, all, nodeBits)
	}
	fresh := newAdjacency(g, revised, nodeBits)
	next := &adjacency{schema: g.Schema, start: make([]int, len(a.start)), nodeBits: a.nodeBits, spare: a.words}
	next.weights = sync.OnceValue(next.weighArcs)
	next.words = slices.Grow(a.spare[:0], 2*g.Edges.Len())
	copied := 0 // the words of a before this are done
	for node := range int32(g.NumNodes()) {
		for _, relation := range revised {
			from, to := a.spanOf(node, relation)
			first, end := fresh.spanOf(node, relation)
			if from < to || first < end {
				next.words = append(append(next.words, a.words[copied:from]...), fresh.words[first:end]...)
				copied = to
			}
		}
		next.start[node+1] = len(next.words) + a.start[node+1] - copied
	}
	next.words = append(next.words, a.words[copied:]...)
	return next
}

// spanOf is where a node's arcs of a relation lie, or would. Their labels follow one another.
func (a *adjacency) spanOf(node, relation int32) (from, to int) {
	words := a.wordsOf(node)
	below := func(l label) int {
		low, high := 0, len(words)
		for low < high {
			if middle := (low + high) / 2; label(words[middle]>>(a.nodeBits&31)) < l {
				low = middle + 1
			} else {
				high = middle
			}
		}
		return low
	}
	from = below(relations.Forward(relation))
	words = words[from:]
	from += a.start[node]
	if len(words) == 0 || label(words[0]>>(a.nodeBits&31)) >= relations.Forward(relation+1) {
		return from, from
	}
	return from, from + below(relations.Forward(relation+1))
}
