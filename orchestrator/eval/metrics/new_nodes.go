package metrics

import (
	"maps"
	"math"
	"slices"
)

const (
	// caution is the standard errors by which the best rows' log-odds are lowered. On synthetic data of known truth,
	// that is what the highest of many noisy bins overstates.
	caution = 0.5
	// leastNodes can show how much nodes differ.
	leastNodes = 5
)

// DecideForNewNodes is [DecideForSearch] for rows whose heads, tails or both were held out as nodes. A node's rows are
// right or wrong together, so the highest bins rest on few cases, and their odds are bounded by what those can show.
func DecideForNewNodes(metric string, unseen Scored, logits, heads, tails bool) Decision {
	return decideByBins(metric, unseen, logits, func(rows []row, bins []bin) float64 {
		return highestLogOdds(rows, bins, [2]bool{heads, tails})
	})
}

// nodeCounts has each node's rows by class.
type nodeCounts map[int32][2]float64

// variance is that of the log-odds of all the rows, with nodes as the units.
func (counts nodeCounts) variance(all bin) (sum float64) {
	for _, node := range slices.Sorted(maps.Keys(counts)) {
		influence := counts[node][positive]/all.weight[positive] - counts[node][negative]/all.weight[negative]
		sum += influence * influence
	}
	return sum
}

// highestLogOdds is the best cautious estimate that the first bins give, however many of them are taken together.
func highestLogOdds(rows []row, bins []bin, newEnds [2]bool) float64 {
	counts := [2]nodeCounts{{}, {}}
	highest := math.Inf(-1)
	var first bin
	for i, b := range bins {
		first = first.join(b)
		size := min(int(b.weight[positive]+b.weight[negative]), len(rows))
		for _, r := range rows[:size] {
			for side, node := range [2]int32{r.Head, r.Tail} {
				own := counts[side][node]
				own[r.class]++
				counts[side][node] = own
			}
		}
		rows = rows[size:]
		variance, enough := 0.0, true
		for side, isNew := range newEnds {
			if isNew {
				variance += counts[side].variance(first)
				enough = enough && len(counts[side]) >= leastNodes
			}
		}
		if enough || i == len(bins)-1 {
			highest = max(highest, first.logOdds()-caution*math.Sqrt(variance))
		}
	}
	return highest
}

// Thinned is a result of [DecideForNewNodes] for nodes of which only some share have links like the rows' nodes. The
// others score as high as those, so it is the probabilities that shrink by the share, and not their odds. They then
// hold at the given ratio.
func (d Decision) Thinned(relation int32, share, ratio float64) Decision {
	c := d.RuleOf(relation).Calibration
	if c == nil || share >= 1 {
		return d
	}
	thinned := Calibration{Ratio: ratio, Slope: 1, Scores: c.Scores}
	for _, x := range c.Quantiles {
		p := share / (1 + math.Exp(-c.Slope*float64(x)-c.Intercept))
		thinned.Quantiles = append(thinned.Quantiles, float32(math.Log(p/(1-p))))
	}
	return d.with(relation, &thinned)
}
