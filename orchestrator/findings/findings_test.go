package findings

import (
	"fmt"
	"testing"

	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

func TestACutScopeKeepsTheBestConnectedHeads(t *testing.T) {
	degree := []int{5, 1, 9, 7, 2}
	for budget, want := range map[int]string{0: "[[2]]", 450: "[[0 2] [3]]", 900: "[[0 1 2] [3 4]]"} {
		grids := hubs([]*graph.Grid{
			{Anchors: []int32{0, 1, 2}, Candidates: make([]int32, 3)}, {Anchors: []int32{3, 4}, Candidates: make([]int32, 200)},
		}, degree, budget)
		var kept [][]int32
		for _, grid := range grids {
			kept = append(kept, grid.Anchors)
		}
		if got := fmt.Sprint(kept); got != want {
			t.Errorf("a budget of %d keeps %s, want %s", budget, got, want)
		}
	}
}

func TestTheNodesShareABoundedNumberOfLinks(t *testing.T) {
	for nodes, want := range map[int]string{3: "{3 3 10} 30", 600: "{600 600 5} 3000", 5000: "{5000 3200 1} 3200"} {
		q, taken := newQuota(predict.Tail, nodes), 0
		for i := range 20 * nodes {
			if q.take(predict.Prediction{Triple: graph.Triple{Head: int32(i), Tail: int32(i % nodes)}}) {
				taken++
			}
		}
		if got := fmt.Sprint(q.NodeLists, taken); got != want {
			t.Errorf("%d nodes get %s, want %s", nodes, got, want)
		}
	}
}
