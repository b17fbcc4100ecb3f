package findings

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

const (
	// mostPairs bounds a search to what a reader waits for.
	mostPairs = 1_000_000
	// leastPerHead is what a head counts for at least, since many methods work for each head anew.
	leastPerHead = 100
	// mostSearched relations share the budget where not all fit, so that each gets more than a few heads.
	mostSearched = 12
)

func costOfHead(grid *graph.Grid) int { return max(len(grid.Candidates), leastPerHead) }

func cost(grids []*graph.Grid) (pairs int) {
	for _, grid := range grids {
		pairs += len(grid.Anchors) * costOfHead(grid)
	}
	return pairs
}

func heads(grids []*graph.Grid) (count int) {
	for _, grid := range grids {
		count += len(grid.Anchors)
	}
	return count
}

// scopeOf has all pairs of some relations, as `predict` has, if these fit a budget. Otherwise the first relations
// share it, and one that does not fit its share keeps its best-connected heads. about gets each one's heads.
func scopeOf(d predict.Domain, relations []int32, budget int, about []record.RelationFindings) predict.Scope {
	grids := make([][]*graph.Grid, len(relations))
	var order []int
	for i, relation := range relations {
		grids[i], order = d.Fitting(relation).Grids(), append(order, i)
		about[i].Heads = heads(grids[i])
	}
	if cost(slices.Concat(grids...)) > budget {
		grids, order = first(grids, mostSearched), first(order, mostSearched)
	}
	// What a small relation leaves of its share goes to the larger ones.
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(cost(grids[a]), cost(grids[b])) })
	degree := degrees(d.Dataset)
	for done, i := range order {
		grids[i] = hubs(grids[i], degree, budget/(len(order)-done))
		budget -= cost(grids[i])
		about[i].Searched = heads(grids[i])
	}
	return slices.Concat(grids...)
}

// hubs cuts some grids down to the best-connected heads that fit a budget, or to one.
func hubs(grids []*graph.Grid, degree []int, budget int) []*graph.Grid {
	type head struct {
		node int32
		grid *graph.Grid
	}
	var all []head
	for _, grid := range grids {
		for _, node := range grid.Anchors {
			all = append(all, head{node, grid})
		}
		grid.Anchors = nil
	}
	slices.SortStableFunc(all, func(a, b head) int { return cmp.Compare(degree[b.node], degree[a.node]) })
	for i, h := range all {
		budget -= costOfHead(h.grid)
		if budget < 0 && i > 0 {
			break
		}
		h.grid.Anchors = append(h.grid.Anchors, h.node)
	}
	for _, grid := range grids {
		slices.Sort(grid.Anchors)
	}
	return slices.DeleteFunc(grids, func(grid *graph.Grid) bool { return len(grid.Anchors) == 0 })
}
