package metrics

import (
	"math"
	"slices"
)

// Calibration maps scores to probabilities: sigmoid(Slope·x + Intercept), as Platt (1999) does.
// For a logit, x is the score. For any other score it is the log-odds of its quantile among the
// validation scores, so that neither scale nor heavy tails matter.
type Calibration struct {
	// Ratio is the number of negatives for each positive at which the probabilities hold: that of
	// the validation rows. It is 0 for a model's own probabilities, which hold at its training ratio.
	Ratio     float64 `json:"ratio"`
	Slope     float64 `json:"slope"`
	Intercept float64 `json:"intercept"`
	// Scores and Quantiles are the ascending knots of the map from a score to x.
	Scores    []float32 `json:"scores,omitempty"`
	Quantiles []float32 `json:"quantiles,omitempty"`
}

const (
	// knotSpacing is the least distance between two knots, in log-odds.
	knotSpacing = 0.5
	// leastSlope keeps the order of scores that do no better than chance on the validation rows.
	leastSlope = 1e-3
	// widestLogit keeps a few saturated logits from deciding the fit.
	widestLogit = 50
)

// calibrate takes rows of both classes, by falling score.
func calibrate(rows []row, logits bool) *Calibration {
	positives, negatives := countClasses(rows)
	c := &Calibration{Ratio: negatives / positives}
	if !logits {
		c.placeKnots(rows)
	}
	// Platt's targets stop short of 0 and 1, so that separable classes give a finite slope.
	high, low := (positives+1)/(positives+2), 1/(negatives+2)
	points := make([]point, 0, len(rows))
	for l := range levels(rows) {
		points = append(points, point{
			x:      c.position(l.score),
			weight: l.weight[positive] + l.weight[negative],
			hits:   high*l.weight[positive] + low*l.weight[negative],
		})
	}
	c.Slope, c.Intercept = fitSigmoid(mergePoints(points))
	return c
}

func (c *Calibration) placeKnots(rows []row) {
	positives, negatives := countClasses(rows)
	total, above := positives+negatives, 0.0
	// Odds spare a logarithm for each score that is not a knot.
	nextOdds := math.Inf(1)
	for l := range levels(rows) {
		weight := l.weight[positive] + l.weight[negative]
		middle := above + weight/2
		above += weight
		if odds := (total - middle) / middle; odds <= nextOdds || above == total {
			c.Scores = append(c.Scores, float32(l.score))
			c.Quantiles = append(c.Quantiles, float32(math.Log(odds)))
			nextOdds = odds * math.Exp(-knotSpacing)
		}
	}
	slices.Reverse(c.Scores)
	slices.Reverse(c.Quantiles)
}

// position is x. It is linear between the knots, or the widest logits, and logarithmic beyond them.
func (c *Calibration) position(score float64) float64 {
	last := len(c.Scores) - 1
	if last < 0 {
		size := math.Abs(score)
		return math.Copysign(min(size, widestLogit)+math.Log1p(max(size-widestLogit, 0)), score)
	}
	lowest, highest := float64(c.Scores[0]), float64(c.Scores[last])
	span := highest - lowest
	if span == 0 {
		span = 1
	}
	switch {
	case score <= lowest:
		return float64(c.Quantiles[0]) - math.Log1p((lowest-score)/span)
	case score >= highest:
		return float64(c.Quantiles[last]) + math.Log1p((score-highest)/span)
	}
	i, _ := slices.BinarySearch(c.Scores, float32(score))
	share := (score - float64(c.Scores[i-1])) / (float64(c.Scores[i]) - float64(c.Scores[i-1]))
	return float64(c.Quantiles[i-1]) + share*(float64(c.Quantiles[i])-float64(c.Quantiles[i-1]))
}

func (c *Calibration) logit(score float64) float64 { return c.Slope*c.position(score) + c.Intercept }

// scoreAt is the least score that reaches a probability, found by bisection over all float32s.
func (c *Calibration) scoreAt(probability float64) float64 {
	wanted := math.Log(probability / (1 - probability))
	low, high := ordinal(-math.MaxFloat32), ordinal(math.MaxFloat32)
	if c.logit(math.MaxFloat32) < wanted {
		return math.MaxFloat64
	}
	for low < high {
		if middle := low + (high-low)/2; c.logit(float64(fromOrdinal(middle))) < wanted {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return float64(fromOrdinal(low))
}

func sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }
