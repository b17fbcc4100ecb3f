package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// level says how a node is held out in a cold split. A pair has the level of its cold end.
type level uint8

const (
	graphLevel level = iota
	rowLevel         // a learner's rows are cold too, to look like test rows
	validLevel
	testLevel
)

// coldSplit divides nodes in place of pairs.
type coldSplit struct {
	// coldEnds says, for each relation, whether the head and the tail count.
	coldEnds [][2]bool
	levels   []level
	// pairsOf has the positives of which a node is a cold end, and rest those nodes that are not held out yet.
	pairsOf map[int32][]sdk.Triple
	rest    []int32
	// owns, if set, picks the pairs that are rows of this part.
	owns func(sdk.Triple) bool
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

// fits reports whether a pair belongs to a set of rows. Without a cold split, all do.
func (c *coldSplit) fits(p *rowSet, t sdk.Triple) bool {
	return c == nil || p.levels[0] <= c.levelOf(t) && c.levelOf(t) <= p.levels[1] && (c.owns == nil || c.owns(t))
}

// levelsAt bounds the levels of the nodes that can stand at one end of a set's pairs.
func (c *coldSplit) levelsAt(p *rowSet, relation int32, side int) [2]level {
	switch {
	case c == nil || !c.coldEnds[relation][side]:
		return [2]level{graphLevel, testLevel}
	case c.coldEnds[relation][1-side]:
		return [2]level{graphLevel, p.levels[1]}
	}
	return p.levels
}

// eitherEnd reports whether both ends of a relation can be the cold one.
func (c *coldSplit) eitherEnd(relation int32) bool {
	return c != nil && c.coldEnds[relation] == [2]bool{true, true}
}

// turned lists the positives whose colder end is not the one that the kind of split names.
func (c *coldSplit) turned(kind SplitKind, positives []sdk.Triple) []sdk.Triple {
	return filter(positives, func(t sdk.Triple) bool {
		if kind == ColdTail {
			t = reverse(t)
		}
		return c.tailIsColder(t)
	})
}

func (c *coldSplit) clone() *coldSplit {
	other := *c
	other.levels = slices.Clone(c.levels)
	return &other
}

// fill gives the next nodes to a level while that brings the number of its pairs nearer to want.
func (c *coldSplit) fill(l level, want int) (pairs []sdk.Triple) {
	for ; want > 0 && len(c.rest) > 0; c.rest = c.rest[1:] {
		more := filter(c.pairsOf[c.rest[0]], func(t sdk.Triple) bool { return c.levelOf(t) == graphLevel })
		if len(pairs) > 0 && 2*len(pairs)+len(more) > 2*want {
			break
		}
		c.levels[c.rest[0]], pairs = l, append(pairs, more...)
	}
	return pairs
}

// coldEnds makes both ends of a target count if another target, or itself, states its facts the other way round.
func (m *maker) coldEnds() [][2]bool {
	both := make([]bool, len(m.Relations))
	for r, relation := range m.Relations {
		both[r] = relation.Symmetric || m.mirrored(int32(r)) || slices.Contains(m.targets, m.inverse(int32(r)))
	}
	turns := func(r restatement) bool {
		return (r.reversed || both[r.relation]) && slices.Contains(m.targets, r.relation)
	}
	for changed := true; changed; {
		changed = false
		for _, r := range m.targets {
			if !both[r] && slices.ContainsFunc(m.restating[r], turns) {
				both[r], changed = true, true
			}
		}
	}
	ends := make([][2]bool, len(both))
	for r := range ends {
		ends[r] = [2]bool{both[r] || m.config.Split.Kind == ColdHead, both[r] || m.config.Split.Kind == ColdTail}
	}
	return ends
}

// coldSplitter holds out all positives of some nodes.
type coldSplitter struct{}

func (coldSplitter) unit(m *maker) Unit {
	switch {
	case slices.ContainsFunc(m.targets, m.cold.eitherEnd):
		return NodeUnit
	case m.config.Split.Kind == ColdHead:
		return HeadUnit
	}
	return TailUnit
}

func (coldSplitter) split(m *maker, positives []sdk.Triple) error {
	test, valid, err := m.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	c := &coldSplit{coldEnds: m.coldEnds(), levels: make([]level, m.NumNodes()), pairsOf: map[int32][]sdk.Triple{}}
	for _, t := range positives {
		for _, node := range c.ends(t) {
			if c.pairsOf[node] == nil {
				c.rest = append(c.rest, node)
			}
			c.pairsOf[node] = append(c.pairsOf[node], t)
		}
	}
	c.rest = shuffled(c.rest, m.stream("split"))
	m.test.positives = c.fill(testLevel, test)
	m.valid.positives = c.fill(validLevel, valid)
	m.train.positives = filter(positives, func(t sdk.Triple) bool { return c.levelOf(t) == graphLevel })
	m.test.levels, m.valid.levels = [2]level{testLevel, testLevel}, [2]level{validLevel, validLevel}
	m.test.share, m.valid.share, m.cold = 1, 1, c
	m.holdOutAll(slices.Concat(m.test.positives, m.valid.positives))
	if len(m.train.positives) == 0 {
		return atKey("split.kind", "the held-out nodes of a %s split have all the positives, which leaves none to train on: "+
			"hold out fewer, or choose another kind", m.config.Split.Kind)
	}
	return nil
}

// parts makes the nodes of each part cold. A pair with ends in two parts leaves both graphs, and is a row of one.
func (coldSplitter) parts(m *maker, count, want int) []*maker {
	partOf := m.cold.divide(m.train.positives, count, want)
	ownerOf := func(t sdk.Triple) int {
		ends := filter(m.cold.ends(t), func(node int32) bool { return partOf[node] >= 0 })
		if len(ends) == 0 {
			return -1
		}
		pair := sdk.Triple{Head: min(t.Head, t.Tail), Tail: max(t.Head, t.Tail)}
		slices.Sort(ends)
		return partOf[ends[hashOf(pair)%uint64(len(ends))]]
	}
	parts := make([]*maker, count)
	for k := range parts {
		p := m.newPart(k)
		p.cold = m.cold.clone()
		p.cold.owns = func(t sdk.Triple) bool { return ownerOf(t) == k }
		for _, node := range m.cold.rest {
			if partOf[node] == k {
				p.cold.levels[node] = rowLevel
			}
		}
		held := filter(m.train.positives, func(t sdk.Triple) bool { return p.cold.levelOf(t) == rowLevel })
		p.graph.remove(held...)
		p.train.positives, p.train.levels = filter(held, p.cold.owns), [2]level{rowLevel, rowLevel}
		parts[k] = p
	}
	return parts
}

// divide gives each node its part, or -1, so that the parts have about as many positives, and want in all.
func (c *coldSplit) divide(positives []sdk.Triple, count, want int) (partOf []int) {
	weights := make([]float64, len(c.levels))
	for _, t := range positives {
		for _, node := range c.ends(t) {
			weights[node] += 1 / float64(len(c.ends(t)))
		}
	}
	partOf = slices.Repeat([]int{-1}, len(c.levels))
	before := 0.0
	for _, node := range c.rest {
		if k := int((before + weights[node]/2) * float64(count) / float64(want)); k < count || before == 0 {
			partOf[node] = min(k, count-1)
		}
		before += weights[node]
	}
	return partOf
}
