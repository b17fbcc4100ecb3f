package metrics

import (
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
)

// clusters say which test rows vary together. A random split draws each row on its own, and a cold
// one all rows of a node. In any other split, rows may go together if they share a node at either end.
type clusters struct {
	// ends has each row's node at each end that counts, and weights each row's weight in that node's sum.
	ends    [][]int32
	weights [][]float32
	// pairs numbers the rows' pairs of nodes, where both ends count. A self-loop has -1.
	pairs        []int32
	nodes, count int
	class        []uint8
	sizes        [classes]float64
	// held is the number of held-out nodes with positives, in a cold split.
	held int
	// usualShare is the share of the positives that a positive's node has, on average.
	usualShare float64
	// freedom is what the number of the positives' nodes, and their unequal sizes, allow.
	freedom float64
}

// leastFreedom keeps the interval usable where one row or node holds nearly all of the variance.
const leastFreedom = 2

func newClusters(heads, tails []int32, class []uint8, unit protocol.Unit) *clusters {
	c := &clusters{class: class}
	for _, k := range class {
		c.sizes[k]++
	}
	switch {
	case unit == protocol.PairUnit || len(class) == 0:
		return c
	case unit == protocol.HeadUnit:
		c.ends = [][]int32{heads}
	case unit == protocol.TailUnit:
		c.ends = [][]int32{tails}
	default:
		c.ends = [][]int32{heads, tails}
		c.numberPairs(heads, tails)
	}
	c.nodes = int(max(slices.Max(heads), slices.Max(tails))) + 1
	c.weigh()
	return c
}

// grouped has one node stand for each group, and says whether that merged any. A group that is in every positive row is
// a condition of the test, so its nodes stay apart.
func (c *clusters) grouped(groupOf map[int32]int32) (_ *clusters, merged bool) {
	if len(c.ends) == 0 {
		return c, false
	}
	heads, tails, unit := slices.Clone(c.ends[0]), slices.Clone(c.ends[len(c.ends)-1]), protocol.HeadUnit
	if len(c.ends) == 2 {
		unit = protocol.NodeUnit
	}
	standIn := func(node int32) int32 {
		if group, found := groupOf[node]; found {
			return group
		}
		return node
	}
	positives := map[int32]float64{}
	for i, class := range c.class {
		for _, group := range slices.Compact([]int32{standIn(heads[i]), standIn(tails[i])}) {
			positives[group] += indicator(class == positive)
		}
	}
	for _, nodes := range [][]int32{heads, tails} {
		for i, node := range nodes {
			if group := standIn(node); group != node && positives[group] < c.sizes[positive] {
				nodes[i], merged = group, merged || c.class[i] == positive
			}
		}
	}
	return newClusters(heads, tails, c.class, unit), merged
}

func (c *clusters) numberPairs(heads, tails []int32) {
	numbers := make(map[[2]int32]int32, len(heads))
	c.pairs = make([]int32, len(heads))
	for i, head := range heads {
		key := [2]int32{min(head, tails[i]), max(head, tails[i])}
		number, ok := numbers[key]
		switch {
		case head == tails[i]:
			number = -1
		case !ok:
			number = int32(len(numbers))
			numbers[key] = number
		}
		c.pairs[i] = number
	}
	c.count = len(numbers)
}

// counts reports whether an end of a row enters its node's sum. A self-loop enters once.
func (c *clusters) counts(end, row int) bool { return end == 0 || c.pairs[row] >= 0 }

// weigh makes up for the pull of a node's own rows on the mean that they are measured from.
func (c *clusters) weigh() {
	rows := make([][classes]float64, c.nodes)
	for end, nodes := range c.ends {
		for i, node := range nodes {
			if c.counts(end, i) {
				rows[node][c.class[i]]++
			}
		}
	}
	for end, nodes := range c.ends {
		weights := make([]float32, len(nodes))
		for i, node := range nodes {
			if share := rows[node][c.class[i]] / c.sizes[c.class[i]]; share < 1 && c.counts(end, i) {
				weights[i] = float32(1 / math.Sqrt(1-share))
			}
		}
		c.weights = append(c.weights, weights)
	}
	// A node in every row is a condition of the test, and no draw.
	for _, own := range rows {
		if share := own[positive] / c.sizes[positive]; share < 1 {
			c.usualShare += share * share
		}
		if own[positive] > 0 && c.pairs == nil {
			c.held++
		}
	}
	if c.usualShare > 0 {
		c.freedom = max(1/c.usualShare-1, leastFreedom)
	}
}

// unseenNode is the variance that one more node would add if all its triples ranked alike. Much of a
// mean of reciprocal ranks comes from rare nodes, which a few cold ones often lack; with many, this
// term vanishes. A classification has no such skew, and holds its level without it.
func (c *clusters) unseenNode(influence []float32) float64 {
	if c.sizes[negative] > 0 {
		return 0
	}
	var squares float64
	for _, x := range influence {
		squares += float64(x) * float64(x)
	}
	return squares * c.sizes[positive] * c.usualShare * c.usualShare
}

// variance is that of the sum of the first rows' influences, with its degrees of freedom. It is the
// cluster-robust estimate: the sum of the squares of the nodes' sums. Where both ends count, each
// pair of nodes has entered twice, and is taken out once.
func (c *clusters) variance(influence []float32) (variance, freedom float64) {
	if len(c.ends) == 0 {
		return c.ofRows(influence)
	}
	terms := make([]float64, c.nodes)
	for end, nodes := range c.ends {
		for i, x := range influence {
			terms[nodes[i]] += float64(x) * float64(c.weights[end][i])
		}
	}
	for node, sum := range terms {
		terms[node] = sum * sum
	}
	if c.pairs == nil {
		variance, freedom = sumOfSquares(append(terms, c.unseenNode(influence)))
		return variance, min(freedom, c.freedom)
	}
	c.takeOutPairs(terms, influence)
	variance, freedom = sumOfSquares(terms)
	// The difference is noisy, and shared nodes do not make a test surer.
	if independent, ofRows := c.ofRows(influence); variance < independent {
		variance, freedom = independent, ofRows
	}
	return variance, min(freedom, c.freedom)
}

func (c *clusters) takeOutPairs(terms []float64, influence []float32) {
	sums := make([]float64, c.count)
	for i, x := range influence {
		if c.pairs[i] >= 0 {
			sums[c.pairs[i]] += float64(x)
		}
	}
	for i, x := range influence {
		if c.pairs[i] >= 0 {
			half := float64(x) * sums[c.pairs[i]] / 2
			terms[c.ends[0][i]] -= half
			terms[c.ends[1][i]] -= half
		}
	}
}

// ofRows is the variance of independent rows.
func (c *clusters) ofRows(influence []float32) (variance, freedom float64) {
	terms := make([]float64, len(influence))
	for i, x := range influence {
		size := c.sizes[c.class[i]]
		terms[i] = float64(x) * float64(x) * size / max(size-1, 1)
	}
	return sumOfSquares(terms)
}

// sumOfSquares adds the terms of a variance. The degrees of freedom are their number if they are
// squares of like normal draws, and fewer if a few of them make most of the sum.
func sumOfSquares(terms []float64) (sum, freedom float64) {
	var squares float64
	for _, term := range terms {
		sum, squares = sum+term, squares+term*term
	}
	if sum < noVariance {
		return 0, math.Inf(1)
	}
	return sum, max(3*sum*sum/squares-2, leastFreedom)
}
