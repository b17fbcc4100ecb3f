package metrics

import (
	"math"
	"slices"
)

// DecideForSearch is [Decide] for probabilities that are to hold among the very highest scores. One sigmoid follows the
// bulk of the rows, and overstates those many times. So the calibration goes through the
// odds of bins of scores instead (isotonic regression). It always has a ratio.
func DecideForSearch(metric string, unseen Scored, logits bool) Decision {
	return decideByBins(metric, unseen, logits, func([]row, []bin) float64 { return math.Inf(1) })
}

// oddsBound gives the highest log-odds that some rows and their bins allow.
type oddsBound func([]row, []bin) float64

func decideByBins(metric string, unseen Scored, logits bool, bound oddsBound) Decision {
	d, rows := Decide(metric, 0, unseen, logits), descending(unseen, Matched{})
	d.Rule = d.binned(rows, bound)
	for relation, own := range byRelation(rows) {
		if rule, found := d.Relations[relation]; found {
			d.Relations[relation] = rule.binned(own, bound)
		}
	}
	return d
}

// bin is a run of scores: for each class, its rows and the sum of their scores.
type bin struct {
	weight [2]float64
	sums   [2]float64
}

func (b bin) join(other bin) bin {
	for class := range b.weight {
		b.weight[class] += other.weight[class]
		b.sums[class] += other.sums[class]
	}
	return b
}

func (b bin) logOdds() float64 { return math.Log(b.weight[positive] / b.weight[negative]) }

// centre lies between the mean scores of the classes, where odds that grow exponentially equal the bin's.
func (b bin) centre() float64 {
	return (b.sums[positive]/b.weight[positive] + b.sums[negative]/b.weight[negative]) / 2
}

func (r Rule) binned(rows []row, bound oddsBound) Rule {
	if r.Calibration == nil {
		return r
	}
	positives, negatives := countClasses(rows)
	c := Calibration{Ratio: negatives / max(positives, 1), Slope: 1}
	// A bin needs about 20 rows of each class for steady odds. Few rows make do with less.
	var least [2]float64
	least[positive], least[negative] = min(max(positives/30, 1), 20), min(max(negatives/100, 1), 20)
	bins := binsOf(rows, least)
	highest := bound(rows, bins)
	for _, b := range slices.Backward(bins) {
		c.Scores = append(c.Scores, float32(b.centre()))
		c.Quantiles = append(c.Quantiles, float32(min(b.logOdds(), highest)))
	}
	// The rows do not show that scores above the highest bin's are any likelier.
	if last := len(c.Scores) - 1; c.Scores[last] < math.MaxFloat32 {
		c.Scores = append(c.Scores, math.MaxFloat32)
		c.Quantiles = append(c.Quantiles, c.Quantiles[last])
	}
	return Rule{r.Cut, &c}
}

// binsOf cuts rows, by falling score, into bins whose odds fall too.
func binsOf(rows []row, least [2]float64) (bins []bin) {
	add := func(b bin) {
		for len(bins) > 0 {
			last := bins[len(bins)-1]
			if b.logOdds() < last.logOdds() && float32(b.centre()) < float32(last.centre()) {
				break
			}
			b, bins = last.join(b), bins[:len(bins)-1]
		}
		bins = append(bins, b)
	}
	var open bin
	for l := range levels(rows) {
		for class := range open.weight {
			open.weight[class] += l.weight[class]
			open.sums[class] += l.weight[class] * l.score
		}
		if open.weight[positive] >= least[positive] && open.weight[negative] >= least[negative] {
			add(open)
			open = bin{}
		}
	}
	if open == (bin{}) {
		return bins
	}
	for class, weight := range open.weight {
		if weight == 0 { // half a row keeps the odds finite
			open.weight[class], open.sums[class] = 0.5, 0.5*open.sums[1-class]/open.weight[1-class]
		}
	}
	add(open)
	return bins
}

// AtPrior is [Decision.AtRatio] for a result of [DecideForSearch], whose negatives were drawn from pairs of which one
// in 1 + ratio is an unknown positive. Odds against such negatives give the chance of a positive, and not its odds,
// which matters where it is high.
func (d Decision) AtPrior(relation int32, ratio float64) Decision {
	const highest = 0.999
	c := d.RuleOf(relation).Calibration
	if c == nil {
		return d
	}
	moved := Calibration{Ratio: ratio, Slope: 1, Scores: c.Scores}
	for _, logOdds := range c.Quantiles {
		p := math.Exp(float64(logOdds)) * c.Ratio / (1 + ratio)
		p = min(p/math.Pow(1+math.Pow(p, 4), 0.25), highest) // chance alone can take it past 1
		moved.Quantiles = append(moved.Quantiles, float32(math.Log(p/(1-p))))
	}
	return d.with(relation, &moved)
}
