// Package input checks and reads what every learner is given.
package input

import (
	"bytes"
	"fmt"
	"math"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Check refuses training rows from which nothing can be learned, and warns if they have no column.
func Check(fit *sdk.LearnerFit) error {
	rows, positives := len(fit.Train.Labels), Positives(fit.Train.Labels)
	switch {
	case rows == 0:
		return problem.New("there are no training rows; leave more positives for training " +
			"(protocol.split, protocol.examples)")
	case positives == 0 || positives == rows:
		return problem.New("a learner needs both classes, but the training rows are %d positives and %d negatives; "+
			"check the labels, protocol.negatives and protocol.imbalance", positives, rows-positives)
	case fit.Train.Features.Width() == 0:
		fit.Report.Logf("the training rows of a relation have no feature, so all its pairs get the same score")
	}
	return nil
}

// Positives counts the labels that are 1.
func Positives(labels []uint8) int { return bytes.Count(labels, []byte{1}) }

// SmallerClass counts the labels of the rarer class.
func SmallerClass(labels []uint8) int {
	positives := Positives(labels)
	return min(positives, len(labels)-positives)
}

// IsFinite reports whether x is neither infinite nor NaN.
func IsFinite[T float32 | float64](x T) bool { return math.Abs(float64(x)) <= math.MaxFloat64 }

// AllFinite reports whether no value is infinite or NaN.
func AllFinite(values []float32) bool {
	if IsFinite(kernel.Sum(values)) {
		return true
	}
	for _, x := range values { // the sum alone may have overflowed
		if !IsFinite(x) {
			return false
		}
	}
	return true
}

// CheckFinite refuses features that are infinite or NaN, and names the first.
func CheckFinite(features sdk.Features) error {
	for _, block := range features {
		if block.Factored == nil && AllFinite(values(block)) {
			continue
		}
		for i := range block.Rows() {
			for column, x := range entries(block, i) {
				if !IsFinite(x) {
					return fmt.Errorf("feature %q of extractor %d is %v in row %d; features must be finite",
						block.ColumnName(column), block.Extractor+1, x, i)
				}
			}
		}
	}
	return nil
}

// CheckWidth refuses a query whose rows do not have the columns of the model.
func CheckWidth(query *sdk.LearnerQuery, width int) error {
	if got := query.Features.Width(); query.Pairs.Len() > 0 && got != width {
		return fmt.Errorf("the model has %d columns, but the features have %d", width, got)
	}
	return nil
}
