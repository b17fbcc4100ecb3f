package kge

import (
	"slices"

	"github.com/linklab/linklab/plugins/internal/edgeweights"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// weigh gives a group's edges their weights, unless those are all equal.
func (group *queryGroup) weigh(g *sdk.Graph) {
	weights, total := make([]float32, len(group.anchors)), 0.0
	for i, anchor := range group.anchors {
		edge := sdk.Triple{Head: anchor, Relation: group.relation, Tail: group.answers[i]}
		edge.Head, edge.Tail = group.ends(edge)
		at, _ := g.Find(edge)
		weights[i] = g.Weight(at)
		total += float64(weights[i])
	}
	if !edgeweights.Differ(weights) {
		return
	}
	clear(group.counts)
	for i, answer := range group.answers {
		weights[i] = float32(float64(weights[i]) * float64(len(weights)) / total)
		at, _ := slices.BinarySearch(group.seen, answer)
		group.counts[at] += weights[i]
	}
	group.weights = weights
}

// resample draws an epoch's examples by systematic sampling: each edge comes as often as its weight says, rounded up
// or down at random. Repeats keep every step the usual size, where a factor on a heavy edge's loss would not.
func (group *queryGroup) resample(r *parallel.Rand) {
	examples, due := group.examples[:0], r.Float64()
	for from, to := range runs(group.anchors) {
		for i := from; i < to; i++ {
			for due += float64(group.weights[i]); due >= 1; due-- {
				examples = append(examples, example{group.anchors[i], group.answers[i], int32(from), int32(to)})
			}
		}
	}
	group.examples = examples
}
