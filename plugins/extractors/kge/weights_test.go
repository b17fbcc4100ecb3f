package kge

import (
	"math"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestEdgesAreExamplesInProportionToTheirWeights(t *testing.T) {
	const epochs = 2000
	g, r := sdktest.Random(1, sdktest.Shape{Nodes: 14, Edges: 40, Relations: 2, Symmetric: 1}), parallel.Stream(1)
	totals, edges := make([]float64, 2), make([]float64, 2)
	for _, relation := range g.Edges.Relation {
		weight := float32(r.IntN(5) * (1 + 99*int(relation)))
		g.Weights = append(g.Weights, weight)
		totals[relation] += float64(weight)
		edges[relation]++
	}
	drawn := make([]float64, g.Edges.Len())
	for _, group := range queryGroupsOf(&model{relations: g.Relations}, g) {
		group.weigh(g)
		for range epochs {
			group.resample(&r)
			for _, e := range group.examples {
				edge := sdk.Triple{Head: e.anchor, Relation: group.relation, Tail: e.answer}
				if group.predicted == head {
					edge.Head, edge.Tail = edge.Tail, edge.Head
				}
				at, found := g.Find(edge)
				if !found || !slices.Equal(group.answers[e.from:e.to], group.answersTo(e.anchor)) {
					t.Fatalf("%v is no edge with its anchor's answers", e)
				}
				drawn[at]++
			}
		}
	}
	for i, relation := range g.Edges.Relation {
		// An epoch seeks both ends of each edge.
		got, want := drawn[i]/epochs/2, float64(g.Weights[i])*edges[relation]/totals[relation]
		if math.Abs(got-want) > 0.04 || want == 0 && got > 0 {
			t.Errorf("edge %d is an example %v times an epoch, not %v", i, got, want)
		}
	}
}
