package pathnet

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// A label is a relation in one direction: 2r from head to tail, and 2r + 1 back. A symmetric relation has only 2r,
// unless it has two sides.
type label = int32

// adjacency has each edge as an arc from either end. The arcs of one node and label form a run, in which they are
// sorted by where they lead.
type adjacency struct {
	*sdk.Graph
	firstRun []int32 // for each node, and one more
	firstArc []int32 // for each run, and one more
	labels   []label // for each run
	// sizes has log(1 + arcs) for each run.
	sizes []float32
	to    []int32 // for each arc
	// linked lists the nodes that have an arc.
	linked []int32
	// onHeadSide marks, for each two-sided relation, the sets of types that are its heads.
	onHeadSide [][]bool
}

func newAdjacency(g *sdk.Graph) *adjacency {
	a := &adjacency{Graph: g, onHeadSide: headSides(g.Schema)}
	next := make([]int32, g.NumNodes()+1)
	a.eachArc(func(from int32, _ label, _ int32) { next[from+1]++ })
	for node := range g.NumNodes() {
		next[node+1] += next[node]
	}
	a.to = make([]int32, next[g.NumNodes()])
	labels := make([]label, len(a.to))
	a.eachArc(func(from int32, l label, to int32) {
		a.to[next[from]], labels[next[from]] = to, l
		next[from]++
	})
	first := int32(0)
	for node, end := range next[:g.NumNodes()] {
		a.firstRun = append(a.firstRun, int32(len(a.labels)))
		for arc := first; arc < end; arc++ {
			if arc == first || labels[arc] != labels[arc-1] {
				a.firstArc = append(a.firstArc, arc)
				a.labels = append(a.labels, labels[arc])
			}
		}
		if end > first {
			a.linked = append(a.linked, int32(node))
		}
		first = end
	}
	a.firstRun = append(a.firstRun, int32(len(a.labels)))
	a.firstArc = append(a.firstArc, first)
	a.sizes = make([]float32, len(a.labels))
	for run := range a.sizes {
		a.sizes[run] = logSize(int(a.firstArc[run+1] - a.firstArc[run]))
	}
	return a
}

func logSize(arcs int) float32 { return float32(math.Log(float64(1 + arcs))) }

func headSides(s *sdk.Schema) [][]bool {
	sides := make([][]bool, len(s.Relations))
	for r, relation := range s.Relations {
		isHead := func(t int32) bool { return slices.Contains(relation.HeadTypes, t) }
		for set := 0; relation.TwoSided() && set < len(s.TypeSets); set++ {
			sides[r] = append(sides[r], slices.ContainsFunc(s.TypeSets[set], isHead))
		}
	}
	return sides
}

// eachArc visits the arcs in an order that is, for each node, that of its runs.
func (a *adjacency) eachArc(visit func(from int32, l label, to int32)) {
	for l := range label(a.numLabels()) {
		relation := l / 2
		edges, symmetric := a.Edges.Slice(a.Edges.Span(relation)), a.Relations[relation].Symmetric
		for i, tail := range edges.Tail {
			isOneArc := symmetric && tail == edges.Head[i]
			if a.labelFrom(tail, relation, true) == l && !isOneArc {
				visit(tail, l, edges.Head[i])
			}
		}
		for i, head := range edges.Head {
			if a.labelFrom(head, relation, false) == l {
				visit(head, l, edges.Tail[i])
			}
		}
	}
}

func (a *adjacency) numLabels() int { return 2 * len(a.Relations) }

func (a *adjacency) meanDegree() float64 { return float64(len(a.to)) / float64(max(len(a.linked), 1)) }

// labelFrom is the label under which one end of a pair leads to the other.
func (a *adjacency) labelFrom(node, relation int32, isTail bool) label {
	if a.Relations[relation].Symmetric {
		isTail = a.onHeadSide[relation] != nil && !a.onHeadSide[relation][a.TypeSetOf[node]]
	}
	if isTail {
		return 2*relation + 1
	}
	return 2 * relation
}

// A link is a pair as one of its ends sees it.
type link struct {
	from  int32
	label label
	to    int32
}

// fromHead is a pair as its head sees it.
func (a *adjacency) fromHead(t sdk.Triple) link {
	return link{t.Head, a.labelFrom(t.Head, t.Relation, false), t.Tail}
}

func (a *adjacency) reverse(l link) link {
	return link{l.to, a.labelFrom(l.to, l.label/2, l.label%2 == 0), l.from}
}

// edge is a link as the graph lists it.
func (a *adjacency) edge(l link) sdk.Triple {
	if l.label%2 == 1 {
		l.from, l.to = l.to, l.from
	}
	return a.Canonical(sdk.Triple{Head: l.from, Relation: l.label / 2, Tail: l.to})
}

func (a *adjacency) runs(node int32) (from, to int32) { return a.firstRun[node], a.firstRun[node+1] }

func (a *adjacency) labelsOf(node int32) []label {
	return a.labels[a.firstRun[node]:a.firstRun[node+1]]
}

func (a *adjacency) ends(run int32) []int32 { return a.to[a.firstArc[run]:a.firstArc[run+1]] }

// partners are the nodes to which a label leads from a node. The first of these arcs has the number first.
func (a *adjacency) partners(node int32, l label) (nodes []int32, first int32) {
	i, found := slices.BinarySearch(a.labelsOf(node), l)
	if !found {
		return nil, 0
	}
	run := a.firstRun[node] + int32(i)
	return a.ends(run), a.firstArc[run]
}

// find gives the number of a link's arc, if the graph has it.
func (a *adjacency) find(l link) (arc int32, found bool) {
	nodes, first := a.partners(l.from, l.label)
	i, found := slices.BinarySearch(nodes, l.to)
	return first + int32(i), found
}

// eachBetween visits the arcs from one node to another.
func (a *adjacency) eachBetween(from, to int32, visit func(l label)) {
	for run, end := a.runs(from); run < end; run++ {
		if holds(a.ends(run), to) {
			visit(a.labels[run])
		}
	}
}

func holds(sorted []int32, value int32) bool {
	_, found := slices.BinarySearch(sorted, value)
	return found
}
