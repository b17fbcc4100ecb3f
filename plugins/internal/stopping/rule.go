// Package stopping has the loop that trains a model, and the rule by which it stops early or goes back to a snapshot.
// Both happen only on clear evidence, so that neither does clearly worse than training to the end.
package stopping

import (
	"math"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
)

const (
	// MinRows is the number of validation rows of a class below which even a standard error is mostly noise.
	MinRows = 20
	// clearErrors is how many standard errors make a lead clear. The best of many checks owes about one to luck.
	clearErrors = 2
	// peakErrors is the same for a stop, which has many chances to be wrong and cannot be taken back.
	peakErrors = 3
	// plateauFactor multiplies the patience where the checks show no clear peak.
	plateauFactor = 5
)

// Rule follows the validation score of one training.
type Rule struct {
	// Patience is the least number of checks without a better score after which training stops.
	Patience int

	scores              []float64 // of each check
	bestCheck           int
	first, best, latest []float64 // by row
}

// Observe takes a check: a value for each validation row, whose mean is the score, and higher is better.
// It keeps the slice, and reports whether the score is the best so far.
func (r *Rule) Observe(rows []float64) (isBest bool) {
	score := stat.Mean(rows, nil)
	if r.first == nil {
		r.first = rows
	}
	isBest = r.best == nil || score > r.scores[r.bestCheck]
	if isBest {
		r.best, r.bestCheck = rows, len(r.scores)
	}
	r.scores = append(r.scores, score)
	r.latest = rows
	return isBest
}

// Stop says that further training is not worth its time. That needs a clear peak: a score that never rose may
// be on the plateau before learning starts, and one that has not clearly fallen may be rising under its noise.
func (r *Rule) Stop() bool {
	last, waited := len(r.scores)-1, r.waited()
	if waited < r.Patience {
		return false
	}
	recent := r.scores[last+1-r.Patience:]
	recovering := r.scores[last] > (floats.Min(recent)+floats.Max(recent))/2
	peaked := above(r.best, r.first, peakErrors) && above(r.best, r.latest, peakErrors)
	return !recovering && (peaked || waited/plateauFactor >= r.Patience)
}

// waited counts the checks after the best.
func (r *Rule) waited() int { return len(r.scores) - 1 - r.bestCheck }

// GoBack says that the best model is to be kept in place of the latest.
func (r *Rule) GoBack() bool { return r.best != nil && ClearlyAbove(r.best, r.latest) }

// Lead is how far the best score is above the latest.
func (r *Rule) Lead() float64 { return r.scores[r.bestCheck] - r.scores[len(r.scores)-1] }

// ClearlyAbove compares two checks.
func ClearlyAbove(a, b []float64) bool { return above(a, b, clearErrors) }

// above pairs the rows, so that what makes a row hard for both checks is no noise.
func above(a, b []float64, standardErrors float64) bool {
	lead, deviation := stat.MeanStdDev(floats.SubTo(make([]float64, len(a)), a, b), nil)
	return lead > standardErrors*deviation/math.Sqrt(float64(len(a)))
}
