package heuristics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

func TestTermsDifferAsTheWeightedFeaturesDo(t *testing.T) {
	g, random := sample(6), rand.New(rand.NewPCG(1, 2))
	// The learner has only some columns, in an order of its own.
	names, kept := profileColumns(g.Schema), npy.Strings{}
	order := random.Perm(names.Len())[5:]
	for _, column := range order {
		kept.Append(names.At(column))
	}
	var queries sdk.Triples
	for relation := range int32(3) {
		queries.Append(sdk.Triple{Head: 2, Relation: relation, Tail: sdk.Sought})
		queries.Append(sdk.Triple{Head: sdk.Sought, Relation: relation, Tail: 2})
	}
	weights := sdk.NewMatrix(queries.Len(), len(order))
	for i := range weights.Data {
		weights.Data[i] = float32(random.NormFloat64())
	}
	for _, d := range []degree{{"all"}, {"target"}} {
		query := &sdk.Query{Graph: g, Pairs: sdk.Pairs{List: queries}, Columns: []npy.Strings{kept}}
		terms, err := d.Terms(t.Context(), query, weights)
		if err != nil {
			t.Fatal(err)
		}
		for i, q := range queries.Unpack() {
			logit := func(node int32) (sum float64) {
				grid := &sdk.Grid{
					Relation: q.Relation, AnchorsAreTails: q.Head == sdk.Sought, Anchors: []int32{2}, Candidates: []int32{node},
				}
				blocks, _ := d.Transform(t.Context(), &sdk.Query{Graph: g, Pairs: sdk.Pairs{Grid: grid}})
				row := make([]float32, names.Len())
				blocks[0].Row(0, row)
				for k, column := range order {
					sum += float64(row[column] * weights.Row(i)[k])
				}
				return sum
			}
			for node, term := range terms.Row(i) {
				if got, want := float64(term-terms.Row(i)[0]), logit(int32(node))-logit(0); math.Abs(got-want) > 1e-4 {
					t.Fatalf("%s, %v: node %d leads node 0 by %v, want %v", d.Relations, q, node, got, want)
				}
			}
		}
	}
}
