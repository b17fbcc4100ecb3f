package protocol

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// usualBlocks is the default number of parts of a cold-both split: three sets of heads by three of tails.
const usualBlocks = 9

// fillBothSides gives a level heads that have about want positives, and tails that have as many. It goes on, up to
// twice as far, while no positive joins two of them. It lists the positives that thereby leave the graph.
func (c *coldSplit) fillBothSides(l level, want int) (pairs []graph.Triple) {
	var have [2]int
	var full [2]bool
	hasRow := false
	var rest []nodeGroup
	for _, group := range c.rest {
		weight, fits := c.weightOf(group), want > 0 && (!full[0] || !full[1])
		for side := range weight {
			if weight[side] > 0 && overshoots(have[side], weight[side], want) && (hasRow || have[side] >= 2*want) {
				full[side] = true
			}
			fits = fits && (weight[side] == 0 || !full[side] || !full[1-side] && weight[1-side] > 0)
		}
		if !fits {
			rest = append(rest, group)
			continue
		}
		have = [2]int{have[0] + weight[0], have[1] + weight[1]}
		pairs = append(pairs, c.take(group, l)...)
		for _, node := range group {
			hasRow = hasRow || slices.ContainsFunc(c.pairsOf[node], func(t graph.Triple) bool {
				return c.levels[t.Head] == c.levels[t.Tail]
			})
		}
	}
	c.rest = rest
	return pairs
}

// partsOfBothSides divides the heads into some sets, and the tails into as many. A part's rows are the pairs of one
// set of heads and one of tails, and its graph lacks all positives of both. Parts go along the diagonals of that table,
// so the first ones share no node.
func (b *foldBuilder) partsOfBothSides(count, want int) []*foldBuilder {
	blocks := float64(count) * float64(len(b.train.positives)) / float64(want)
	sets := max(2, int(math.Ceil(math.Sqrt(float64(count)))), nearest(math.Sqrt(blocks)))
	setOf := b.cold.deal(sets, b.stream("rows"))
	isHead, isTail := make([]bool, b.NumNodes()), make([]bool, b.NumNodes())
	for _, relation := range b.targets {
		heads, tails := b.Fitting(relation).Ends()
		for _, head := range heads {
			isHead[head] = true
		}
		for _, tail := range tails {
			isTail[tail] = true
		}
	}
	parts := make([]*foldBuilder, count)
	for k := range parts {
		heads, tails := k%sets, (k%sets+k/sets)%sets
		isCold := make([]bool, b.NumNodes())
		inBlock := func(node int32) bool {
			return isHead[node] && setOf[node] == heads || isTail[node] && setOf[node] == tails
		}
		for _, group := range b.cold.rest {
			cold := slices.ContainsFunc(group, inBlock)
			for _, node := range group {
				isCold[node] = cold
			}
		}
		parts[k] = b.newColdPart(k, func(node int) bool { return isCold[node] }, func(t graph.Triple) bool {
			t = b.Oriented(t)
			return setOf[t.Head] == heads && setOf[t.Tail] == tails
		})
	}
	return parts
}
