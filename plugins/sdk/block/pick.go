package block

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/internal/index"
)

// Absent is the number of a column that a renumbering leaves out.
const Absent = -1

// Pick is a block of some of b's rows, given in ascending order, with the same columns.
func (b Block) Pick(rows []int32) Block {
	switch {
	case b.Factored != nil:
		b.Factored = b.Factored.pick(rows)
	case b.Dense != nil:
		picked := NewMatrix(len(rows), b.Width())
		for i, row := range rows {
			b.Row(int(row), picked.Row(i))
		}
		b.Dense = &picked
	default:
		picked := &CSR{Cols: b.Width(), Start: make([]int64, 1, len(rows)+1)}
		for _, row := range rows {
			columns, values := b.Sparse.Row(int(row))
			picked.Index, picked.Value = append(picked.Index, columns...), append(picked.Value, values...)
			picked.Start = append(picked.Start, int64(len(picked.Index)))
		}
		b.Sparse = picked
	}
	return b
}

func (f *Factored) pick(rows []int32) *Factored {
	p := &Factored{Left: f.Left, Right: f.Right, Operator: f.Operator}
	if !f.Grid {
		p.LeftIndex, p.RightIndex = index.Pick(f.LeftIndex, rows), index.Pick(f.RightIndex, rows)
		return p
	}
	for _, row := range rows {
		p.LeftIndex = append(p.LeftIndex, f.LeftIndex[int(row)/len(f.RightIndex)])
		p.RightIndex = append(p.RightIndex, f.RightIndex[int(row)%len(f.RightIndex)])
	}
	return p
}

// Project copies some rows into a table of the given width, with columns renumbered as in [CSR.AppendRow].
func (m *CSR) Project(rows, numbers []int32, width int) *CSR {
	var most int64
	for _, row := range rows {
		most += m.Start[row+1] - m.Start[row]
	}
	start, indices, value := make([]int64, len(rows)+1), make([]int32, most), make([]float32, most)
	ascending, at := isAscending(numbers), 0
	for i, row := range rows {
		from := at
		columns, values := m.Row(int(row))
		for k, column := range columns {
			if number := numbers[column]; number != Absent {
				indices[at], value[at] = number, values[k]
				at++
			}
		}
		if !ascending && !slices.IsSorted(indices[from:at]) {
			sortRow(indices[from:at], value[from:at])
		}
		start[i+1] = int64(at)
	}
	return &CSR{Cols: width, Start: start, Index: indices[:at], Value: value[:at]}
}

// AppendRow adds a row of another matrix, whose columns have the given numbers here. One that is Absent is left out.
func (m *CSR) AppendRow(from *CSR, row int, numbers []int32) {
	start := len(m.Index)
	columns, values := from.Row(row)
	for k, column := range columns {
		if number := numbers[column]; number != Absent {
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
	last := int32(Absent)
	for _, number := range numbers {
		if number != Absent && number < last {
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
