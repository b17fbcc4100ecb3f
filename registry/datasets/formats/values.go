package formats

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/decimal"
)

// parseWeight reads a weight. A missing one is 1.
func parseWeight(text string) (float32, error) {
	if isNoValue(text) {
		return 1, nil
	}
	number, err := decimal.Parse(text)
	if err == nil && !(number >= 0 && number <= math.MaxFloat32) {
		err = errors.New("is not a finite number of 0 or more; correct it")
	}
	if err != nil {
		return 0, fmt.Errorf("the weight %.40q %w", text, err)
	}
	return float32(math.Abs(number)), nil // -0 is 0
}

// booleanClass reads the labels that need no `label_values`.
func booleanClass(text string) Class {
	switch strings.ToLower(text) {
	case "1", "1.0", "+1", "true", "t", "yes":
		return True
	case "0", "0.0", "-1", "-1.0", "false", "f", "no":
		return False
	}
	return Unknown
}

func isBoolean(text string) bool { return booleanClass(text) != Unknown }

func (v LabelValues) isZero() bool { return len(v.Positive)+len(v.Negative) == 0 }

func (v LabelValues) knows(text string) bool { return v.class(text) != Unknown }

// lists reports whether a label is one of the spec's own words.
func (v LabelValues) lists(text string) bool { return v.knows(text) && !isBoolean(text) }

// class reads a label, whatever its letter case. A class that is not listed has its usual labels.
func (v LabelValues) class(text string) Class {
	is := func(l Label) bool { return l.matches(text) }
	switch usual := booleanClass(text); {
	case slices.ContainsFunc(v.Positive, is):
		return True
	case slices.ContainsFunc(v.Negative, is):
		return False
	case usual == True && len(v.Positive) == 0, usual == False && len(v.Negative) == 0:
		return usual
	}
	return Unknown
}
