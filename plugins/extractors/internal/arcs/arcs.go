// Package arcs lists each node's edges by relation and direction, for the methods that walk a graph.
package arcs

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// Lists has each edge as an arc from either end. The arcs of one node and label form a run, in which they are sorted
// by where they lead. A node's runs are sorted by label.
type Lists[Label ~int32] struct {
	FirstRun []int32 // for each node, and one more
	FirstArc []int32 // for each run, and one more
	Labels   []Label // for each run
	To       []int32 // for each arc
}

// Options say which arcs a graph has.
type Options[Label ~int32] struct {
	// LabelFrom gives the label under which one end of an edge leads to the other. A relation has an even label and
	// perhaps the next one, and a later relation has higher ones.
	LabelFrom func(node, relation int32, isTail bool) Label
	SelfLoops bool
}

// New lists the arcs of a graph.
func New[Label ~int32](g *sdk.Graph, o Options[Label]) Lists[Label] {
	next := make([]int32, g.NumNodes()+1)
	o.eachArc(g, func(from int32, _ Label, _ int32) { next[from+1]++ })
	for node := range g.NumNodes() {
		next[node+1] += next[node]
	}
	a := Lists[Label]{To: make([]int32, next[g.NumNodes()])}
	labels := make([]Label, len(a.To))
	o.eachArc(g, func(from int32, l Label, to int32) {
		a.To[next[from]], labels[next[from]] = to, l
		next[from]++
	})
	a.cutRuns(labels, next[:g.NumNodes()])
	return a
}

// eachArc visits the arcs in an order that is, for each node, that of its runs.
func (o Options[Label]) eachArc(g *sdk.Graph, visit func(from int32, l Label, to int32)) {
	for relation := range int32(len(g.Relations)) {
		edges := g.Edges.Slice(g.Edges.Span(relation))
		for _, parity := range [...]Label{0, 1} {
			visitAll := func(from, to []int32, areTails, selfLoops bool) {
				for i, node := range from {
					if l := o.LabelFrom(node, relation, areTails); l&1 == parity && (selfLoops || node != to[i]) {
						visit(node, l, to[i])
					}
				}
			}
			// A symmetric relation's heads are the lower nodes, and so come first. Its self-loops are one arc each.
			visitAll(edges.Tail, edges.Head, true, o.SelfLoops && !g.Relations[relation].Symmetric)
			visitAll(edges.Head, edges.Tail, false, o.SelfLoops)
		}
	}
}

// cutRuns divides the arcs by their labels, given where each node's arcs end.
func (a *Lists[Label]) cutRuns(labels []Label, ends []int32) {
	first := int32(0)
	for _, end := range ends {
		a.FirstRun = append(a.FirstRun, int32(len(a.Labels)))
		for arc := first; arc < end; arc++ {
			if arc == first || labels[arc] != labels[arc-1] {
				a.FirstArc = append(a.FirstArc, arc)
				a.Labels = append(a.Labels, labels[arc])
			}
		}
		first = end
	}
	a.FirstRun = append(a.FirstRun, int32(len(a.Labels)))
	a.FirstArc = append(a.FirstArc, first)
}

// Runs gives the numbers of a node's runs.
func (a *Lists[Label]) Runs(node int32) (first, end int32) {
	return a.FirstRun[node], a.FirstRun[node+1]
}

// LabelsOf has the label of each of a node's runs.
func (a *Lists[Label]) LabelsOf(node int32) []Label {
	return a.Labels[a.FirstRun[node]:a.FirstRun[node+1]]
}

// Ends has the nodes to which a run leads.
func (a *Lists[Label]) Ends(run int32) []int32 { return a.To[a.FirstArc[run]:a.FirstArc[run+1]] }

// Size counts the arcs of a run.
func (a *Lists[Label]) Size(run int32) int { return int(a.FirstArc[run+1] - a.FirstArc[run]) }

// AllEnds has the end of each of a node's arcs.
func (a *Lists[Label]) AllEnds(node int32) []int32 {
	first, end := a.Runs(node)
	return a.To[a.FirstArc[first]:a.FirstArc[end]]
}

// FindRun gives the number of a node's run of a label, if it has one.
func (a *Lists[Label]) FindRun(node int32, l Label) (run int32, found bool) {
	i, found := slices.BinarySearch(a.LabelsOf(node), l)
	return a.FirstRun[node] + int32(i), found
}

// Partners are the nodes to which a label leads from a node.
func (a *Lists[Label]) Partners(node int32, l Label) []int32 {
	if run, found := a.FindRun(node, l); found {
		return a.Ends(run)
	}
	return nil
}

// FindArc gives the number of an arc, if the graph has it.
func (a *Lists[Label]) FindArc(from int32, l Label, to int32) (arc int32, found bool) {
	run, found := a.FindRun(from, l)
	if !found {
		return 0, false
	}
	i, found := slices.BinarySearch(a.Ends(run), to)
	return a.FirstArc[run] + int32(i), found
}

// Linked lists the nodes that have an arc.
func (a *Lists[Label]) Linked() (nodes []int32) {
	for node := range int32(len(a.FirstRun) - 1) {
		if len(a.LabelsOf(node)) > 0 {
			nodes = append(nodes, node)
		}
	}
	return nodes
}

// Holds reports whether a sorted list, such as the ends of a run, has a value.
func Holds(sorted []int32, value int32) bool {
	_, found := slices.BinarySearch(sorted, value)
	return found
}
