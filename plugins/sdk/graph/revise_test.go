package graph

import (
	"slices"
	"testing"
)

func TestReviseMarksTheRelationsThatDiffer(t *testing.T) {
	var kept Revisions
	graph := func(nodes int, edges ...Triple) *Graph {
		schema := &Schema{TypeSetOf: make([]int32, nodes), Relations: make([]Relation, 3)}
		return &Graph{Schema: schema, Edges: TriplesOf(edges...), revisions: &kept}
	}
	for i, c := range []struct {
		graph   *Graph
		old     int
		changed []bool
	}{
		{graph(4, Triple{0, 0, 1}, Triple{1, 1, 2}), 0, []bool{true, true, true}},
		{graph(4, Triple{0, 0, 1}, Triple{2, 1, 1}), 1, []bool{false, true, false}},
		{graph(4, Triple{2, 1, 1}, Triple{0, 2, 1}), 2, []bool{true, false, true}},
		{graph(5, Triple{2, 1, 1}, Triple{0, 2, 1}), 0, []bool{true, true, true}},
	} {
		build := func(old int, changed []bool) int {
			if old != c.old || !slices.Equal(changed, c.changed) {
				t.Errorf("graph %d: got %d and %v, want %d and %v", i, old, changed, c.old, c.changed)
			}
			return old + 1
		}
		if first, again := Revise(c.graph, build), Revise(c.graph, build); first != c.old+1 || again != first {
			t.Errorf("graph %d: got %d and then %d", i, first, again)
		}
	}
}
