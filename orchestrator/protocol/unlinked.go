package protocol

import (
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// isolateColdNodes takes all edges of each part's cold nodes out of its graph.
func (b *foldBuilder) isolateColdNodes() {
	for _, p := range b.parts {
		levels := p.cold.levels
		p.graph.removeEdges(func(i int) bool { return max(levels[b.Edges.Head[i]], levels[b.Edges.Tail[i]]) == rowLevel })
	}
}

// Links counts each node's positives of the target relations.
type Links []int32

// CountLinks counts them.
func CountLinks(d *datasets.Dataset, c Config) (Links, error) {
	c.Split = Split{Kind: Random}
	s, err := sourceOf(d, c)
	if err != nil {
		return nil, err
	}
	return s.countLinks(), nil
}

func (s *source) countLinks() Links {
	links := make(Links, s.NumNodes())
	for _, t := range s.positives {
		links[t.Head]++
		links[t.Tail]++
	}
	return links
}

// KindOf says which ends of an oriented pair have no link, as the split that holds those out. It is empty for neither.
func (l Links) KindOf(t graph.Triple) SplitKind {
	switch head, tail := l[t.Head] == 0, l[t.Tail] == 0; {
	case head && tail:
		return ColdBoth
	case head:
		return ColdHead
	case tail:
		return ColdTail
	}
	return ""
}

// Unlinked knows the pairs that are like the rows of a cold split on the whole graph, since their nodes have no link.
type Unlinked struct {
	source *source
	cold   *coldSplit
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
	u := Unlinked{s, b.newColdSplit(b.positives), make([]bool, d.NumNodes())}
	for node := range int32(len(u.isOld)) {
		u.isOld[node] = u.hasLink(node) || novelty.Isolated && s.whole.hasEdge(node)
	}
	return u, nil
}

func (u Unlinked) hasLink(node int32) bool { return u.cold.pairsOf[node] != nil }

// Has reports whether a pair is one of them.
func (u Unlinked) Has(t graph.Triple) bool {
	if u.isOld[t.Head] && u.isOld[t.Tail] {
		return false
	}
	ends := u.cold.ends(t)
	first, last := !u.isOld[ends[0]], !u.isOld[ends[len(ends)-1]]
	if u.cold.both {
		return first && last
	}
	return first || last
}
