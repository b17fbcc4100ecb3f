package walks

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestAliasHoldsEachWeight(t *testing.T) {
	r := parallel.Stream(1)
	for size := 1; size < 200; size++ {
		weights, total := make([]float32, size), 0.0
		for i := range weights {
			if i == 0 || r.IntN(3) > 0 {
				weights[i] = float32(math.Exp(float64(size%5) * float64(r.Normal())))
			}
			total += float64(weights[i])
		}
		got := make([]float64, size)
		for i, b := range NewAlias(weights) {
			keep := float64(b.keep) / (1 << 32)
			got[i] += keep / float64(size)
			got[b.other] += (1 - keep) / float64(size)
		}
		for i, weight := range weights {
			if want := float64(weight) / total; math.Abs(got[i]-want) > 1e-8 || weight == 0 && got[i] != 0 {
				t.Fatalf("size %d: index %d has %g, not %g", size, i, got[i], want)
			}
		}
	}
}

func TestStepsFollowTheDefinition(t *testing.T) {
	const length, count = 50, 4000
	for _, weights := range [][]float32{nil, {1, 3, 0.5, 2, 0, 1, 4, 0}} {
		g := sdktest.Graph("a b\na c\nb c\nb d\nb e\nc d\nd e\ne f\nalone", "link")
		g.Weights = weights
		weight := func(u, v int32) float64 {
			if k := slices.Index(g.Neighbors().Of(u), v); k >= 0 {
				_, values := g.Neighbors().Row(int(u))
				return float64(values[k])
			}
			return 0
		}
		for _, pq := range [][2]float64{{1, 1}, {0.25, 4}, {4, 0.25}, {100, 100}, {100, 0.01}} {
			w := New(g.Neighbors(), pq[0], pq[1])
			r := parallel.Stream(2)
			starts := w.Starts()
			walks := make([]int32, length*count)
			if want := 6 - min(len(weights), 1); len(starts) != want {
				t.Fatalf("%d starts, not %d", len(starts), want)
			}
			for i := range count {
				walks[i*length] = starts[i%len(starts)]
			}
			w.Fill(&r, walks, length)
			for edge, counts := range transitions(walks, length, g.NumNodes()) {
				want := make([]float64, len(counts))
				for x := range int32(len(want)) {
					want[x] = weight(edge[1], x)
					switch {
					case x == edge[0]:
						want[x] /= pq[0]
					case weight(edge[0], x) == 0:
						want[x] /= pq[1]
					}
				}
				if !proportional(counts, want) {
					t.Errorf("p, q = %v: after %v come %v, where the weights are %v", pq, edge, counts, want)
				}
			}
		}
	}
}

// transitions counts the nodes that follow each step.
func transitions(walks []int32, length, nodes int) map[[2]int32][]float64 {
	counts := map[[2]int32][]float64{}
	for walk := range slices.Chunk(walks, length) {
		for i := 2; i < length; i++ {
			edge := [2]int32{walk[i-2], walk[i-1]}
			if counts[edge] == nil {
				counts[edge] = make([]float64, nodes)
			}
			counts[edge][walk[i]]++
		}
	}
	return counts
}

// proportional allows five standard deviations, and nothing where the weight is 0.
func proportional(counts, weights []float64) bool {
	var draws, total float64
	for i := range counts {
		draws, total = draws+counts[i], total+weights[i]
	}
	for i, count := range counts {
		if want := draws * weights[i] / total; math.Abs(count-want) > 5*math.Sqrt(want)+2 || want == 0 && count > 0 {
			return false
		}
	}
	return true
}
