// Package walks makes node2vec's weighted second-order random walks, in memory linear in the edges.
package walks

import (
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Walker walks on one graph. It is safe for concurrent use.
//
// Having come from t, it goes on to x in proportion to the edge's weight times 1/p if x is t,
// 1 if x is a neighbour of t, and 1/q otherwise.
type Walker struct {
	graph *sdk.Neighbors
	// tables has an alias table for each node, laid out as its neighbours are; nil if all weights are equal.
	tables Alias
	// The three factors, scaled so that the largest is 1.
	back, near, far float64
}

// New prepares walks on a graph, in which an edge of weight 0 counts as absent.
func New(graph *sdk.Neighbors, p, q float64) *Walker {
	least := min(p, 1, q)
	w := &Walker{graph: Weighted(graph), back: least / p, near: least, far: least / q}
	weights := w.graph.Value
	if slices.ContainsFunc(weights, func(weight float32) bool { return weight != weights[0] }) {
		w.tables = make(Alias, len(weights))
		for node := range w.graph.Rows() {
			from, to := w.graph.Start[node], w.graph.Start[node+1]
			w.tables[from:to].fill(weights[from:to])
		}
	}
	return w
}

// Weighted is a graph without its edges of weight 0.
func Weighted(graph *sdk.Neighbors) *sdk.Neighbors {
	if !slices.Contains(graph.Value, 0) {
		return graph
	}
	kept := sdk.CSR{Cols: graph.Cols, Start: make([]int64, 1, len(graph.Start))}
	for node := range graph.Rows() {
		neighbors, weights := graph.Row(node)
		for k, weight := range weights {
			if weight != 0 {
				kept.Index, kept.Value = append(kept.Index, neighbors[k]), append(kept.Value, weight)
			}
		}
		kept.Start = append(kept.Start, int64(len(kept.Index)))
	}
	return &sdk.Neighbors{CSR: kept}
}

// Starts lists the nodes that have an edge: those at which a walk can start.
func (w *Walker) Starts() []int32 {
	var starts []int32
	for node := range int32(w.graph.Rows()) {
		if w.graph.Degree(node) > 0 {
			starts = append(starts, node)
		}
	}
	return starts
}

// Fill completes walks of the given length that lie one after another. The first node of each is
// given, and is one of [Walker.Starts]. They advance together, so that their cache misses overlap:
// pass a few dozen at a time.
func (w *Walker) Fill(r *parallel.Rand, walks []int32, length int) {
	firstOrder := w.back == w.near && w.far == w.near
	for step := 1; step < length; step++ {
		for at := step; at < len(walks); at += length {
			if firstOrder || step == 1 {
				walks[at] = w.propose(r, walks[at-1])
			} else {
				walks[at] = w.next(r, walks[at-2], walks[at-1])
			}
		}
	}
}

// propose draws a neighbour by weight alone.
func (w *Walker) propose(r *parallel.Rand, node int32) int32 {
	from, to := w.graph.Start[node], w.graph.Start[node+1]
	if w.tables == nil {
		return w.graph.Index[from+int64(r.IntN(int(to-from)))]
	}
	return w.graph.Index[from+int64(w.tables[from:to].Draw(r))]
}

// next accepts a proposal with the probability of its factor. Once the refusals have cost as much
// as weighing every neighbour would, it does that instead. Either way the draw is exact.
func (w *Walker) next(r *parallel.Rand, previous, node int32) int32 {
	for range w.graph.Degree(node) {
		x := w.propose(r, node)
		u := r.Float64()
		switch {
		case x != previous && u >= max(w.near, w.far):
		case x != previous && u < min(w.near, w.far), u < w.factor(previous, x):
			return x
		}
	}
	neighbors, weights := w.graph.Row(int(node))
	chosen, total := previous, 0.0
	for k, x := range neighbors {
		weight := float64(weights[k]) * w.factor(previous, x)
		total += weight
		if r.Float64()*total < weight {
			chosen = x
		}
	}
	return chosen
}

func (w *Walker) factor(previous, x int32) float64 {
	if x == previous {
		return w.back
	}
	if _, adjacent := slices.BinarySearch(w.graph.Of(previous), x); adjacent {
		return w.near
	}
	return w.far
}
