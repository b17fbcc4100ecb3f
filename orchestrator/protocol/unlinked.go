package protocol

import (
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Novelty is a way in which the nodes of a pair can be new to a final model. The zero value is that of known nodes.
type Novelty struct {
	// Kind is the cold split that makes such pairs.
	Kind SplitKind
	// Isolated says that the new nodes have no edge of any relation, and not just no positive.
	Isolated bool
}

// Novelties lists those that a final model is trained for, the most specific first: of the nodes that tables add, and
// of those that the split holds out.
func (c Config) Novelties(d *datasets.Dataset) (list []Novelty) {
	var heads, tails bool
	others := d.Edges.Len()
	for _, relation := range c.Targets(d.Schema) {
		ofHeads, ofTails := d.Fitting(relation).Ends()
		heads = heads || len(withoutAdded(d, ofHeads)) < len(ofHeads)
		tails = tails || len(withoutAdded(d, ofTails)) < len(ofTails)
		from, to := d.Edges.Span(relation)
		others -= to - from
	}
	added := map[SplitKind]bool{ColdBoth: heads && tails, ColdHead: heads, ColdTail: tails}
	for _, kind := range []SplitKind{ColdBoth, ColdHead, ColdTail} {
		// Without other relations, a node that has no positive is isolated.
		if added[kind] && others > 0 {
			list = append(list, Novelty{kind, true})
		}
		// A study of new heads with new tails also meets pairs that have just one of them.
		if added[kind] && others == 0 || c.Split.Kind == kind || c.Split.Kind == ColdBoth {
			list = append(list, Novelty{kind, false})
		}
	}
	return list
}

// isolateColdNodes takes all edges of each part's cold nodes out of its graph.
func (b *foldBuilder) isolateColdNodes() {
	for _, p := range b.parts {
		levels := p.cold.levels
		p.graph.removeEdges(func(i int) bool { return max(levels[b.Edges.Head[i]], levels[b.Edges.Tail[i]]) == rowLevel })
	}
}

// Unlinked knows the pairs that are like the rows of a cold split on the whole graph, since their nodes have no link.
type Unlinked struct {
	data *datasets.Dataset
	cold *coldSplit
	// isOld marks the nodes that are not new.
	isOld []bool
}

// FindUnlinked finds them for a novelty, and the targets of a protocol.
func FindUnlinked(d *datasets.Dataset, c Config, novelty Novelty) (Unlinked, error) {
	c.Split = Split{Kind: novelty.Kind}
	s, err := sourceOf(d, c)
	if err != nil {
		return Unlinked{}, err
	}
	b := &foldBuilder{source: s, config: c}
	u := Unlinked{d, b.newColdSplit(b.positives), make([]bool, d.NumNodes())}
	for node := range u.cold.pairsOf {
		u.isOld[node] = true
	}
	for i := 0; novelty.Isolated && i < d.Edges.Len(); i++ {
		u.isOld[d.Edges.Head[i]], u.isOld[d.Edges.Tail[i]] = true, true
	}
	return u, nil
}

func (u Unlinked) hasLink(node int32) bool { return u.cold.pairsOf[node] != nil }

// Has reports whether a pair is one of them.
func (u Unlinked) Has(t graph.Triple) bool {
	ends := u.cold.ends(t)
	first, last := !u.isOld[ends[0]], !u.isOld[ends[len(ends)-1]]
	if u.cold.both {
		return first && last
	}
	return first || last
}

// Prior is the number of false pairs for each true one among them, if their nodes have as many links as the others.
func (u Unlinked) Prior(relation int32) float64 {
	filtered := u.cold.coldEnds[relation]
	if u.cold.eitherEnd(relation) {
		filtered[1] = false
	}
	pairs := countPairs(u.data, relation, func(side int, nodes []int32) []int32 {
		if filtered[side] {
			return filter(nodes, u.hasLink)
		}
		return nodes
	})
	known := countLinks(u.data, relation)
	return max((pairs-known)/known, leastRatio)
}
