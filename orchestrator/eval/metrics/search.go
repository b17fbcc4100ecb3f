package metrics

import (
	"math"
	"slices"
)

// leastInBin is how many rows of each class a bin of scores needs for its odds to be worth a knot.
const leastInBin = 20

// DecideForSearch is [Decide] for probabilities that are to hold among the very highest scores. One sigmoid follows the
// bulk of the rows, and overstates those many times. So, where the rows allow it, the calibration goes through the
// odds of bins of scores instead (isotonic regression). It always has a ratio.
func DecideForSearch(metric string, unseen Scored, logits bool) Decision {
	d, rows := Decide(metric, 0, unseen, logits), descending(unseen, Matched{})
	d.Rule = d.binned(rows)
	for relation, own := range byRelation(rows) {
		if rule, found := d.Relations[relation]; found {
			d.Relations[relation] = rule.binned(own)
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

func (r Rule) binned(rows []row) Rule {
	const leastBins = 3
	if r.Calibration == nil {
		return r
	}
	positives, negatives := countClasses(rows)
	c := *r.Calibration
	c.Ratio = negatives / positives
	if bins := binsOf(rows); len(bins) >= leastBins {
		c = Calibration{Ratio: c.Ratio, Slope: 1}
		for _, b := range slices.Backward(bins) {
			c.Scores, c.Quantiles = append(c.Scores, float32(b.centre())), append(c.Quantiles, float32(b.logOdds()))
		}
	}
	return Rule{r.Cut, &c}
}

// binsOf cuts rows, by falling score, into bins whose odds fall too.
func binsOf(rows []row) (bins []bin) {
	add := func(b bin) {
		for len(bins) > 0 {
			last := bins[len(bins)-1]
			full := min(b.weight[positive], b.weight[negative]) >= leastInBin
			if full && b.logOdds() < last.logOdds() && float32(b.centre()) < float32(last.centre()) {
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
		if min(open.weight[positive], open.weight[negative]) >= leastInBin {
			add(open)
			open = bin{}
		}
	}
	if open != (bin{}) {
		add(open)
	}
	return bins
}

// AtPrior is [Decision.AtRatio] for negatives that were drawn from pairs of which one in 1 + ratio is an unknown
// positive. Odds against such negatives give the chance of a positive, and not its odds, which matters where it is high.
func (d Decision) AtPrior(relation int32, ratio float64) Decision {
	const highest = 0.999
	c := d.RuleOf(relation).Calibration
	if c == nil || c.Slope != 1 || c.Intercept != 0 || c.Scores == nil {
		return d.AtRatio(relation, ratio)
	}
	moved := Calibration{Ratio: ratio, Slope: 1, Scores: c.Scores}
	for _, logOdds := range c.Quantiles {
		p := math.Exp(float64(logOdds)) * c.Ratio / (1 + ratio)
		p = min(p/math.Pow(1+math.Pow(p, 4), 0.25), highest) // chance alone can take it past 1
		moved.Quantiles = append(moved.Quantiles, float32(math.Log(p/(1-p))))
	}
	return d.with(relation, &moved)
}
