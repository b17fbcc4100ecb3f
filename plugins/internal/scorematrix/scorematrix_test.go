package scorematrix

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// randomMatrix gives a node from none to three states.
func randomMatrix(nodes int) *Matrix {
	r, m := parallel.Stream(1), &Matrix{Start: []int64{0}, Targets: sdk.NewMatrix(nodes, 4)}
	for node := range nodes {
		m.Start = append(m.Start, m.Start[node]+int64((node+1)%4))
	}
	m.States = sdk.NewMatrix(int(m.Start[nodes]), 4)
	r.FillNormal(m.States.Data, 0.7)
	r.FillNormal(m.Targets.Data, 0.7)
	return m
}

func plainScore(m *Matrix, a, b int32) (score float64) {
	for _, way := range [][2]int32{{a, b}, {b, a}} {
		for i := m.Start[way[0]]; i < m.Start[way[0]+1] && a != b; i++ {
			s, t := m.States.Row(int(i)), m.Targets.Row(int(way[1]))
			score += math.Exp(float64(s[0]*t[0]+s[1]*t[1]+s[2]*t[2]+s[3]+t[3])) / 2
		}
	}
	return score
}

func TestListsAndGridsMatchTheDefinition(t *testing.T) {
	m, grid := randomMatrix(300), &sdk.Grid{}
	for node := range int32(300) {
		grid.Candidates = append(grid.Candidates, node)
		if node%3 == 0 {
			grid.Anchors = append(grid.Anchors, 299-node)
		}
	}
	for _, pairs := range []sdk.Pairs{{Grid: grid}, sdk.Pairs{Grid: grid}.AsList()} {
		scores, err := m.Scores(t.Context(), 2, pairs)
		for i, got := range scores {
			pair := pairs.At(i)
			if want := plainScore(m, pair.Head, pair.Tail); err != nil || math.Abs(float64(got)-want) > 1e-5*want {
				t.Fatalf("%v scores %v, not %v (%v)", pair, got, want, err)
			}
		}
	}
}

func TestDrawFollowsTheWeights(t *testing.T) {
	const draws = 20_000
	r := parallel.Stream(1)
	weights := make([]float32, 1100)
	counts := map[int32]float64{}
	weights[3], weights[40], weights[41], weights[1090] = 1, 2, 3, 4
	for range draws {
		counts[Draw(&r, weights, 10.01)]++
	}
	for index, count := range counts {
		if weights[index] == 0 || len(counts) != 4 || math.Abs(count/draws-float64(weights[index])/10) > 0.015 {
			t.Errorf("drew %v", counts)
		}
	}
}

func TestReservoirDrawsInProportionToScore(t *testing.T) {
	const draws = 20_000
	r := parallel.Stream(1)
	scores := []float32{0.5, 0, 0.3, 0.2}
	shares := make([]float64, 4)
	for range draws {
		c := reservoir{size: 1, cutoff: math.Inf(1)}
		for node := range int32(3) {
			c.offer(&r, 4+node, append(slices.Clone(scores), 0, 0))
		}
		c.trim()
		shares[c.items[0].edge[0]] += 1.0 / draws
	}
	if !slices.EqualFunc(shares, scores, func(a float64, b float32) bool { return math.Abs(a-float64(b)) < 0.015 }) {
		t.Errorf("the shares are %.3f", shares)
	}
}

func TestAssemblyCoversEveryNodeWhateverTheThreads(t *testing.T) {
	const nodes, edges = 200, 300
	m := randomMatrix(nodes)
	drawn, err := m.assemble(t.Context(), 1, edges, 1)
	again, _ := m.assemble(t.Context(), 3, edges, 1)
	covered := map[int32]bool{}
	for e := range drawn {
		covered[e[0]], covered[e[1]] = true, true
	}
	if err != nil || len(drawn) != edges || len(covered) != nodes || !maps.Equal(drawn, again) {
		t.Errorf("%d edges cover %d nodes; the same on three threads: %v (%v)",
			len(drawn), len(covered), maps.Equal(drawn, again), err)
	}
}
