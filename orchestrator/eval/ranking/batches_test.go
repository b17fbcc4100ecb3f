package ranking

import (
	"context"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// table has the score of each query against each node.
func (f scoreFunc) table(queries graph.Triples, nodes int) block.Matrix {
	table := block.NewMatrix(queries.Len(), nodes)
	for i, q := range queries.Unpack() {
		for node := range int32(nodes) {
			if q.Head == graph.Sought {
				table.Row(i)[node] = f(graph.Triple{Head: node, Relation: q.Relation, Tail: q.Tail})
			} else {
				table.Row(i)[node] = f(graph.Triple{Head: q.Head, Relation: q.Relation, Tail: node})
			}
		}
	}
	return table
}

func (f scoreFunc) vectors(_ context.Context, queries graph.Triples, nodes int, use func(*block.Vectors) error) error {
	identity := block.NewMatrix(nodes, nodes)
	for node := range nodes {
		identity.Row(node)[node] = 1
	}
	return use(&block.Vectors{Queries: f.table(queries, nodes), Nodes: identity, Operator: block.Product})
}

func (f scoreFunc) terms(_ context.Context, queries graph.Triples, nodes int, use func(block.Matrix) error) error {
	return use(f.table(queries, nodes))
}

func TestVectorsAndTermsGiveTheRanksOfTheScores(t *testing.T) {
	defer func(was int) { mostBatchSides = was }(mostBatchSides)
	for seed := range uint64(24) {
		mostBatchSides = 1 + int(seed%4)
		schema, known, test := world(rand.New(rand.NewPCG(seed, 0)))
		score := randomScores(schema, seed, 6)
		additive := scoreFunc(func(t graph.Triple) float32 { return float32(t.Head%5 + t.Tail*(t.Relation+2)%7) })
		huge := scoreFunc(func(t graph.Triple) float32 { return 1e30 * score(t) })
		none := func(_ context.Context, _ graph.Triples, _ int, use func(*block.Vectors) error) error { return use(nil) }
		for name, c := range map[string]struct {
			score scoreFunc
			quick Search
		}{
			"vectors":      {score, Search{Vectors: score.vectors}},
			"terms":        {additive, Search{Terms: additive.terms}},
			"no vectors":   {score, Search{Vectors: none, Score: score.scorer}},
			"huge vectors": {huge, Search{Vectors: huge.vectors, Score: huge.scorer}},
		} {
			plain := Search{Schema: schema, Known: known, Typed: seed%3 == 0, Score: c.score.scorer}
			quick := plain
			quick.Vectors, quick.Terms, quick.Score = c.quick.Vectors, c.quick.Terms, c.quick.Score
			want, _ := plain.Rank(t.Context(), test, Rerank{})
			if got, err := quick.Rank(t.Context(), test, Rerank{}); err != nil || !reflect.DeepEqual(got, want) {
				t.Fatalf("%s, seed %d: got %+v (%v), want %+v", name, seed, got, err, want)
			}
		}
	}
}

func TestQueriesTellNothingOfWhichEndsBelongTogether(t *testing.T) {
	schema, _, _ := world(rand.New(rand.NewPCG(1, 0)))
	var asked [2][]graph.Triple
	for i := range asked {
		swap := 2 * int32(number.OneIf(i == 1))
		test := graph.TriplesOf(graph.Triple{Head: 0, Tail: 1 + swap}, graph.Triple{Head: 2, Tail: 3 - swap})
		search := &Search{Schema: schema, Known: test}
		search.Vectors = func(_ context.Context, queries graph.Triples, _ int, _ func(*block.Vectors) error) error {
			asked[i] = append(asked[i], queries.Unpack()...)
			return nil
		}
		if _, err := search.Rank(t.Context(), test, Rerank{}); err != nil {
			t.Fatal(err)
		}
	}
	if len(asked[0]) != 4 || !slices.Equal(asked[0], asked[1]) {
		t.Errorf("the queries are %v and %v", asked[0], asked[1])
	}
}
