package metrics

import "github.com/linklab/linklab/plugins/sdk"

// Overall measures rows as a whole. It gives the metrics of [Names].
func Overall(s Scored, d Decision) Values {
	values := classification.overall(d.judge(descending(s, Matched{})))
	delete(values, MatchedAUROC)
	return values
}

// Classify measures test rows as a whole and by part. All is the dataset's graph.
func Classify(all *sdk.Graph, test Scored, matched Matched, d Decision) Evaluation {
	return classification.evaluate(all, d.judge(descending(test, matched)))
}

// fewestLabels is how many rows of each class it takes to measure a pair of types or a range of degrees.
const fewestLabels = 5

var classification = task[row]{
	pooled:     measureClasses,
	macros:     []string{AUROC, AUPRC, F1, Accuracy},
	isPositive: func(r row) bool { return r.class == positive },
	tooFew:     func(rows []row) bool { return smallerClass(rows) < fewestLabels },
	addSizes:   addClassSizes,
}

// is has, for each class, 1 at that class's position and 0 at the others.
var is = [classes][classes]float64{{negative: 1}, {positive: 1}, {matchedNegative: 1}}

// measureClasses takes rows by falling score. Tied scores count as one step of the curves.
// A bootstrap spends its time here, so the loop does not branch on a row's class or weight.
func measureClasses(rows []row) Values {
	// Matches are the positives as they stand against the matched negatives.
	type totals struct{ positives, negatives, matched, matches float64 }
	var seen, above totals
	var wins, matchedWins, precisions float64
	for i := range rows {
		r := &rows[i]
		weight, class := float64(r.weight), &is[r.class]
		seen.positives += weight * class[positive]
		seen.negatives += weight * class[negative]
		seen.matched += weight * class[matchedNegative]
		seen.matches += weight * float64(r.matches)
		if i+1 < len(rows) && rows[i+1].score == r.score {
			continue
		}
		wins += (seen.negatives - above.negatives) * (seen.positives + above.positives) / 2
		matchedWins += (seen.matched - above.matched) * (seen.matches + above.matches) / 2
		if called := seen.positives + seen.negatives; called > 0 {
			precisions += (seen.positives - above.positives) * seen.positives / called
		}
		above = seen
	}
	values := confusionOf(rows).values()
	values[AUROC] = Number(wins / (seen.positives * seen.negatives))
	values[MatchedAUROC] = Number(matchedWins / (seen.matches * seen.matched))
	values[AUPRC] = Number(precisions / seen.positives)
	if seen.negatives == 0 {
		values[AUPRC] = Undefined()
	}
	return values
}

// The verdicts on a row.
const (
	undecided = iota
	rejected
	accepted
	verdicts
)

// confusion holds the weight of the rows by verdict and class.
type confusion [verdicts][classes]float64

func confusionOf(rows []row) *confusion {
	var c confusion
	for i := range rows {
		c[rows[i].verdict][rows[i].class] += float64(rows[i].weight)
	}
	return &c
}

// values are undefined where they divide 0 by 0, as all do if no row has a verdict.
func (c *confusion) values() Values {
	hits, alarms, misses := c[accepted][positive], c[accepted][negative], c[rejected][positive]
	return Values{
		Precision: Number(hits / (hits + alarms)),
		Recall:    Number(hits / (hits + misses)),
		F1:        Number(c.f1()),
		Accuracy:  Number(c.accuracy()),
	}
}

func (c *confusion) f1() float64 {
	return 2 * c[accepted][positive] / (2*c[accepted][positive] + c.errors())
}

func (c *confusion) accuracy() float64 {
	right := c[accepted][positive] + c[rejected][negative]
	return right / (right + c.errors())
}

func (c *confusion) errors() float64 { return c[accepted][negative] + c[rejected][positive] }
