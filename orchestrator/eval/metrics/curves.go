package metrics

import "math"

// CurveSteps is the number of equal steps from 0 to 1 at which curves are read.
const CurveSteps = 100

// Curves reads the ROC curve at each step of the false positive rate, and the precision at each
// step of recall, so that the curves of repeats can be averaged. Both are nil if a class is missing.
func Curves(s Scored) (roc, precision []float64) {
	rows := descending(s, Matched{})
	positives, negatives := countClasses(rows)
	if positives == 0 || negatives == 0 {
		return nil, nil
	}
	var hits, alarms float64
	for l := range levels(rows) {
		nextHits, nextAlarms := hits+l.weight[positive], alarms+l.weight[negative]
		for at := float64(len(roc)); at*negatives < nextAlarms*CurveSteps; at++ {
			share := math.Max(0, at*negatives/CurveSteps-alarms) / l.weight[negative]
			roc = append(roc, (hits+share*l.weight[positive])/positives)
		}
		for at := float64(len(precision)); nextHits > 0 && at*positives <= nextHits*CurveSteps; at++ {
			precision = append(precision, nextHits/(nextHits+nextAlarms))
		}
		hits, alarms = nextHits, nextAlarms
	}
	return append(roc, 1), precision
}
