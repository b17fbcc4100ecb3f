package arcs

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestListsEqualASearchOfAllPairs(t *testing.T) {
	g := sdktest.Random(1, sdktest.Shape{Nodes: 12, Edges: 70, Relations: 3, Symmetric: 1})
	g.Edges = sdk.SortedSet(append(g.Edges.Unpack(), sdk.Triple{}, sdk.Triple{Relation: 1}, sdk.Triple{Relation: 2}))
	labelFrom := func(_, relation int32, isTail bool) int32 {
		if isTail && !g.Relations[relation].Symmetric {
			return 2*relation + 1
		}
		return 2 * relation
	}
	for _, selfLoops := range []bool{false, true} {
		a := New(g, Options[int32]{labelFrom, selfLoops})
		for node := range int32(g.NumNodes()) {
			var all []int32
			for l := range int32(6) {
				var want []int32
				for other := range int32(g.NumNodes()) {
					has := func(head, tail int32) bool {
						return g.Edges.Contains(sdk.Triple{Head: head, Relation: l / 2, Tail: tail})
					}
					leads := l%2 == 0 && has(node, other) || labelFrom(node, l/2, true) == l && has(other, node)
					if leads && (selfLoops || other != node) {
						want = append(want, other)
					}
					if arc, found := a.FindArc(node, l, other); found != Holds(want, other) || found && a.To[arc] != other {
						t.Fatalf("the arc from %d to %d under %d is %d, %v", node, other, l, arc, found)
					}
				}
				if got := a.Partners(node, l); !slices.Equal(got, want) {
					t.Fatalf("the label %d leads from %d to %v, want %v", l, node, got, want)
				}
				all = append(all, want...)
			}
			if got := a.AllEnds(node); !slices.Equal(got, all) {
				t.Fatalf("the arcs of %d lead to %v, want %v", node, got, all)
			}
		}
	}
}
