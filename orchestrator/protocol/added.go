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
	if p.nodes == nil && b.Added == nil {
		return nil
	}
	for node := range int32(b.NumNodes()) {
		if p.nodes == nil || p.nodes[node] {
			nodes = append(nodes, node)
		}
	}
	return withoutAdded(b.Dataset, nodes)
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

// shareWithoutAdded is the share of some pairs that have no added node.
func shareWithoutAdded(d *datasets.Dataset, fitting graph.Fitting) float64 {
	if d.Added == nil {
		return 1
	}
	kept, all := 0, 0
	for _, grid := range GridsWithoutAdded(d, fitting) {
		kept += len(grid.Anchors) * len(grid.Candidates)
	}
	for _, grid := range fitting.Grids() {
		all += len(grid.Anchors) * len(grid.Candidates)
	}
	return float64(kept) / float64(max(all, 1))
}

// AddedEnds is the cold split that makes pairs like one with some added ends, or empty for a pair without any.
func AddedEnds(head, tail bool) SplitKind {
	switch {
	case head && tail:
		return ColdBoth
	case head:
		return ColdHead
	case tail:
		return ColdTail
	}
	return ""
}

// ForAdded gives, from the protocol of a final model, one for each kind of pair that the added nodes make. The parts of
// its fold have nodes without any edge, whose links are known.
func (c Config) ForAdded(d *datasets.Dataset) (configs []Config) {
	var heads, tails bool
	for _, relation := range c.Targets(d.Schema) {
		ofHeads, ofTails := d.Fitting(relation).Ends()
		heads = heads || len(withoutAdded(d, ofHeads)) < len(ofHeads)
		tails = tails || len(withoutAdded(d, ofTails)) < len(ofTails)
	}
	for _, kind := range []SplitKind{AddedEnds(heads, false), AddedEnds(false, tails), AddedEnds(heads, tails)} {
		if kind != "" && !slices.ContainsFunc(configs, func(other Config) bool { return other.Split.Kind == kind }) {
			c.Split.Kind = kind
			configs = append(configs, c)
		}
	}
	return configs
}

// likeAdded makes the fold of a protocol from [Config.ForAdded].
func (b *foldBuilder) likeAdded() (*Fold, error) {
	b.cold = b.newColdSplit(b.positives)
	b.cold.give(&b.train, graphLevel, b.positives)
	if err := b.holdOutParts(); err != nil {
		return nil, err
	}
	for _, p := range b.parts {
		levels := p.cold.levels
		p.graph.removeEdges(func(i int) bool { return max(levels[b.Edges.Head[i]], levels[b.Edges.Tail[i]]) == rowLevel })
	}
	if err := b.addTrainingNegatives(); err != nil {
		return nil, err
	}
	return b.fold(b.graph.edits(), 0)
}

// PriorOfAdded is [Prior] for the pairs of added nodes. These are taken to have as many links as other nodes are known
// to have, all of them unknown.
func PriorOfAdded(d *datasets.Dataset, relation int32) float64 {
	pairs, known := countPairs(d, relation)
	return max((pairs-known)/known, leastPrior)
}
