package paths

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestWeightedCountsEqualBruteForce(t *testing.T) {
	// A weight of 0 may leave a rounding error in place of an exact 0.
	near := func(got, want float64) bool { return math.Abs(got-want) <= 1e-6*want+1e-12 }
	everyParams(t, func(t *testing.T, p Params, g *sdk.Graph, random *rand.Rand) {
		plain := transform(t, p, sdk.Query{Graph: g, Pairs: sdk.Pairs{List: g.Edges}})
		g = &sdk.Graph{Schema: g.Schema, Edges: g.Edges}
		for range g.Edges.Len() {
			g.Weights = append(g.Weights, float32(random.IntN(8))*random.Float32())
		}
		ignoring := transform(t, p, sdk.Query{Graph: g, Pairs: sdk.Pairs{List: g.Edges}})
		if !slices.Equal(ignoring.Sparse.Value, plain.Sparse.Value) {
			t.Error("weights count without the param")
		}
		p.Weighted = true
		if p.Validate() != nil {
			return
		}
		for _, pairs := range []sdk.Pairs{{List: g.Edges}, sdktest.Grid(g, random.Int32N(3), random.IntN(2) == 0)} {
			block := transform(t, p, sdk.Query{Graph: g, Pairs: pairs})
			for row := range pairs.Len() {
				if got, want := rowOf(t, block, row), bruteForce(g, p, pairs.At(row)); !maps.EqualFunc(got, want, near) {
					t.Fatalf("%v:\n%s", pairs.At(row), cmp.Diff(want, got))
				}
			}
		}
	})
}

func TestHeavyPathsAreListedFirst(t *testing.T) {
	g := sdktest.Graph("a r b\n a r c\n b r d\n c r d")
	g.Weights = []float32{0.2, 0.9, 1, 0.5}
	query := &sdk.Query{Graph: g, Pairs: sdktest.List(sdktest.Triple(g, "a", "r", "d")), Limit: 2}
	evidence, err := sdktest.Params(t, Plugin, `{"weighted": true}`).(*Params).Explain(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	if paths := evidence[0].Paths; math.Abs(paths[0].Weight/paths[1].Weight-0.45/0.2) > 1e-6 {
		t.Errorf("got %v", paths)
	}
}

func TestWeightsThatWouldOverflowAreRefused(t *testing.T) {
	g := sdktest.Graph("a r b\n b r c")
	g.Weights = []float32{1, 1e20}
	err := sdktest.Params(t, Plugin, `{"weighted": true}`).(*Params).Fit(t.Context(), &sdk.ExtractorFit{Graph: g})
	if err == nil || !strings.Contains(err.Error(), "scale the weights down") {
		t.Errorf("got %v", err)
	}
}
