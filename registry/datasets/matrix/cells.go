package matrix

import (
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets/internal/advice"
	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/table"
)

// Missing is the number of a cell without a value.
var Missing = float32(math.NaN())

// IsMissing reports whether a number stands for no value.
func IsMissing(number float32) bool { return number != number }

// IsInfinite reports whether a number is past the range of a float32.
func IsInfinite(number float32) bool { return number > math.MaxFloat32 || number < -math.MaxFloat32 }

// Cells gives cells their meaning.
type Cells struct {
	missing []string
	// missingNumbers are the marks among them that are numbers, such as -999.
	missingNumbers []float32
	point          byte
}

// NewCells takes some marks for "no value" beside the usual ones.
func NewCells(missing []string) Cells {
	c := Cells{missing: slices.Concat([]string{""}, table.MarkWords, table.MarkSigns, missing), point: '.'}
	for _, mark := range missing {
		if number, err := decimal.Parse32(mark); err == nil {
			c.missingNumbers = append(c.missingNumbers, number)
		}
	}
	return c
}

// IsBlank reports whether a cell means "no value".
func (c *Cells) IsBlank(cell string) bool { return slices.Contains(c.missing, cell) }

// Number reads a cell. True is 1, false is 0, and a cell without a value is Missing.
func (c *Cells) Number(cell string) (float32, error) {
	number, err := c.number(cell)
	if slices.Contains(c.missingNumbers, number) {
		return Missing, err
	}
	return number, err
}

var errPoint = errors.New("has a point where other numbers have a decimal comma; save numbers without grouping")

func (c *Cells) number(cell string) (float32, error) {
	var plain [1]float32
	if _, size := decimal.Run(plain[:], cell, 0, c.point); size > len(cell) {
		return plain[0], nil
	}
	switch {
	case slices.Contains(c.missing, cell):
		return Missing, nil
	case strings.EqualFold(cell, "true"):
		return 1, nil
	case strings.EqualFold(cell, "false"):
		return 0, nil
	case c.point == ',' && decimal.MayBeGrouped(cell) && strings.Contains(cell, "."):
		return 0, errPoint
	case c.point == ',' && decimal.MayBeGrouped(cell):
		return decimal.Parse32(strings.Replace(cell, ",", ".", 1))
	case strings.HasPrefix(cell, "−"):
		return c.number("-" + strings.TrimPrefix(cell, "−"))
	case strings.ContainsAny(cell, "_xX"): // Go's own notations
		return 0, decimal.ErrNoNumber
	}
	number, err := decimal.Parse32(cell)
	if IsInfinite(number) {
		return 0, decimal.ErrTooLarge
	}
	return number, err
}

// isValue reports whether a cell is meant as a number, even one that cannot be read.
func (c *Cells) isValue(cell string) bool {
	number, err := c.number(cell)
	return !IsMissing(number) && !errors.Is(err, decimal.ErrNoNumber)
}

// IsText reports whether a cell is neither a number nor missing.
func (c *Cells) IsText(cell string) bool {
	_, err := c.number(cell)
	return errors.Is(err, decimal.ErrNoNumber)
}

// FindPoint takes commas for decimal marks if one of some cells proves that they are.
func (c *Cells) FindPoint(cells []string) {
	if slices.ContainsFunc(cells, decimal.HasComma) {
		c.point = ','
	}
}

// IsBitString reports whether a cell has nothing but 0 and 1.
func IsBitString(cell string) bool { return strings.Trim(cell, "01") == "" }

// MissingAnswer offers to add a cell to the marks that the spec lists under `missing`.
func MissingAnswer(marks []string, cell string) advice.Answer {
	return advice.If("such a cell has no value").Set("missing", append(slices.Clip(marks), cell))
}

// areNumbers reports whether some cells have a number, and no text.
func (c *Cells) areNumbers(cells []string) bool {
	return !slices.ContainsFunc(cells, c.IsText) && slices.ContainsFunc(cells, c.isValue)
}

// HideMarks turns the numbers that mark a missing value into Missing.
func (c *Cells) HideMarks(numbers []float32) {
	for _, mark := range c.missingNumbers {
		for i, number := range numbers {
			if number == mark {
				numbers[i] = Missing
			}
		}
	}
}
