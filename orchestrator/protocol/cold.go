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
	// both says that a pair is a row only if its two ends have one level.
	both   bool
	levels []level
	// inductive says that only some positives of a held-out node leave the graph, which salt picks by their facts.
	inductive bool
	source    *source
	salt      int32
	// pairsOf has the positives of which a node is a cold end, and rest the groups that are not held out yet.
	pairsOf map[int32][]graph.Triple
	rest    []nodeGroup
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

// at lists the pairs of one level.
func (c *coldSplit) at(l level, list []graph.Triple) []graph.Triple {
	return filter(list, func(t graph.Triple) bool { return c.levelOf(t) == l })
}

// shareOfEnds is the share of some pairs' cold ends that have a level.
func (c *coldSplit) shareOfEnds(l level, list []graph.Triple) float64 {
	own, all := 0, 0
	for _, t := range list {
		for _, node := range c.ends(t) {
			all++
			if c.levels[node] == l {
				own++
			}
		}
	}
	return float64(own) / float64(all)
}

// tailIsColder reports whether a pair of which either end may be cold owes its level to its tail alone.
func (c *coldSplit) tailIsColder(t graph.Triple) bool {
	return c != nil && len(c.ends(t)) == 2 && c.levels[t.Tail] > c.levels[t.Head]
}

// fits reports whether a pair belongs to a set of rows. Without a cold split, all do.
func (c *coldSplit) fits(p *rowSet, t graph.Triple) bool {
	switch {
	case c == nil:
		return true
	case c.both && c.levels[t.Head] != c.levels[t.Tail]:
		return false
	}
	return p.levels[0] <= c.levelOf(t) && c.levelOf(t) <= p.levels[1] && (c.owns == nil || c.owns(t))
}

// give makes the pairs of a level the positives of some rows, as far as they fit.
func (c *coldSplit) give(p *rowSet, l level, pairs []graph.Triple) {
	p.levels = [2]level{l, l}
	p.positives = filter(pairs, func(t graph.Triple) bool { return c.fits(p, t) })
	if c.both {
		// Among all nodes, the sought one would stand out as one of the few without a link.
		p.nodes = make([]bool, len(c.levels))
		for node, own := range c.levels {
			p.nodes[node] = own == l
		}
	}
}

// levelsAt bounds the levels of the nodes that can stand at one end of a set's pairs.
func (c *coldSplit) levelsAt(p *rowSet, relation int32, side int) [2]level {
	switch {
	case c == nil || !c.coldEnds[relation][side]:
		return [2]level{graphLevel, testLevel}
	case c.eitherEnd(relation):
		return [2]level{graphLevel, p.levels[1]}
	}
	return p.levels
}

// eitherEnd reports whether one cold end is enough, and both ends of a relation can be that one.
func (c *coldSplit) eitherEnd(relation int32) bool {
	return c != nil && !c.both && c.coldEnds[relation] == [2]bool{true, true}
}

// turned lists the positives whose colder end is not the one that the kind of split names, with their heads first.
func (c *coldSplit) turned(kind SplitKind, positives []graph.Triple) (turned []graph.Triple) {
	for _, t := range positives {
		t = c.schema.Oriented(t)
		if (kind == ColdHead || kind == Inductive) && c.tailIsColder(t) || kind == ColdTail && c.tailIsColder(reverse(t)) {
			turned = append(turned, t)
		}
	}
	return turned
}

func (c *coldSplit) clone() *coldSplit {
	other := *c
	other.levels = slices.Clone(c.levels)
	return &other
}

// take gives a group a level, and lists the positives that thereby get it too.
func (c *coldSplit) take(group nodeGroup, l level) (pairs []graph.Triple) {
	for _, node := range group {
		pairs = append(pairs, c.at(graphLevel, c.pairsOf[node])...)
		c.levels[node] = l
	}
	return pairs
}

// takeAll gives a level to those of the remaining groups that pass the test.
func (c *coldSplit) takeAll(l level, chosen func(nodeGroup) bool) (pairs []graph.Triple) {
	var rest []nodeGroup
	for _, group := range c.rest {
		if chosen(group) {
			pairs = append(pairs, filter(c.take(group, l), c.asks)...)
		} else {
			rest = append(rest, group)
		}
	}
	c.rest = rest
	return pairs
}

// fill gives the next groups to a level while that brings the number of its pairs nearer to want.
// It lists the positives that thereby leave the graph.
func (c *coldSplit) fill(l level, want int) (pairs []graph.Triple) {
	if c.both {
		return c.fillBothSides(l, want)
	}
	for ; want > 0 && len(c.rest) > 0; c.rest = c.rest[1:] {
		more := filter(c.take(c.rest[0], l), c.asks)
		if overshoots(len(pairs), len(more), want) {
			c.take(c.rest[0], graphLevel)
			break
		}
		pairs = append(pairs, more...)
	}
	return pairs
}

// overshoots reports whether adding more to what there is leads further from what is wanted.
func overshoots(have, more, want int) bool { return have > 0 && 2*have+more > 2*want }

// coldEnds makes both ends of a target count if another target, or itself, states its facts the other way round.
func (b *foldBuilder) coldEnds() [][2]bool {
	both := make([]bool, len(b.Relations))
	for r, relation := range b.Relations {
		both[r] = relation.Symmetric && !relation.TwoSided() || b.mirrored(int32(r)) ||
			slices.Contains(b.targets, b.inverse(int32(r)))
	}
	turns := func(r restatement) bool {
		return (r.reversed || both[r.relation] || b.Relations[r.relation].Symmetric) &&
			slices.Contains(b.targets, r.relation)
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
		ends[r] = [2]bool{both[r] || b.config.Split.Kind != ColdTail, both[r] || b.config.Split.Kind != ColdHead}
	}
	return ends
}

// coldSplitter holds out all positives of some nodes.
type coldSplitter struct{}

func (coldSplitter) unit(b *foldBuilder) Unit {
	// The rows of a two-sided relation have their lower node first, which may be either end.
	atEitherEnd := func(r int32) bool { return b.cold.coldEnds[r] == [2]bool{true, true} || b.Relations[r].TwoSided() }
	switch {
	case slices.ContainsFunc(b.targets, atEitherEnd):
		return NodeUnit
	case b.config.Split.Kind == ColdHead:
		return HeadUnit
	}
	return TailUnit
}

func (coldSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	test, valid, err := b.divideNodes(positives)
	if err != nil {
		return err
	}
	b.holdOutAll(slices.Concat(test, valid))
	if unused := len(test) + len(valid) - len(b.test.positives) - len(b.valid.positives); unused > 0 {
		b.notef("positives with only one end among the test or the validation nodes leave the graph, and are no rows")
	}
	if b.cold.inductive {
		return nil
	}
	return b.coverHeldOut()
}

// divideNodes gives each node its level, and each set of rows its positives. It lists all positives of the test nodes,
// and the further ones of the validation nodes.
func (b *foldBuilder) divideNodes(positives []graph.Triple) (test, valid []graph.Triple, _ error) {
	kind := b.config.Split.Kind
	testSize, validSize, err := b.config.Split.sizes(len(positives))
	if err != nil {
		return nil, nil, err
	}
	c := b.newColdSplit(positives)
	b.cold = c
	switch {
	case b.config.Split.TestNodes != "":
		test, err = b.takeListedNodes()
	case b.config.Split.Folds > 0:
		test, err = b.takeFoldOfNodes()
	default:
		test = c.fill(testLevel, testSize)
	}
	if err != nil {
		return nil, nil, err
	}
	valid = c.fill(validLevel, validSize)
	c.give(&b.test, testLevel, test)
	c.give(&b.valid, validLevel, valid)
	c.give(&b.train, graphLevel, positives)
	b.test.share, b.valid.share = 1, 1
	switch {
	case len(b.train.positives) == 0 && b.config.Split.Groups != "":
		err = atKey("split.groups", "the held-out groups have all the positives, which leaves none to train on: "+
			"give smaller groups, or hold out fewer")
	case len(b.train.positives) == 0:
		err = atKey("split.kind", "the held-out nodes of a %s split have all the positives, which leaves none to train on: "+
			"hold out fewer, or choose another kind", kind)
	case len(b.test.positives) == 0:
		err = atKey("split.kind", "no positive joins two test nodes of the %s split: hold out more, or choose another kind",
			kind)
	}
	return test, valid, err
}

// parts makes the nodes of each part cold. A pair with ends in two parts leaves both graphs, and is a row of one.
func (coldSplitter) parts(b *foldBuilder, count, want int) []*foldBuilder {
	if b.cold.both {
		return b.partsOfBothSides(count, want)
	}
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
		isCold := func(node int) bool { return partOf[node] == k }
		parts[k] = b.newColdPart(k, isCold, func(t graph.Triple) bool { return ownerOf(t) == k })
	}
	return parts
}

// newColdPart holds out some training nodes. Its rows are those of their pairs that it owns.
func (b *foldBuilder) newColdPart(k int, isCold func(node int) bool, owns func(graph.Triple) bool) *foldBuilder {
	p := b.newPart(k)
	p.cold = b.cold.clone()
	p.cold.owns = owns
	for node := range p.cold.levels {
		if isCold(node) {
			p.cold.levels[node] = rowLevel
		}
	}
	p.holdOutColdRows(filter(p.cold.at(rowLevel, b.train.positives), p.cold.asks))
	return p
}

// holdOutColdRows takes the positives of a learner's cold nodes out of the graph, and makes rows of them.
func (b *foldBuilder) holdOutColdRows(held []graph.Triple) {
	b.graph.remove(held...)
	b.cold.give(&b.train, rowLevel, held)
	switch {
	case b.request.Final: // a pair of two nodes without a link has an ensemble of its own
		b.limitRows(b.linkedInGraph(), &b.train)
	case !b.cold.inductive:
		b.coverRows(&b.train)
	}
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
	for _, group := range c.rest {
		weight := 0.0
		for _, node := range group {
			weight += weights[node]
		}
		if k := int((before + weight/2) * float64(count) / float64(want)); k < count || before == 0 {
			for _, node := range group {
				partOf[node] = min(k, count-1)
			}
		}
		before += weight
	}
	return partOf
}
