package protocol

import (
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

const anyType = -1

// nodeLists finds, and remembers, the nodes that may stand at an end of some rows' negatives.
type nodeLists struct {
	*foldBuilder
	rows  *rowSet
	found map[nodeQuery][]int32
}

type nodeQuery struct {
	ofType int32
	levels [2]level
	// ofTarget is false for noise in the other relations, whose nodes may all be the context's.
	ofTarget bool
}

func (b *foldBuilder) nodesFor(p *rowSet) nodeLists { return nodeLists{b, p, map[nodeQuery][]int32{}} }

func (n nodeLists) at(relation int32, side int, ofType int32) []int32 {
	q := nodeQuery{ofType, n.cold.levelsAt(n.rows, relation, side), slices.Contains(n.targets, relation)}
	nodes, found := n.found[q]
	if found {
		return nodes
	}
	if ofType == anyType {
		nodes = make([]int32, n.NumNodes())
		for node := range nodes {
			nodes[node] = int32(node)
		}
	} else {
		nodes = n.nodesOfType[ofType]
	}
	if q.ofTarget {
		nodes = n.testable(nodes)
	} else {
		nodes = withoutAdded(n.Dataset, nodes)
	}
	if n.rows.cover != nil {
		nodes = filter(nodes, func(node int32) bool { return n.rows.cover.admits(n.graph, node) })
	}
	if n.rows.nodes != nil {
		nodes = filter(nodes, func(node int32) bool { return n.rows.nodes[node] })
	}
	if n.cold != nil {
		nodes = filter(nodes, func(node int32) bool {
			return q.levels[0] <= n.cold.levels[node] && n.cold.levels[node] <= q.levels[1]
		})
	}
	n.found[q] = nodes
	return nodes
}

func (n nodeLists) anyPairs(relation int32) pairBlock {
	return pairBlock{n.at(relation, 0, anyType), n.at(relation, 1, anyType)}
}

func (n nodeLists) typedPairs(relation int32) []pairBlock {
	var blocks []pairBlock
	for _, join := range n.Relations[relation].Joins {
		side := 0
		if r := n.Relations[relation]; r.TwoSided() && !slices.Contains(r.HeadTypes, join[0]) {
			side = 1
		}
		blocks = append(blocks, pairBlock{n.at(relation, side, join[0]), n.at(relation, 1-side, join[1])})
	}
	return blocks
}

// space is where one kind of negatives comes from, for positives of one relation in random order.
func (n nodeLists) space(kind NegativeKind, positives []graph.Triple, rng *rand.Rand) space {
	if kind == DegreeNegatives {
		return rewiredSpace(n.Schema, n.cold, positives, rng)
	}
	return n.rows.cover.thin(n.openSpace(kind, positives))
}

// openSpace is a space that has other nodes than those of the positives.
func (n nodeLists) openSpace(kind NegativeKind, positives []graph.Triple) space {
	relation, side := positives[0].Relation, n.config.Side
	if n.cold.eitherEnd(relation) {
		side = BothSides
	}
	positives = slices.Clone(positives)
	for i, t := range positives {
		positives[i] = n.Oriented(t)
	}
	switch {
	case kind == AnyNegatives:
		return uniformSpace(relation, []pairBlock{n.anyPairs(relation)}, func(_, _ int32) int { return 0 })
	case kind == CorruptNegatives && n.config.Candidates == TypedCandidates:
		heads, tails := n.Sides(relation)
		s := corruptSpace(positives, pairBlock{n.testable(heads), n.testable(tails)}, side)
		s.typed = true
		return s
	case kind == CorruptNegatives:
		return corruptSpace(positives, n.anyPairs(relation), side)
	}
	return uniformSpace(relation, n.typedPairs(relation), n.Fitting(relation).Join)
}
