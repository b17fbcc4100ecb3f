package heuristics

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// hardGraph has what slows a solver or strains its bound: a clique, a chain, a hub, a two-sided part, a second
// component, and weights from 0 up that span the given number of decades.
func hardGraph(decades float64) *sdk.Graph {
	var lines strings.Builder
	for i := range 30 {
		fmt.Fprintf(&lines, "chain%d chain%d\nchain0 leaf%d\napart%d apart%d\n", i, i+1, i, i%3, (i+1)%3)
		for j := range i {
			fmt.Fprintf(&lines, "clique%d clique%d\nleaf%d side%d\n", i, j, i%7, j%5)
		}
	}
	g := sdktest.Graph(lines.String() + "clique0 chain30")
	random := rand.New(rand.NewPCG(1, 2))
	for range g.Edges.Len() {
		g.Weights = append(g.Weights, float32(math.Pow(10, decades*random.Float64())))
	}
	g.Weights[g.Edges.Len()/2] = 0
	return g
}

func TestRWRKeepsToItsTolerance(t *testing.T) {
	for _, c := range []struct{ restart, tolerance, decades float64 }{
		{0.15, 1e-6, 0}, {0.15, 1e-6, 8}, {0.15, 1e-3, 3}, {0.01, 1e-5, 0}, {0.01, 0.1, 3}, {0.9, 1e-7, 3},
	} {
		g := hardGraph(c.decades)
		a, n := adjacencyMatrix(g), g.NumNodes()
		strength := make([]float64, n)
		for node := range n {
			strength[node] = mat.Sum(mat.NewVecDense(n, mat.Row(nil, node, a)))
		}
		// restart times the inverse of I − α·D^−½·A·D^−½ holds the geometric means.
		var means mat.Dense
		means.Apply(func(i, j int, weight float64) float64 {
			if i == j {
				return 1 / c.restart
			}
			return -(1 - c.restart) / c.restart * weight / max(math.Sqrt(strength[i]*strength[j]), 1)
		}, a)
		if err := means.Inverse(&means); err != nil {
			t.Fatal(err)
		}
		params := sdktest.Params(t, RWR, fmt.Sprintf(`{"restart": %g, "tolerance": %g}`, c.restart, c.tolerance))
		e, grid := sdktest.FitExtractor(t, params, sdk.ExtractorFit{Graph: g}), sdktest.Grid(g, 0, false)
		for _, pairs := range []sdk.Pairs{grid, grid.AsList()} {
			for row, score := range e.Score(pairs) {
				u, v := int(pairs.At(row).Head), int(pairs.At(row).Tail)
				ratio := math.Sqrt(strength[u] / strength[v])
				got, want := float64(score)/(ratio+1/ratio), means.At(u, v)
				if u != v && a.At(u, v) == 0 && !(math.Abs(got-want) <= c.tolerance) {
					t.Fatalf("%+v, (%d, %d): got %v, want %v", c, u, v, got, want)
				}
			}
		}
	}
}

func TestRWRRefusesTooMuchWork(t *testing.T) {
	g := sdktest.Graph("a b\nb c\nc d\nd a")
	grid := sdktest.Grid(g, 0, false) // 4 walks over 4 links
	for limit, refused := range map[float64]bool{15e-9: true, 17e-9: false, 0: false} {
		r := rwr{Restart: 0.15, Tolerance: 1e-6, MaxWork: limit}
		if _, err := r.Score(t.Context(), &sdk.Query{Graph: g, Pairs: grid}); (err != nil) != refused {
			t.Errorf("with a limit of %g: %v", limit, err)
		}
	}
}
