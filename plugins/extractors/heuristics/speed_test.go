package heuristics

import (
	"math"
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func BenchmarkSpeedup(b *testing.B) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 4000, Edges: 160_000, Relations: 16})
	grid := sdktest.Grid(g, 0, false)
	grid.Grid.Anchors = grid.Grid.Anchors[:8]
	fresh := func(from int) *sdk.Graph {
		return &sdk.Graph{Schema: g.Schema, Edges: g.Edges.Slice(from, g.Edges.Len())}
	}

	b.Run("table of degrees", func(b *testing.B) {
		benchtest.Toggle(b, &smallTable, math.MinInt32, func() {
			_, _ = degree{}.Score(b.Context(), &sdk.Query{Graph: fresh(0), Pairs: grid})
		})
	})
	b.Run("table of logarithms", func(b *testing.B) {
		benchtest.Toggle(b, &smallLogs, nil, func() { _, _ = profilesOf(g).transform(b.Context(), grid, true) })
	})
	b.Run("revised profiles", func(b *testing.B) {
		var revisions graph.Revisions
		dropped := 0
		benchtest.Compare(b, func() { profilesOf(fresh(0)) }, func() {
			dropped = 100 - dropped
			revised := fresh(dropped)
			revisions.Attach(revised)
			profilesOf(revised)
		})
	})
}
