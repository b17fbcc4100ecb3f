package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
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
	schema *graph.Schema
	// coldEnds says, for each relation, whether the head and the tail count.
	coldEnds [][2]bool
	levels   []level
	// pairsOf has the positives of which a node is a cold end, and rest those nodes that are not held out yet.
	pairsOf map[int32][]graph.Triple
	rest    []int32
	// owns, if set, picks the pairs that are rows of this part.
	owns func(graph.Triple) bool
}

func (c *coldSplit) ends(t graph.Triple) []int32 {
	t = c.schema.Oriented(t)
	switch cold := c.coldEnds[t.Relation]; {
	case cold[0] && cold[1]:
		return []int32{t.Head, t.Tail}
	case cold[0]:
		return []int32{t.Head}
	}
	return []int32{t.Tail}
}

func (c *coldSplit) levelOf(t graph.Triple) level {
	l := graphLevel
	for _, node := range c.ends(t) {
		l = max(l, c.levels[node])
	}
	return l
}

// tailIsColder reports whether a pair of which either end may be cold owes its level to its tail alone.
func (c *coldSplit) tailIsColder(t graph.Triple) bool {
	return c != nil && len(c.ends(t)) == 2 && c.levels[t.Tail] > c.levels[t.Head]
}

// fits reports whether a pair belongs to a set of rows. Without a cold split, all do.
func (c *coldSplit) fits(p *rowSet, t graph.Triple) bool {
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
func (c *coldSplit) turned(kind SplitKind, positives []graph.Triple) []graph.Triple {
	return filter(positives, func(t graph.Triple) bool {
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
func (c *coldSplit) fill(l level, want int) (pairs []graph.Triple) {
	for ; want > 0 && len(c.rest) > 0; c.rest = c.rest[1:] {
		more := filter(c.pairsOf[c.rest[0]], func(t graph.Triple) bool { return c.levelOf(t) == graphLevel })
		if len(pairs) > 0 && 2*len(pairs)+len(more) > 2*want {
			break
		}
		c.levels[c.rest[0]] = l
		pairs = append(pairs, more...)
	}
	return pairs
}

// coldEnds makes both ends of a target count if another target, or itself, states its facts the other way round.
func (b *foldBuilder) coldEnds() [][2]bool {
	both := make([]bool, len(b.Relations))
	for r, relation := range b.Relations {
		both[r] = relation.Symmetric && !relation.TwoSided() || b.mirrored(int32(r)) ||
			slices.Contains(b.targets, b.inverse(int32(r)))
	}
	turns := func(r restatement) bool {
		return (r.reversed || both[r.relation] || b.Relations[r.relation].Symmetric) && slices.Contains(b.targets, r.relation)
	}
	for changed := true; changed; {
		changed = false
		for _, r := range b.targets {
			if !both[r] && slices.ContainsFunc(b.restating[r], turns) {
				both[r], changed = true, true
			}
		}
	}
	ends := make([][2]bool, len(both))
	for r := range ends {
		ends[r] = [2]bool{both[r] || b.config.Split.Kind == ColdHead, both[r] || b.config.Split.Kind == ColdTail}
	}
	return ends
}

// coldSplitter holds out all positives of some nodes.
type coldSplitter struct{}

func (coldSplitter) unit(b *foldBuilder) Unit {
	// The rows of a two-sided relation have their lower node first, which may be either end.
	twoSided := func(r int32) bool { return b.Relations[r].TwoSided() }
	switch {
	case slices.ContainsFunc(b.targets, b.cold.eitherEnd) || slices.ContainsFunc(b.targets, twoSided):
		return NodeUnit
	case b.config.Split.Kind == ColdHead:
		return HeadUnit
	}
	return TailUnit
}

func (coldSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	test, valid, err := b.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	c := &coldSplit{
		schema: b.Schema, coldEnds: b.coldEnds(), levels: make([]level, b.NumNodes()), pairsOf: map[int32][]graph.Triple{},
	}
	for _, t := range positives {
		for _, node := range c.ends(t) {
			if c.pairsOf[node] == nil {
				c.rest = append(c.rest, node)
			}
			c.pairsOf[node] = append(c.pairsOf[node], t)
		}
	}
	c.rest = shuffled(c.rest, b.stream("split"))
	b.test.positives = c.fill(testLevel, test)
	b.valid.positives = c.fill(validLevel, valid)
	b.train.positives = filter(positives, func(t graph.Triple) bool { return c.levelOf(t) == graphLevel })
	b.test.levels, b.valid.levels = [2]level{testLevel, testLevel}, [2]level{validLevel, validLevel}
	b.test.share = 1
	b.valid.share = 1
	b.cold = c
	b.holdOutAll(slices.Concat(b.test.positives, b.valid.positives))
	if len(b.train.positives) == 0 {
		return atKey("split.kind", "the held-out nodes of a %s split have all the positives, which leaves none to train on: "+
			"hold out fewer, or choose another kind", b.config.Split.Kind)
	}
	return nil
}

// parts makes the nodes of each part cold. A pair with ends in two parts leaves both graphs, and is a row of one.
func (coldSplitter) parts(b *foldBuilder, count, want int) []*foldBuilder {
	partOf := b.cold.divide(b.train.positives, count, want)
	ownerOf := func(t graph.Triple) int {
		ends := filter(b.cold.ends(t), func(node int32) bool { return partOf[node] >= 0 })
		if len(ends) == 0 {
			return -1
		}
		pair := graph.Triple{Head: min(t.Head, t.Tail), Tail: max(t.Head, t.Tail)}
		slices.Sort(ends)
		return partOf[ends[hashOf(pair)%uint64(len(ends))]]
	}
	parts := make([]*foldBuilder, count)
	for k := range parts {
		p := b.newPart(k)
		p.cold = b.cold.clone()
		p.cold.owns = func(t graph.Triple) bool { return ownerOf(t) == k }
		for _, node := range b.cold.rest {
			if partOf[node] == k {
				p.cold.levels[node] = rowLevel
			}
		}
		held := filter(b.train.positives, func(t graph.Triple) bool { return p.cold.levelOf(t) == rowLevel })
		p.graph.remove(held...)
		p.train.positives, p.train.levels = filter(held, p.cold.owns), [2]level{rowLevel, rowLevel}
		parts[k] = p
	}
	return parts
}

// divide gives each node its part, or -1, so that the parts have about as many positives, and want in all.
func (c *coldSplit) divide(positives []graph.Triple, count, want int) (partOf []int) {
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
