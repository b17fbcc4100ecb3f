package rules

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

type label = relations.Label

// adjacency is a graph with its arcs, which leave out the self-loops.
type adjacency struct {
	*sdk.Graph
	encoding
	arcs.Lists[label]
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
	a.Lists = arcs.New(g, arcs.Options[label]{LabelFrom: a.labelFrom})
	a.intoHub = make([]bool, len(a.To))
	for node := range int32(g.NumNodes()) {
		for r := range a.runsOf(node) {
			a.having[r.label] = append(a.having[r.label], node)
			a.noteWalksThrough(r)
		}
	}
	return a
}

func (a *adjacency) labelFrom(_, relation int32, isTail bool) label {
	if isTail {
		return a.reverse(forward(relation))
	}
	return forward(relation)
}

// noteWalksThrough counts the walks that enter a run's node from its ends or, if the run is too long, bars them.
func (a *adjacency) noteWalksThrough(r run) {
	for _, node := range a.ends(r) {
		if r.size() > a.hub {
			back, _ := a.FindArc(node, a.reverse(r.label), r.node)
			a.intoHub[back] = true
		} else {
			a.reach[node] += len(a.AllEnds(r.node))
		}
	}
}

// A run is the arcs that leave one node under one label.
type run struct {
	node     int32
	label    label
	from, to int32
}

func (r run) size() int { return int(r.to - r.from) }

func (a *adjacency) runAt(node, number int32) run {
	return run{node, a.Labels[number], a.FirstArc[number], a.FirstArc[number+1]}
}

func (a *adjacency) runsOf(node int32) iter.Seq[run] {
	return func(yield func(run) bool) {
		for number, end := a.Runs(node); number < end; number++ {
			if !yield(a.runAt(node, number)) {
				return
			}
		}
	}
}

func (a *adjacency) ends(r run) []int32 { return a.To[r.from:r.to] }

// meanWalks gives, for each length up to longest, the mean number of walks from a node with an edge that never turn
// straight back. On a sparse graph that is close to the number of paths.
func (a *adjacency) meanWalks() (means [longest + 1]float64) {
	before, walks := make([]float64, a.NumNodes()), slices.Repeat([]float64{1}, a.NumNodes())
	for length := 1; length <= longest; length++ {
		sum, linked := 0.0, 0
		for node := range int32(a.NumNodes()) {
			neighbors := a.AllEnds(node)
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
