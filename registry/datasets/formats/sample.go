package formats

import (
	"slices"
	"strconv"

	"github.com/linklab/linklab/registry/datasets/internal/decimal"
	"github.com/linklab/linklab/registry/datasets/matrix"
	"github.com/linklab/linklab/registry/datasets/table"
)

// sample is the first rows of a table.
type sample []table.Row

// shape gives the commonest number of cells, and the most columns that a row of so many cells uses.
// Rows with one value, which titles are, count only if there are no others.
func (s sample) shape() (cells, width int) {
	counts, widths := map[int]int{}, map[int]int{}
	for _, row := range s {
		if n := len(row.Cells); row.Filled() > 1 {
			counts[n], widths[n] = counts[n]+1, max(widths[n], row.Width())
			if counts[n] > counts[cells] || counts[n] == counts[cells] && n > cells {
				cells = n
			}
		}
	}
	return max(1, cells), max(1, widths[cells])
}

// column lists the values of a column, without the empty ones.
func (s sample) column(i int) (column values) {
	for _, row := range s {
		if cell := row.Cell(i); cell != "" {
			column = append(column, cell)
		}
	}
	return column
}

// determines reports whether the rows that agree in one column also do in another.
func (s sample) determines(one, other int) bool {
	seen := map[string]string{}
	for _, row := range s {
		if earlier, known := seen[row.Cell(one)]; known && earlier != row.Cell(other) {
			return false
		}
		seen[row.Cell(one)] = row.Cell(other)
	}
	return true
}

type values []string

func (v values) count(is func(string) bool) (n int) {
	for _, value := range v {
		if is(value) {
			n++
		}
	}
	return n
}

func (v values) all(is func(string) bool) bool    { return len(v) > 0 && v.count(is) == len(v) }
func (v values) mostly(is func(string) bool) bool { return 3*v.count(is) >= 2*len(v) && len(v) > 0 }

func (v values) sorted() values { return slices.Compact(slices.Sorted(slices.Values(v))) }
func (v values) distinct() int  { return len(v.sorted()) }

// commonest is the most frequent value, and of several the one that reaches its count first.
func (v values) commonest() (best string) {
	counts := map[string]int{}
	for _, value := range v {
		if counts[value]++; counts[value] > counts[best] {
			best = value
		}
	}
	return best
}

// shapes has the shape of each value.
func (v values) shapes() values {
	shapes := make(values, len(v))
	for i, value := range v {
		shapes[i] = shape(value)
	}
	return shapes
}

// meets reports whether two columns share a value.
func (v values) meets(other values) bool {
	set := other.sorted()
	return slices.ContainsFunc(v, func(value string) bool {
		_, found := slices.BinarySearch(set, value)
		return found
	})
}

// countsRows reports whether the values count up from 0 or 1.
func (v values) countsRows() bool { return matrix.CountsUp(v) }

func isNumber(text string) bool {
	_, err := decimal.Parse(text)
	return err == nil
}

func isInteger(text string) bool {
	_, err := strconv.ParseInt(text, 10, 64)
	return err == nil
}
