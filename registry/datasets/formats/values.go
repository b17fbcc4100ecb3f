package formats

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var (
	decimalComma = regexp.MustCompile(`^[+-]?\d+,\d+([eE][+-]?\d+)?$`)
	// These have grouped digits beyond doubt: 1,234.5 and 1,234,567; 1.234,5 and 1 234,5.
	groupedByCommas  = regexp.MustCompile(`^\d{1,3}(,\d{3})+(\.\d+|,\d{3})$`)
	groupedOtherwise = regexp.MustCompile(`^\d{1,3}([. \x{a0}\x{202f}]\d{3})+,\d+$`)
	// maybeThousands matches what is 1234 in one country and 1.234 in another.
	maybeThousands = regexp.MustCompile(`^[1-9]\d{0,2},\d{3}$`)
	toDecimalPoint = strings.NewReplacer(",", ".", ".", "", " ", "", "\u00a0", "", "\u202f", "")
)

// parseNumber reads a number with a decimal point or a decimal comma.
func parseNumber(text string) (float64, error) {
	number, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil:
		return number, nil
	case !strings.Contains(text, ","):
	case groupedByCommas.MatchString(text):
		return strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), 64)
	case maybeThousands.MatchString(text):
		return 0,
			errors.New("has a comma that could mark decimals or thousands; save numbers with a decimal point and no grouping")
	case decimalComma.MatchString(text), groupedOtherwise.MatchString(text):
		return strconv.ParseFloat(toDecimalPoint.Replace(text), 64)
	}
	return 0, errors.New("is not a number; correct it")
}

// parseWeight reads a weight. A missing one is 1.
func parseWeight(text string) (float32, error) {
	if isNoValue(text) {
		return 1, nil
	}
	number, err := parseNumber(text)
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
