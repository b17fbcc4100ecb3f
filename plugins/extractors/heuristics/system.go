package heuristics

import (
	"cmp"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// system is X = E + α·D⁻¹·A·X, where α = 1 − restart and each column of E has a 1 at its source, laid out for
// successive over-relaxation. That converges on any graph, since D − α·A is positive definite.
type system struct {
	*walks
	omega float64
	rowOf []int32 // a node's row in the sweeps
	// whole is ω·α·D⁻¹·A, and lower its part below the diagonal.
	whole, lower *kernel.Relaxation
}

func newSystem(w *walks) *system {
	alpha, nodes := 1-w.Restart, w.Rows()
	s := &system{
		walks: w, omega: 2 / (1 + math.Sqrt(1-alpha*alpha)), rowOf: make([]int32, nodes),
		whole: kernel.NewRelaxation(nodes, len(w.Index)), lower: kernel.NewRelaxation(nodes, len(w.Index)/2),
	}
	order := byCommunity(w.Neighbors)
	for row, node := range order {
		s.rowOf[node] = int32(row)
	}
	var whole, lower entries
	for row, node := range order {
		whole, lower = entries{whole.columns[:0], whole.values[:0]}, entries{lower.columns[:0], lower.values[:0]}
		neighbors, weights := w.Row(int(node))
		for _, far := range []bool{true, false} {
			const cachedRows = 256
			for k, other := range neighbors {
				column := int(s.rowOf[other])
				if weights[k] == 0 || (max(column-row, row-column) > cachedRows) != far {
					continue
				}
				value := float32(s.omega * alpha * float64(weights[k]) / w.strength[node])
				whole.add(column, value)
				if column < row {
					lower.add(column, value)
				}
			}
		}
		s.whole.Append(whole.columns, whole.values)
		s.lower.Append(lower.columns, lower.values)
	}
	return s
}

// entries is a row of a sparse matrix.
type entries struct {
	columns []int32
	values  []float32
}

func (e *entries) add(column int, value float32) {
	e.columns, e.values = append(e.columns, int32(column)), append(e.values, value)
}

// byCommunity orders the nodes so that a sweep finds most neighbours in the processor's cache. Communities come from
// label propagation, in which a hub has little say.
func byCommunity(graph *sdk.Neighbors) []int32 {
	const rounds = 5
	order, votes := make([]int32, graph.Rows()), make([]float32, graph.Rows())
	for node := range order {
		order[node] = int32(node)
	}
	labels := slices.Clone(order)
	for range rounds {
		for _, node := range order {
			for _, other := range graph.Of(node) {
				votes[labels[other]] += 1 / float32(graph.Degree(other))
				if votes[labels[other]] > votes[labels[node]] {
					labels[node] = labels[other]
				}
			}
			for _, other := range graph.Of(node) {
				votes[labels[other]] = 0
			}
		}
	}
	slices.SortFunc(order, func(a, b int32) int {
		return cmp.Or(cmp.Compare(labels[a], labels[b]), graph.Degree(b)-graph.Degree(a), cmp.Compare(a, b))
	})
	return order
}
