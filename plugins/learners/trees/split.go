package trees

// stat packs two sums over rows, so that one addition serves both: in its high half that of a
// target, in its low half that of a weight. Rows that count have a positive weight.
type stat int64

func statOf(target, weight int32) stat { return stat(target)<<32 + stat(weight) }

func (s stat) target() int32 { return int32(s >> 32) }
func (s stat) weight() int32 { return int32(s) }

// criterion scores splits. A leaf's value is target/(weight + l2), and its score target times that.
type criterion struct {
	l2        float64
	minWeight int32
	// minRows, if set, raises minWeight to that of so many of a node's rows, on average.
	minRows int
	// untilPure splits even without gain, until all targets are 0 or equal to their weights.
	untilPure bool
	// unit and gainUnit turn values and gains of stats into those of the model.
	unit, gainUnit float64
}

func (c *criterion) value(s stat) float64 {
	return c.unit * (float64(s.target()) / (float64(s.weight()) + c.l2))
}

func (c *criterion) score(s stat) float64 {
	return float64(s.target()) * float64(s.target()) / (float64(s.weight()) + c.l2)
}

// split sends the bins up to low to the left. The next bin that holds any of the node's rows is high.
type split struct {
	found     bool
	low, high uint8
	column    int32
	left      stat
	score     float64 // of both sides
}

// splitSearch keeps the best of a node's splits.
type splitSearch struct {
	split
	total     stat
	minWeight int32
	l2        float64
}

// startSearch starts the split search of a node, unless it has to be a leaf.
func (c *criterion) startSearch(total stat, rows int) (splitSearch, bool) {
	minWeight := max(int64(c.minWeight), int64(min(c.minRows, rows))*int64(total.weight())/int64(rows))
	k := splitSearch{total: total, minWeight: int32(minWeight), l2: c.l2}
	possible := rows/2 >= max(c.minRows, 1) && int64(total.weight()) >= 2*minWeight
	if c.untilPure {
		k.score = -1
		return k, possible && total.target() != 0 && total.target() != total.weight()
	}
	k.score = c.score(total) * (1 + 1e-9)
	return k, possible
}

// tryCuts tries each cut of a column's histogram. It returns the position of the last bin to the left
// if one is the best so far, or else −1, and whether any leaves enough weight on both sides.
func (k *splitSearch) tryCuts(histogram []stat) (best int, possible bool) {
	total, limit, l2, bestScore := k.total, k.total.weight()-k.minWeight, k.l2, k.score
	best = -1
	var left stat
	bin := 0
	for ; bin < len(histogram) && (left+histogram[bin]).weight() < k.minWeight; bin++ {
		left += histogram[bin]
	}
	first := bin
	for ; bin < len(histogram); bin++ {
		left += histogram[bin]
		if left.weight() > limit {
			break
		}
		right := total - left
		leftTarget, leftWeight := float64(left.target()), float64(left.weight())+l2
		rightTarget, rightWeight := float64(right.target()), float64(right.weight())+l2
		// Cross-multiplied, as few cuts are worth a division.
		above, below := leftTarget*leftTarget*rightWeight+rightTarget*rightTarget*leftWeight, leftWeight*rightWeight
		if above > bestScore*below && histogram[bin] != 0 {
			best = bin
			bestScore = above / below
			k.left = left
		}
	}
	k.score = bestScore
	return best, bin > first
}

// setSplit names the split that tryCuts has just found.
func (k *splitSearch) setSplit(column int32, low, high int) {
	k.found, k.column, k.low, k.high = true, column, uint8(low), uint8(high)
}

// tryColumnCuts is tryCuts for a histogram with all of a column's bins. Rows that it lacks are zeros.
func (k *splitSearch) tryColumnCuts(j int32, c *column, histogram []stat) (possible bool) {
	if c.rows != nil {
		missing := k.total
		for _, s := range histogram {
			missing -= s
		}
		histogram[c.zero] += missing
	}
	low, possible := k.tryCuts(histogram)
	if low >= 0 {
		high := low + 1
		for histogram[high] == 0 {
			high++
		}
		k.setSplit(j, low, high)
	}
	return possible
}
