package pathnet

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/sdk"
)

// A label is a relation in one direction: 2r from head to tail, and 2r + 1 back. A symmetric relation has only 2r,
// unless it has two sides.
type label = int32

// adjacency is a graph with its arcs.
type adjacency struct {
	*sdk.Graph
	arcs.Lists[label]
	// sizes has log(1 + arcs) for each run.
	sizes []float32
	// linked lists the nodes that have an arc.
	linked []int32
	// onHeadSide marks, for each two-sided relation, the sets of types that are its heads.
	onHeadSide [][]bool
}

func newAdjacency(g *sdk.Graph) *adjacency {
	a := &adjacency{Graph: g, onHeadSide: headSides(g.Schema)}
	a.Lists = arcs.New(g, arcs.Options[label]{LabelFrom: a.labelFrom, SelfLoops: true})
	a.linked, a.sizes = a.Linked(), make([]float32, len(a.Labels))
	for run := range a.sizes {
		a.sizes[run] = logSize(a.Size(int32(run)))
	}
	return a
}

func logSize(size int) float32 { return float32(math.Log(float64(1 + size))) }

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

func (a *adjacency) numLabels() int { return 2 * len(a.Relations) }

func (a *adjacency) meanDegree() float64 { return float64(len(a.To)) / float64(max(len(a.linked), 1)) }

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

// find gives the number of a link's arc, if the graph has it.
func (a *adjacency) find(l link) (arc int32, found bool) { return a.FindArc(l.from, l.label, l.to) }

// eachBetween visits the arcs from one node to another.
func (a *adjacency) eachBetween(from, to int32, visit func(l label)) {
	for run, end := a.Runs(from); run < end; run++ {
		if arcs.Holds(a.Ends(run), to) {
			visit(a.Labels[run])
		}
	}
}
