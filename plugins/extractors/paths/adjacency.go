package paths

import (
	"iter"
	"math"
	"slices"
	"sort"
	"sync"
	"unsafe"

	"github.com/linklab/linklab/plugins/internal/kernel"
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
type adjacency struct {
	schema *sdk.Schema
	start  []int
	arcs   []arc
	// weights gives each arc's factor in a degree-weighted count.
	weights func() []float32
}

func adjacencyOf(g *sdk.Graph) *adjacency {
	a, _ := sdk.Once(&g.Memo, func() (*adjacency, error) { return newAdjacency(g), nil })
	return a
}

func newAdjacency(g *sdk.Graph) *adjacency {
	a := &adjacency{schema: g.Schema, start: make([]int, g.NumNodes()+1)}
	a.weights = sync.OnceValue(a.weighArcs)
	degrees, tails := a.start[1:], g.Edges.Tail
	for i, head := range g.Edges.Head {
		if tail := tails[i]; head != tail {
			degrees[head]++
			degrees[tail]++
		}
	}
	for node := range g.NumNodes() {
		a.start[node+1] += a.start[node]
	}
	arcs, next := make([]arc, a.start[g.NumNodes()]), slices.Clone(a.start)
	for relation := range int32(len(g.Relations)) {
		edges := g.Edges.Slice(g.Edges.Span(relation))
		addArcs(arcs, next, edges.Head, edges.Tail, forward(relation))
		addArcs(arcs, next, edges.Tail, edges.Head, reverse(g.Schema, forward(relation)))
	}
	a.arcs = arcs
	return a
}

// addArcs puts an arc for each edge at the place that next holds for the node that it leaves.
func addArcs(arcs []arc, next []int, from, to []int32, l label) {
	for i, node := range from {
		if k := next[node]; node != to[i] {
			arcs[k], next[node] = arc{to[i], l}, k+1
		}
	}
}

func (a *adjacency) from(node int32) []arc { return a.arcs[a.start[node]:a.start[node+1]] }

func (a *adjacency) degree(node int32) int { return a.start[node+1] - a.start[node] }

// prefetch starts to load a node's first arcs. A walk jumps about, and would otherwise wait for each list.
func (a *adjacency) prefetch(node int32) {
	arcs := a.from(node)
	kernel.Prefetch(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(arcs))), 2*min(len(arcs), 128)))
}

// spans visits the ranges of a node's arcs that share a label.
func (a *adjacency) spans(node int32) iter.Seq2[int, int] {
	return func(visit func(from, to int) bool) {
		arcs := a.arcs[:a.start[node+1]]
		for from, to := a.start[node], a.start[node]; from < len(arcs); from = to {
			for to < len(arcs) && arcs[to].label == arcs[from].label {
				to++
			}
			if !visit(from, to) {
				return
			}
		}
	}
}

// degreeIn is the number of a node's arcs that have the label.
func (a *adjacency) degreeIn(node int32, l label) int {
	arcs := a.from(node)
	below := func(l label) int { return sort.Search(len(arcs), func(i int) bool { return arcs[i].label >= l }) }
	return below(l+1) - below(l)
}

func (a *adjacency) weighArcs() []float32 {
	weights, table := make([]float32, len(a.arcs)), []float64{0}
	damped := func(degree int) float64 {
		for len(table) <= degree {
			table = append(table, damp(len(table)))
		}
		return table[degree]
	}
	for node := range int32(a.schema.NumNodes()) {
		for k, arc := range a.from(node) {
			near, far := a.degreeIn(node, arc.label), a.degreeIn(arc.to, reverse(a.schema, arc.label))
			weights[a.start[node]+k] = float32(damped(near) * damped(far))
		}
	}
	return weights
}

// relief is the factor by which the weight of a node's arcs with the label grows when one of them is left out.
func (a *adjacency) relief(node int32, l label) float64 {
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
