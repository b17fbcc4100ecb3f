package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// withoutAdded leaves out the nodes that only a table has added. They are there to be predicted for. No positive has
// one, so as ends of negatives or as candidates they would give the label away.
func withoutAdded(d *datasets.Dataset, nodes []int32) []int32 {
	if d.Added == nil {
		return nodes
	}
	return filter(nodes, func(node int32) bool {
		_, added := slices.BinarySearch(d.Added, node)
		return !added
	})
}

// candidates are the nodes among which some rows are ranked, or nil for all.
func (b *foldBuilder) candidates(p rowSet) (nodes []int32) {
	if p.nodes == nil && b.Added == nil && b.graph.isContext == nil {
		return nil
	}
	for node := range int32(b.NumNodes()) {
		if p.nodes == nil || p.nodes[node] {
			nodes = append(nodes, node)
		}
	}
	return b.testable(nodes)
}

// GridsWithoutAdded are the grids of some pairs, without the added nodes.
func GridsWithoutAdded(d *datasets.Dataset, fitting graph.Fitting) (grids []*graph.Grid) {
	for _, grid := range fitting.Grids() {
		kept := *grid
		kept.Anchors, kept.Candidates = withoutAdded(d, grid.Anchors), withoutAdded(d, grid.Candidates)
		grids = append(grids, &kept)
	}
	return grids
}
