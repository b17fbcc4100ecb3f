package protocol

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// horizon makes the nodes of the baseline's parts in a time split like those of the test.
//
// The data lists a node because of an edge, so a node that has none in the graph gets one while the held-out positives
// appear. That makes it a likely end of a test positive. An early part cannot teach this if its negatives also have the
// nodes that appear long after it.
type horizon struct {
	// arrivals has the time of each node's first edge, and times those of all positives, in order.
	arrivals, times []float64
	heldOut         int
}

func (b *foldBuilder) newHorizon(trainingTimes []float64) horizon {
	heldOut := sortedTimes(b.timeline().date(slices.Concat(b.valid.positives, b.test.positives)))
	h := horizon{
		arrivals: slices.Repeat([]float64{graph.Undated}, b.NumNodes()),
		times:    slices.Concat(trainingTimes, heldOut), heldOut: len(heldOut),
	}
	for i, time := range b.history().edges {
		for _, node := range [...]int32{b.Edges.Head[i], b.Edges.Tail[i]} {
			h.arrivals[node] = min(h.arrivals[node], time)
		}
	}
	return h
}

// nodesFrom marks the nodes of a part that begins with some positive: all but those that arrive only after as many
// further positives as are held out.
func (h horizon) nodesFrom(start int, positives []graph.Triple) []bool {
	last := h.times[start+h.heldOut-1]
	nodes := make([]bool, len(h.arrivals))
	for node, arrival := range h.arrivals {
		nodes[node] = arrival <= last || math.IsInf(arrival, 1)
	}
	// A part may be longer than the held-out period.
	for _, t := range positives {
		nodes[t.Head], nodes[t.Tail] = true, true
	}
	return nodes
}
