package graph

import (
	"math"
	"slices"
	"testing"
)

func TestParallelWeightsAddUpAndStayFinite(t *testing.T) {
	g := &Graph{
		Schema:  &Schema{TypeSetOf: make([]int32, 3)},
		Edges:   TriplesOf(Triple{0, 0, 1}, Triple{0, 0, 2}, Triple{1, 0, 0}, Triple{2, 0, 0}),
		Weights: []float32{1, 3e38, 2, 3e38},
	}
	if _, got := g.Neighbors().Row(0); !slices.Equal(got, []float32{3, math.MaxFloat32}) {
		t.Errorf("got %v", got)
	}
}
