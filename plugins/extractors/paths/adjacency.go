package paths

import (
	"iter"
	"math"
	"math/bits"
	"slices"
	"sort"
	"sync"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// damp is how the degree-weighted path count plays down hubs (Himmelstein et al., 2017).
func damp(degree int) float64 { return math.Pow(float64(degree), -0.4) }

// An arc is an edge as seen from one of its ends.
type arc struct {
	to    int32
	label label
}

// adjacency lists each node's arcs in the order of their labels. It has no self-loops.
//
// A walk is bound by memory, so an arc is one word: its node in the low bits, and its label above.
type adjacency struct {
	schema   *sdk.Schema
	start    []int
	words    []uint32
	nodeBits uint8
	// labels is set only if the words have no room for them.
	labels []label
	// weights gives each arc's factor in a degree-weighted count.
	weights func() []float32
	// spare is the memory of an earlier graph's words, for those of the next.
	spare []uint32
}

func adjacencyOf(g *sdk.Graph) *adjacency {
	return sdk.Revise(g, func(old *adjacency, changed []bool) *adjacency {
		return old.revise(g, changed, bits.Len(uint(g.NumNodes())))
	})
}

// newAdjacency has the arcs of some relations.
func newAdjacency(g *sdk.Graph, included []int32, nodeBits int) *adjacency {
	a := &adjacency{schema: g.Schema, start: make([]int, g.NumNodes()+1), nodeBits: uint8(nodeBits)}
	a.weights = sync.OnceValue(a.weighArcs)
	degrees := a.start[1:]
	for _, relation := range included {
		edges := g.Edges.Slice(g.Edges.Span(relation))
		for i, head := range edges.Head {
			if tail := edges.Tail[i]; head != tail {
				degrees[head]++
				degrees[tail]++
			}
		}
	}
	for node := range g.NumNodes() {
		a.start[node+1] += a.start[node]
	}
	a.words = make([]uint32, a.start[g.NumNodes()])
	if relations.LabelLimit(g.Schema) > 1<<(32-nodeBits) {
		a.labels = make([]label, len(a.words))
	}
	next := slices.Clone(a.start)
	for _, relation := range included {
		edges := g.Edges.Slice(g.Edges.Span(relation))
		a.add(next, edges.Head, edges.Tail, relations.Forward(relation))
		a.add(next, edges.Tail, edges.Head, relations.Reverse(g.Schema, relations.Forward(relation)))
	}
	return a
}

// add puts an arc for each edge at the place that next holds for the node that it leaves.
func (a *adjacency) add(next []int, from, to []int32, l label) {
	words, labels, above := a.words, a.labels, uint32(l)<<a.nodeBits
	for i, node := range from {
		if node != to[i] {
			k := next[node]
			words[k] = above | uint32(to[i])
			next[node] = k + 1
			if labels != nil {
				labels[k] = l
			}
		}
	}
}

// nodeMask takes the node from a word.
func (a *adjacency) nodeMask() uint32 { return 1<<(a.nodeBits&31) - 1 }

func (a *adjacency) at(k int) arc {
	word := a.words[k]
	if a.labels != nil {
		return arc{int32(word & a.nodeMask()), a.labels[k]}
	}
	return arc{int32(word & a.nodeMask()), label(word >> (a.nodeBits & 31))}
}

func (a *adjacency) wordsOf(node int32) []uint32 { return a.words[a.start[node]:a.start[node+1]] }

// from visits a node's arcs, with their numbers.
func (a *adjacency) from(node int32) iter.Seq2[int, arc] {
	return func(visit func(int, arc) bool) {
		for k, end := a.start[node], a.start[node+1]; k < end && visit(k, a.at(k)); {
			k++
		}
	}
}

func (a *adjacency) degree(node int32) int { return a.start[node+1] - a.start[node] }

// degreeIn is the number of a node's arcs that have the label.
func (a *adjacency) degreeIn(node int32, l label) int {
	below := func(l label) int {
		return sort.Search(a.degree(node), func(i int) bool { return a.at(a.start[node]+i).label >= l })
	}
	return below(l+1) - below(l)
}

func (a *adjacency) weighArcs() []float32 {
	weights, table := make([]float32, len(a.words)), []float64{0}
	damped := func(degree int) float64 {
		for len(table) <= degree {
			table = append(table, damp(len(table)))
		}
		return table[degree]
	}
	for node := range int32(a.schema.NumNodes()) {
		for k, arc := range a.from(node) {
			near, far := a.degreeIn(node, arc.label), a.degreeIn(arc.to, relations.Reverse(a.schema, arc.label))
			weights[k] = float32(damped(near) * damped(far))
		}
	}
	return weights
}

// degreeCorrection is the factor by which a node's arcs with the label gain weight when one of them is left out.
func (a *adjacency) degreeCorrection(node int32, l label) float64 {
	degree := a.degreeIn(node, l)
	return damp(degree-1) / damp(degree)
}

// reach is the number of walks of two edges from the node.
func (a *adjacency) reach(node int32) (walks int) {
	for _, arc := range a.from(node) {
		walks += a.degree(arc.to)
	}
	return walks
}
