package metrics

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

func TestRescaledPositivesKeepTheirRankAmongTheNegatives(t *testing.T) {
	var rows Scored
	for i, score := range []float32{0, 0, 0, 0, 2, 4} {
		rows.Add(graph.Triple{Head: int32(i)}, 0, score)
	}
	for i, score := range []float32{-1, 0, 0, 3, 5} {
		rows.Add(graph.Triple{Tail: int32(i)}, 1, score)
	}
	rows.Add(graph.Triple{Relation: 1}, 1, 7) // its relation has no negative
	got := Rescale(rows, []float32{3, 2, 1, 0, 20, 10})
	if want := []float32{3, 2, 1, 0, 20, 10, -1, 1, 3, 15, 21, 7}; !slices.Equal(got, want) {
		t.Errorf("the scores are %v, want %v", got, want)
	}
}
