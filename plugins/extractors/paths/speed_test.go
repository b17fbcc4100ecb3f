package paths

import (
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// benchGraph has about the degrees of a biomedical graph, and 3,000 pairs among 200 of its nodes.
func benchGraph() (*sdk.Graph, sdk.Pairs) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 4000, Edges: 160_000, Relations: 8, Types: 1})
	var pairs sdk.Pairs
	r := parallel.Stream(1)
	for range 3000 {
		pairs.List.Append(sdk.Triple{Head: int32(r.IntN(100)), Tail: int32(100 + r.IntN(100))})
	}
	return g, pairs
}

func transformer(b *testing.B, q *sdk.Query) func() []sdk.Block {
	return func() []sdk.Block {
		blocks, err := Plugin.New().(*Params).Transform(b.Context(), q)
		if err != nil {
			b.Fatal(err)
		}
		return blocks
	}
}

func BenchmarkSpeedup(b *testing.B) {
	g, pairs := benchGraph()
	run := func(q *sdk.Query) func() { return func() { transformer(b, q)() } }
	columns := []npy.Strings{transformer(b, &sdk.Query{Graph: g, Pairs: pairs})()[0].Columns}

	b.Run("buffered counts", func(b *testing.B) {
		// With few patterns for its paths, as Hetionet has, the time goes into walking.
		few := sdktest.Random(1, sdktest.Shape{Nodes: 4000, Edges: 160_000, Relations: 2})
		benchtest.Toggle(b, &bufferedCounts, 0, run(&sdk.Query{Graph: few, Pairs: pairs, Training: true}))
	})
	b.Run("batched counters", func(b *testing.B) {
		// Millions of rare patterns, as SemMedDB has.
		rare := sdktest.Random(1, sdktest.Shape{Nodes: 1000, Edges: 100_000, Relations: 60, Types: 30})
		some := sdk.Pairs{List: pairs.List.Slice(0, 50)}
		benchtest.Toggle(b, &lookupBatch, 1, run(&sdk.Query{Graph: rare, Pairs: some, Training: true}))
	})
	b.Run("table of logarithms", func(b *testing.B) {
		// In a small, dense graph each pair has hundreds of patterns, and a walk is short.
		dense := sdktest.Random(1, sdktest.Shape{Nodes: 200, Edges: 8000, Relations: 8})
		q := &sdk.Query{Graph: dense, Pairs: pairs}
		q.Columns = []npy.Strings{transformer(b, q)()[0].Columns}
		benchtest.Toggle(b, &smallLogs, nil, run(q))
	})
	b.Run("parsed names", func(b *testing.B) {
		c, _ := Plugin.New().(*Params).counterOf(g)
		few := run(&sdk.Query{Graph: g, Pairs: sdk.Pairs{List: pairs.List.Slice(0, 10)}, Columns: columns})
		benchtest.Compare(b, func() {
			c.named.Store(nil)
			few()
		}, few)
	})
	b.Run("revised adjacency", func(b *testing.B) {
		var revisions graph.Revisions
		dropped := 0
		next := func() *sdk.Graph { // differs in the first relation
			dropped = 100 - dropped
			return &sdk.Graph{Schema: g.Schema, Edges: g.Edges.Slice(dropped, g.Edges.Len())}
		}
		benchtest.Compare(b, func() { adjacencyOf(&sdk.Graph{Schema: g.Schema, Edges: g.Edges}) }, func() {
			revised := next()
			revisions.Attach(revised)
			adjacencyOf(revised)
		})
	})
}
