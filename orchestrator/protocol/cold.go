package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// level is the part that a node belongs to in a cold split. A pair has the level of its cold end.
type level uint8

const (
	graphLevel level = iota
	rowLevel         // training positives that `disjoint` makes rows: cold too, to look like test rows
	validLevel
	testLevel
)

// coldSplit divides nodes in place of pairs.
type coldSplit struct {
	// coldEnds says, for each relation, whether the head and the tail count. Both do where the
	// relation has no direction, or where its inverse is predicted too.
	coldEnds [][2]bool
	levels   []level
	rows     []sdk.Triple
}

func (c *coldSplit) ends(t sdk.Triple) []int32 {
	switch cold := c.coldEnds[t.Relation]; {
	case cold[0] && cold[1]:
		return []int32{t.Head, t.Tail}
	case cold[0]:
		return []int32{t.Head}
	}
	return []int32{t.Tail}
}

func (c *coldSplit) levelOf(t sdk.Triple) level {
	l := graphLevel
	for _, node := range c.ends(t) {
		l = max(l, c.levels[node])
	}
	return l
}

// tailIsColder reports whether a pair of which either end may be cold owes its level to its tail alone.
func (c *coldSplit) tailIsColder(t sdk.Triple) bool {
	return c != nil && len(c.ends(t)) == 2 && c.levels[t.Tail] > c.levels[t.Head]
}

// fits reports whether a pair belongs to a part. Without a cold split, all do.
func (c *coldSplit) fits(p *part, t sdk.Triple) bool {
	return c == nil || p.levels[0] <= c.levelOf(t) && c.levelOf(t) <= p.levels[1]
}

// levelsAt bounds the levels of the nodes that can stand at one end of a part's pairs.
func (c *coldSplit) levelsAt(p *part, relation int32, side int) [2]level {
	switch {
	case c == nil || !c.coldEnds[relation][side]:
		return [2]level{graphLevel, testLevel}
	case c.coldEnds[relation][1-side]:
		return [2]level{graphLevel, p.levels[1]}
	}
	return p.levels
}

func (m *maker) splitCold(positives []sdk.Triple, test, valid int) error {
	c := &coldSplit{levels: make([]level, m.NumNodes())}
	for r, relation := range m.Relations {
		both := relation.Symmetric || m.mirrored(int32(r)) || slices.Contains(m.targets, m.inverse(int32(r)))
		c.coldEnds = append(c.coldEnds, [2]bool{both || m.config.Split.Kind == ColdHead, both || m.config.Split.Kind == ColdTail})
	}
	pairsOf := map[int32][]sdk.Triple{}
	var nodes []int32
	for _, t := range positives {
		for _, node := range c.ends(t) {
			if pairsOf[node] = append(pairsOf[node], t); len(pairsOf[node]) == 1 {
				nodes = append(nodes, node)
			}
		}
	}
	nodes = shuffled(nodes, m.stream("split"))
	// fill gives nodes to a level while that brings the number of its pairs nearer to want.
	fill := func(l level, want int) (pairs []sdk.Triple) {
		for ; want > 0 && len(nodes) > 0; nodes = nodes[1:] {
			more := filter(pairsOf[nodes[0]], func(t sdk.Triple) bool { return c.levelOf(t) == graphLevel })
			if len(pairs) > 0 && 2*len(pairs)+len(more) > 2*want {
				break
			}
			c.levels[nodes[0]], pairs = l, append(pairs, more...)
		}
		return pairs
	}
	m.test.positives, m.valid.positives = fill(testLevel, test), fill(validLevel, valid)
	m.train.positives = filter(positives, func(t sdk.Triple) bool { return c.levelOf(t) == graphLevel })
	if len(m.train.positives) == 0 {
		return atKey("split.kind", "the held-out nodes of a %s split have all the positives, which leaves none to train on: "+
			"hold out fewer, or choose another kind", m.config.Split.Kind)
	}
	c.rows = fill(rowLevel, m.config.examplesOf(len(m.train.positives)))
	m.test.levels, m.valid.levels, m.train.levels = [2]level{testLevel, testLevel}, [2]level{validLevel, validLevel}, [2]level{graphLevel, rowLevel}
	m.test.share, m.valid.share, m.cold = 1, 1, c
	m.holdOutAll(slices.Concat(m.test.positives, m.valid.positives))
	return nil
}
