package metrics

import (
	"math"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Overall measures rows as a whole. It gives the metrics of [Names] but matched_auroc.
func Overall(s Scored, d Decision) Values {
	values := classification.overall(d.judge(descending(s, Matched{})))
	delete(values, MatchedAUROC)
	return values
}

// Matching is the matched_auroc of some rows.
func Matching(s Scored, matched Matched) Number {
	return Number(aurocAgainst(matchedNegative)(descending(s, matched), nil))
}

// Classify measures test rows as a whole and by part. All is the dataset's graph.
func Classify(all *graph.Graph, test Scored, matched Matched, d Decision) Evaluation {
	return classification.evaluate(all, d.judge(descending(test, matched)))
}

// fewestLabels is how many rows of each class it takes to measure a pair of types or a range of degrees.
const fewestLabels = 5

var classification = scoring[row]{
	measures:   classMetrics,
	isPositive: func(r row) bool { return r.class == positive },
	tooFew:     func(rows []row) bool { return smallerClass(rows) < fewestLabels },
	addSizes:   addClassSizes,
}

// aurocAgainst is the chance that a positive outscores a row of a class. Rows come by falling score.
func aurocAgainst(class uint8) formula[row] {
	weight := func(l level) float64 {
		if class == matchedNegative {
			return l.matches
		}
		return l.weight[positive]
	}
	return func(rows []row, influence []float64) float64 {
		var positives, negatives, wins float64
		for l := range levels(rows) {
			wins += l.weight[class] * (2*positives + weight(l)) / 2
			positives, negatives = positives+weight(l), negatives+l.weight[class]
		}
		auroc := wins / (positives * negatives)
		if influence == nil {
			return auroc
		}
		// A row's placement is the share of the other class that it is in the right order with (DeLong et al. 1988).
		var positivesAbove, negativesAbove float64
		for l := range levels(rows) {
			for i := l.from; i < l.to; i++ {
				switch r := &rows[i]; r.class {
				case positive:
					influence[i] = (1 - (negativesAbove+l.weight[class]/2)/negatives - auroc) / positives
					if class == matchedNegative {
						influence[i] *= float64(r.matches)
					}
				case class:
					influence[i] = ((positivesAbove+weight(l)/2)/positives - auroc) / negatives
				}
			}
			positivesAbove, negativesAbove = positivesAbove+weight(l), negativesAbove+l.weight[class]
		}
		return auroc
	}
}

// averagePrecision takes rows by falling score. Tied scores count as one step of the curve.
func averagePrecision(rows []row, influence []float64) float64 {
	// A row moves the precision of every positive at or below it. Pulls add up by how much, for each class.
	type sums struct {
		hits, alarms, precisions float64
		pulls                    [classes]float64
	}
	add := func(s *sums, l level) {
		s.hits, s.alarms = s.hits+l.weight[positive], s.alarms+l.weight[negative]
		if called := s.hits + s.alarms; l.weight[positive] > 0 {
			s.precisions += l.weight[positive] * s.hits / called
			pull := l.weight[positive] / (called * max(called-1, 1))
			s.pulls[positive], s.pulls[negative] = s.pulls[positive]+pull*s.alarms, s.pulls[negative]-pull*s.hits
		}
	}
	var total, seen sums
	for l := range levels(rows) {
		add(&total, l)
	}
	if total.alarms == 0 {
		return math.NaN()
	}
	average := total.precisions / total.hits
	if influence == nil {
		return average
	}
	for l := range levels(rows) {
		above := seen.pulls
		add(&seen, l)
		for i := l.from; i < l.to; i++ {
			class := rows[i].class
			influence[i] = (total.pulls[class] - above[class]) / total.hits
			if class == positive {
				influence[i] += (seen.hits/(seen.hits+seen.alarms) - average) / total.hits
			}
		}
	}
	return average
}

// The verdicts on a row.
const (
	undecided = iota
	rejected
	accepted
	verdicts
)

// confusion counts the rows by verdict and class. Its figures are undefined where they divide
// 0 by 0, as all do if no row has a verdict.
type confusion [verdicts][classes]float64

// atThreshold makes a formula of a figure of the verdicts.
func atThreshold(figure func(*confusion) float64) formula[row] {
	return func(rows []row, influence []float64) float64 {
		var c confusion
		for i := range rows {
			c[rows[i].verdict][rows[i].class] += float64(rows[i].count)
		}
		value := figure(&c)
		for i := range influence {
			without := c
			without[rows[i].verdict][rows[i].class]--
			if fall := value - figure(&without); !math.IsNaN(fall) {
				influence[i] = fall
			}
		}
		return value
	}
}

func (c *confusion) precision() float64 {
	return c[accepted][positive] / (c[accepted][positive] + c[accepted][negative])
}

func (c *confusion) recall() float64 {
	return c[accepted][positive] / (c[accepted][positive] + c[rejected][positive])
}

func (c *confusion) f1() float64 {
	return 2 * c[accepted][positive] / (2*c[accepted][positive] + c.errors())
}

func (c *confusion) accuracy() float64 {
	right := c[accepted][positive] + c[rejected][negative]
	return right / (right + c.errors())
}

func (c *confusion) errors() float64 { return c[accepted][negative] + c[rejected][positive] }
