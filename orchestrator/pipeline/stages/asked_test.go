package stages

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/orchestrator/adapter"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

func TestARankingAsksTheSameWhicheverLinkIsHeldOut(t *testing.T) {
	pair := func(head, tail int32) graph.Triple { return graph.Triple{Head: head, Tail: tail} }
	schema := &graph.Schema{TypeSetOf: make([]int32, 4), Relations: []graph.Relation{{Name: "r"}}}
	config := protocol.Config{Task: protocol.Rank, Candidates: protocol.AllCandidates}
	ask := func(heldOut graph.Triple, foreign bool, most int) []graph.Triple {
		d := &datasets.Dataset{Graph: &graph.Graph{Schema: schema, Edges: graph.TriplesOf(pair(0, 1), heldOut)}}
		fold := &protocol.Fold{Edits: protocol.Edits{Removed: []int32{1}}, Test: graph.Labelled([]graph.Triple{heldOut}, nil)}
		asked, err := askedOf(d, fold, askedArgs{Protocol: config, Foreign: foreign}, most)
		if err != nil {
			t.Fatal(err)
		}
		return asked.Pairs.Unpack()
	}
	one, other := ask(pair(2, 3), true, 16), ask(pair(3, 1), true, 16)
	if !slices.Equal(one, other) || len(one) != 15 || slices.Contains(one, pair(0, 1)) {
		t.Errorf("the lists are %v and %v; want all pairs but the graph's edge", one, other)
	}
	queries := []graph.Triple{pair(adapter.Open, 3), pair(2, adapter.Open)}
	if got := ask(pair(2, 3), true, 15); !slices.Equal(got, queries) {
		t.Errorf("too many pairs give %v, want the queries %v", got, queries)
	}
	if got := ask(pair(2, 3), false, 15); len(got) > 0 {
		t.Errorf("a program would see both ends' queries at once: %v", got)
	}
}
