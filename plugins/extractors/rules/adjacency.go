package rules

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

type label = relations.Label

// A run is the arcs that leave one node under one label, sorted by where they lead.
type run struct {
	node     int32
	label    label
	from, to int32
}

func (r run) size() int { return int(r.to - r.from) }

// adjacency has each edge as an arc from either end. It has no self-loops.
type adjacency struct {
	*sdk.Graph
	encoding
	firstRun []int32 // for each node, and one more
	runs     []run
	to       []int32 // for each arc
	// hub is the longest run that a path may take at an inner node.
	hub int
	// intoHub marks the arcs whose reverse is in a longer run.
	intoHub []bool
	// having lists, for each label, the nodes that have a run of it.
	having [][]int32
	// reach is, for each node, the number of walks of two edges from it.
	reach []int
}

func newAdjacency(g *sdk.Graph, hub int) *adjacency {
	limit := relations.LabelLimit(g.Schema)
	a := &adjacency{Graph: g, hub: hub, having: make([][]int32, limit), reach: make([]int, g.NumNodes())}
	a.encoding = encoding{g.Schema, bits.Len(uint(limit - 1))}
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
	a.cutRuns(labels, next[:g.NumNodes()])
	a.markHubs()
	return a
}

// eachArc visits the arcs in an order that is, for each node, that of its runs.
func (a *adjacency) eachArc(visit func(from int32, l label, to int32)) {
	for relation := range int32(len(a.Relations)) {
		edges, forward := a.Edges.Slice(a.Edges.Span(relation)), relations.Forward(relation)
		visitAll := func(from []int32, l label, to []int32) {
			for i, node := range from {
				if node != to[i] {
					visit(node, l, to[i])
				}
			}
		}
		// A symmetric relation's heads are the lower nodes, and so come first.
		if a.Relations[relation].Symmetric {
			visitAll(edges.Tail, forward, edges.Head)
		}
		visitAll(edges.Head, forward, edges.Tail)
		if !a.Relations[relation].Symmetric {
			visitAll(edges.Tail, a.reverse(forward), edges.Head)
		}
	}
}

// cutRuns divides the arcs by their labels, given where each node's arcs end.
func (a *adjacency) cutRuns(labels []label, ends []int32) {
	arc := int32(0)
	for node, end := range ends {
		a.firstRun = append(a.firstRun, int32(len(a.runs)))
		for arc < end {
			r := run{node: int32(node), label: labels[arc], from: arc}
			for arc < end && labels[arc] == r.label {
				arc++
			}
			r.to = arc
			a.runs = append(a.runs, r)
			a.having[r.label] = append(a.having[r.label], r.node)
		}
	}
	a.firstRun = append(a.firstRun, int32(len(a.runs)))
}

func (a *adjacency) markHubs() {
	a.intoHub = make([]bool, len(a.to))
	for _, r := range a.runs {
		for _, node := range a.ends(r) {
			if r.size() > a.hub {
				back := a.runOf(node, a.reverse(r.label))
				at, _ := slices.BinarySearch(a.ends(back), r.node)
				a.intoHub[int(back.from)+at] = true
			} else {
				a.reach[node] += len(a.neighbors(r.node))
			}
		}
	}
}

func (a *adjacency) runsOf(node int32) []run { return a.runs[a.firstRun[node]:a.firstRun[node+1]] }

func (a *adjacency) ends(r run) []int32 { return a.to[r.from:r.to] }

// neighbors has the end of each of a node's arcs.
func (a *adjacency) neighbors(node int32) []int32 {
	runs := a.runsOf(node)
	if len(runs) == 0 {
		return nil
	}
	return a.to[runs[0].from:runs[len(runs)-1].to]
}

// findRun gives the number of a node's run of a label, if it has one.
func (a *adjacency) findRun(node int32, l label) (int32, bool) {
	at, found := slices.BinarySearchFunc(a.runsOf(node), l, func(r run, l label) int { return cmp.Compare(r.label, l) })
	return a.firstRun[node] + int32(at), found
}

// runOf is empty if the node has no arc of the label.
func (a *adjacency) runOf(node int32, l label) run {
	if at, found := a.findRun(node, l); found {
		return a.runs[at]
	}
	return run{}
}

// partners are the nodes to which a label leads from a node.
func (a *adjacency) partners(node int32, l label) []int32 { return a.ends(a.runOf(node, l)) }

// meanWalks gives, for each length up to longest, the mean number of walks from a node with an edge that never turn
// straight back. On a sparse graph that is close to the number of paths.
func (a *adjacency) meanWalks() (means [longest + 1]float64) {
	before, walks := make([]float64, a.NumNodes()), slices.Repeat([]float64{1}, a.NumNodes())
	for length := 1; length <= longest; length++ {
		sum, linked := 0.0, 0
		for node := range int32(a.NumNodes()) {
			neighbors := a.neighbors(node)
			turns := len(neighbors)
			if length > 2 {
				turns--
			}
			count := -float64(turns) * before[node]
			for _, neighbor := range neighbors {
				count += walks[neighbor]
			}
			before[node] = count
			sum += count
			linked += min(len(neighbors), 1)
		}
		before, walks = walks, before
		means[length] = sum / float64(max(linked, 1))
	}
	return means
}

func holds(sorted []int32, node int32) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}
