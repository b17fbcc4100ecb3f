package sdk

import (
	"bytes"
	"cmp"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// absent stands for a column that is not among those that it is looked for in.
const absent = -1

// columnSet is the columns of a sparse block that one model sees.
type columnSet struct {
	kept  []int32 // ascending positions among the training block's columns
	names npy.Strings
}

// supported keeps the columns that enough of the rows have.
func supported(b Block, rows []int32) columnSet {
	support := make([]int32, b.Sparse.Cols)
	for _, row := range rows {
		columns, values := b.Sparse.Row(int(row))
		for k, column := range columns {
			if values[k] != 0 {
				support[column]++
			}
		}
	}
	var kept []int32
	for column, count := range support {
		if int(count) >= max(b.MinSupport, 1) {
			kept = append(kept, int32(column))
		}
	}
	return columnsAt(kept, b.Columns)
}

func columnsAt(kept []int32, all npy.Strings) columnSet {
	set := columnSet{kept: kept}
	for _, column := range kept {
		set.names.Append(all.At(int(column)))
	}
	return set
}

// trainingColumns are the names of a sparse block's columns as Fit saw them.
type trainingColumns struct {
	names    npy.Strings
	position map[string]int32 // built on first need
}

// locate gives the position of each training column among names, or nil if the two are the same.
func (t *trainingColumns) locate(names npy.Strings) []int32 {
	if slices.Equal(names.Ends, t.names.Ends) && bytes.Equal(names.Bytes, t.names.Bytes) {
		return nil
	}
	if t.position == nil {
		t.position = make(map[string]int32, t.names.Len())
		for i := range t.names.Len() {
			t.position[t.names.At(i)] = int32(i)
		}
	}
	located := slices.Repeat([]int32{absent}, t.names.Len())
	for i := range names.Len() {
		if at, ok := t.position[string(names.View(i))]; ok {
			located[at] = int32(i)
		}
	}
	return located
}

// renumbering gives for each of a block's columns its number in the set.
func (s columnSet) renumbering(width int, located []int32) []int32 {
	numbers := slices.Repeat([]int32{absent}, width)
	for number, column := range s.kept {
		if located != nil {
			column = located[column]
		}
		if column != absent {
			numbers[column] = int32(number)
		}
	}
	return numbers
}

// project copies some rows, with their columns renumbered and the absent ones left out.
func (m *CSR) project(rows, numbers []int32, width int) *CSR {
	var most int64
	for _, row := range rows {
		most += m.Start[row+1] - m.Start[row]
	}
	start, index, value := make([]int64, len(rows)+1), make([]int32, most), make([]float32, most)
	ascending, at := isAscending(numbers), 0
	for i, row := range rows {
		from := at
		columns, values := m.Row(int(row))
		for k, column := range columns {
			if number := numbers[column]; number != absent {
				index[at], value[at] = number, values[k]
				at++
			}
		}
		if !ascending && !slices.IsSorted(index[from:at]) {
			sortRow(index[from:at], value[from:at])
		}
		start[i+1] = int64(at)
	}
	return &CSR{Cols: width, Start: start, Index: index[:at], Value: value[:at]}
}

// AppendRow adds a row of another matrix, whose columns have the given numbers here. One with -1 is left out.
func (m *CSR) AppendRow(from *CSR, row int, numbers []int32) {
	start := len(m.Index)
	columns, values := from.Row(row)
	for k, column := range columns {
		if number := numbers[column]; number != absent {
			m.Index, m.Value = append(m.Index, number), append(m.Value, values[k])
		}
	}
	if !slices.IsSorted(m.Index[start:]) {
		sortRow(m.Index[start:], m.Value[start:])
	}
	m.Start = append(m.Start, int64(len(m.Index)))
}

// isAscending reports whether a renumbering keeps the columns in their order.
func isAscending(numbers []int32) bool {
	last := int32(absent)
	for _, number := range numbers {
		if number != absent && number < last {
			return false
		}
		last = max(last, number)
	}
	return true
}

func sortRow(columns []int32, values []float32) {
	type entry struct {
		column int32
		value  float32
	}
	entries := make([]entry, len(columns))
	for k := range entries {
		entries[k] = entry{columns[k], values[k]}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.column, b.column) })
	for k, e := range entries {
		columns[k], values[k] = e.column, e.value
	}
}
