package sdne

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/nodevectors"
	"github.com/linklab/linklab/plugins/internal/nodevectors/vectortest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) {
	t.Run("exact", func(t *testing.T) { vectortest.Run(t, Plugin, `{"dim": 21}`) })
	t.Run("sampled", func(t *testing.T) { vectortest.Run(t, Plugin, `{"dim": 16, "zeros": 70}`) })
}

// plainLoss is the loss of a batch as its definition reads, and the penalty on the touched columns.
func plainLoss(n *network, weights []float64, nodes, sampled []int32) (loss, penalty float64) {
	row := func(node int32) []float64 { return weights[int(node)*n.weights.Cols:][:n.weights.Cols] }
	sigmoid := func(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
	code := func(node int32) []float64 {
		y := slices.Clone(row(n.biasRow())[:n.Dim])
		for _, j := range n.graph.Of(node) {
			floats.Add(y, row(j)[:n.Dim])
		}
		for k := range y {
			y[k] = sigmoid(y[k])
		}
		return append(y, 1)
	}
	touched := slices.Clone(sampled)
	for _, i := range nodes {
		neighbors, edgeWeights := n.graph.Row(int(i))
		touched = append(touched, neighbors...)
		for _, j := range n.linked {
			rebuilt := sigmoid(floats.Dot(code(i), row(j)[n.Dim:]))
			if k := slices.Index(neighbors, j); k >= 0 {
				factor := n.Alpha
				if n.Weighted {
					factor *= edgeWeights[k] / n.meanWeight
				}
				loss += float64(factor) * math.Pow(float64(n.Beta)*(rebuilt-1), 2)
				if slices.Contains(nodes, j) {
					distance := floats.Distance(code(i), code(j), 2)
					loss += float64(n.Gamma*edgeWeights[k]/n.meanWeight) * (distance * distance)
				}
			} else if slices.Contains(sampled, j) {
				loss += float64(n.Alpha) * rebuilt * rebuilt * float64(len(n.linked)) / float64(len(sampled))
			}
		}
	}
	slices.Sort(touched)
	for _, j := range slices.Compact(touched) {
		penalty += float64(n.Nu) / 2 * floats.Dot(row(j)[:2*n.Dim], row(j)[:2*n.Dim])
	}
	return loss, penalty
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 22, Edges: 50, Relations: 2})
	r := parallel.Stream(2)
	for range g.Edges.Len() {
		g.Weights = append(g.Weights, 0.5+r.Float32())
	}
	for _, zeros := range []int{5, 9, 100} {
		p := params{Params: nodevectors.Params{Dim: 3}, Alpha: 2, Beta: 3, Gamma: 5, Nu: 0.7, Batch: 18, Zeros: zeros}
		p.Weighted = zeros == 9
		n := newNetwork(p, g.Neighbors(), 1)
		r.FillUniform(n.weights.Data, 1)
		weights := make([]float64, len(n.weights.Data))
		for i, w := range n.weights.Data {
			weights[i] = float64(w)
		}
		b := newBatch(n, parallel.NewTeam(1))
		for _, size := range []int{18, 3} {
			nodes := parallel.Sample(&r, slices.Clone(n.linked), size)
			sampled := parallel.Sample(&r, slices.Clone(n.linked), zeros)
			got := make([]float32, len(weights))
			loss, err := b.gradient(t.Context(), nodes, sampled, func(offset int, grad []float32) {
				copy(got[offset:], grad)
			})
			if want, _ := plainLoss(n, weights, nodes, sampled); err != nil || math.Abs(loss-want) > 1e-4*want {
				t.Errorf("the loss is %v, not %v (%v)", loss, want, err)
			}
			total := func(weights []float64) float64 {
				loss, penalty := plainLoss(n, weights, nodes, sampled)
				return loss + penalty
			}
			for i, want := range fd.Gradient(nil, total, weights, &fd.Settings{Formula: fd.Central}) {
				if math.Abs(float64(got[i])-want) > 1e-3*(1+math.Abs(want)) {
					t.Fatalf("%d zeros, %d nodes: weight %d has the gradient %v, not %v", zeros, size, i, got[i], want)
				}
			}
		}
	}
}
