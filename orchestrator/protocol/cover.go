package protocol

import (
	"math/rand/v2"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// cover takes some positives out of a graph, but never a node's last edge. That favours
// positives with well-connected ends, so their negatives have to be thinned alike.
// The nil cover takes every link and spares none.
type cover struct {
	before []int32 // the covering edges of each node at the start
	// acceptProb has the nodes whose last edge was spared, which makes them rarer among positives. Negatives accept a
	// node of k edges with probability k/(k+1) to match, or its degree would give the label away.
	acceptProb map[int32]float64
	// nodes, unless nil, marks the possible ends of rows whose links all left the graph, so that none was spared.
	// leftOut counts the positives with another end.
	nodes   []bool
	leftOut int
}

// admits reports whether a node of a graph may be the end of a row.
func (c *cover) admits(g *workingGraph, node int32) bool {
	switch {
	case c == nil:
		return true
	case c.nodes != nil:
		return c.nodes[node]
	}
	return g.covering(node) > 0
}

// coverRows is the cover of a split that cannot spare an edge, since its folds or its nodes settle what leaves the
// graph. A node that this leaves without an edge must have a held-out one, so its pairs of both classes are no rows.
// Cold nodes have lost their links by design, and stay.
func (b *foldBuilder) coverRows(rows ...*rowSet) {
	if !b.config.Split.Cover || b.config.Split.EarlierRules || b.pool != nil {
		return
	}
	nodes := make([]bool, b.NumNodes())
	for node := range int32(len(nodes)) {
		nodes[node] = b.graph.covering(node) > 0
	}
	b.limitRows(nodes, rows...)
}

// linkedInGraph marks the nodes that have a positive which is not held out.
func (b *foldBuilder) linkedInGraph() []bool {
	linked := make([]bool, b.NumNodes())
	for _, t := range filter(b.positives, b.graph.hasLink) {
		linked[t.Head], linked[t.Tail] = true, true
	}
	return linked
}

// limitRows leaves some rows the pairs whose ends are marked, or cold.
func (b *foldBuilder) limitRows(nodes []bool, rows ...*rowSet) {
	for node := range nodes {
		nodes[node] = nodes[node] || b.cold != nil && b.cold.levels[node] > graphLevel
	}
	for _, p := range rows {
		kept := filter(p.positives, func(t graph.Triple) bool { return nodes[t.Head] && nodes[t.Tail] })
		p.cover = &cover{nodes: nodes, leftOut: len(p.positives) - len(kept)}
		p.positives = kept
	}
}

// LeastToSelect is the fewest validation positives on which candidates are told apart.
const LeastToSelect = 10

// coverHeldOut covers the test and the validation rows, once both have left the graph. Validation rows only make
// choices, so they stay as they are if the cover would leave too few for that.
func (b *foldBuilder) coverHeldOut() error {
	valid := b.valid
	b.coverRows(&b.test, &b.valid)
	if left := len(b.valid.positives); left < LeastToSelect && left < len(valid.positives) {
		b.valid = valid
	}
	if len(b.test.positives) == 0 {
		return atKey("split.cover", "every test positive has an end that the split leaves without a link: "+
			"change the number of folds or the share that is held out, or set split.cover: false")
	}
	return nil
}

// untested counts the positives that the cover of the test rows keeps from being tested.
func (b *foldBuilder) untested() int {
	switch c := b.test.cover; {
	case c == nil:
		return 0
	case c.nodes != nil:
		return c.leftOut
	}
	return b.untestable()
}

// coverIf starts a cover, if one is wanted, after the one that last took links out of the graph.
func (g *workingGraph) coverIf(wanted bool) *cover {
	if !wanted {
		return nil
	}
	c := &cover{before: make([]int32, len(g.degree)), acceptProb: map[int32]float64{}}
	for node := range int32(len(c.before)) {
		c.before[node] = g.covering(node)
	}
	if g.lastCover != nil {
		for node := range g.lastCover.acceptProb {
			c.acceptProb[node] = 0
		}
	}
	g.lastCover = c
	return c
}

// remover gives a function that takes a link out, if the cover allows it, and reports whether it did.
func (g *workingGraph) remover(c *cover) func(graph.Triple) bool {
	return func(t graph.Triple) bool {
		positions := g.positions(t, make([]int, 0, 4))
		allowed := true
		for _, node := range [2]int32{t.Head, t.Tail} {
			if left := g.covering(node); c != nil && int(left) <= g.countOwn(positions) {
				c.acceptProb[node], allowed = float64(c.before[node])/float64(c.before[node]+max(left, 1)), false
			}
		}
		if allowed {
			for _, position := range positions {
				g.removeAt(position, t)
			}
		}
		return allowed
	}
}

// thin makes a space propose each node as often as the cover lets it be the end of a positive.
func (c *cover) thin(s space) space {
	if c == nil || len(c.acceptProb) == 0 {
		return s
	}
	draw := s.draw
	s.draw = func(rng *rand.Rand, turn int) (int32, int32, bool) {
		head, tail, ok := draw(rng, turn)
		for _, node := range [2]int32{head, tail} {
			if acceptProb, spared := c.acceptProb[node]; spared && rng.Float64() >= acceptProb {
				ok = false
			}
		}
		return head, tail, ok
	}
	return s
}

// countUntestable counts the positives that are all that one of their ends has.
func (s *source) countUntestable() (n int) {
	const mostTwins = 4
	g := s.evaluated()
	for _, t := range s.positives {
		least := int(min(g.covering(t.Head), g.covering(t.Tail)))
		if least <= mostTwins*(1+len(s.restating[t.Relation])) && least <= g.countOwn(g.positions(t, nil)) {
			n++
		}
	}
	return n
}

func checkCover(d *stratifiedSampler, found, want int) error {
	if d.short {
		return atKey("split.cover", "only %d of the %d pairs to hold out can leave the graph without taking "+
			"a node's last edge: hold out fewer, or set split.cover: false", found, want)
	}
	return nil
}
