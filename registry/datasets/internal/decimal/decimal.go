// Package decimal reads numbers as people and programs write them.
package decimal

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
)

// The errors complete a sentence that starts with the text.
var (
	ErrNoNumber = errors.New("is not a number; correct it")
	ErrTooLarge = errors.New("is too large a number; correct it")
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

// Parse reads a number with a decimal point or a decimal comma.
func Parse(text string) (float64, error) { return parse(text, 64) }

// Parse32 is Parse to the nearest float32.
func Parse32(text string) (float32, error) {
	number, err := parse(text, 32)
	return float32(number), err
}

func parse(text string, bits int) (float64, error) {
	number, err := strconv.ParseFloat(text, bits)
	switch {
	case err == nil:
		return number, nil
	case errors.Is(err, strconv.ErrRange):
		return 0, ErrTooLarge
	case !strings.Contains(text, ","):
	case groupedByCommas.MatchString(text):
		return strconv.ParseFloat(strings.ReplaceAll(text, ",", ""), bits)
	case maybeThousands.MatchString(text):
		return 0,
			errors.New("has a comma that could mark decimals or thousands; save numbers with a decimal point and no grouping")
	case decimalComma.MatchString(text), groupedOtherwise.MatchString(text):
		return strconv.ParseFloat(toDecimalPoint.Replace(text), bits)
	}
	return 0, ErrNoNumber
}

// HasComma reports whether a text is a number whose comma can only mark its decimals.
func HasComma(text string) bool {
	return strings.Contains(text, ",") && decimalComma.MatchString(text) && !maybeThousands.MatchString(text)
}

// MayBeGrouped reports whether a number's one point or comma could group its thousands.
func MayBeGrouped(text string) bool {
	return maybeThousands.MatchString(strings.Replace(text, ".", ",", 1))
}
