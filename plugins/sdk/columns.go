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
	var set columnSet
	for column, count := range support {
		if int(count) >= max(b.MinSupport, 1) {
			set.kept = append(set.kept, int32(column))
			set.names.Append(b.Columns.At(column))
		}
	}
	return set
}

func (s columnSet) write(d *npy.Dir, prefix string) {
	npy.Write(d, prefix+"kept", s.kept)
	npy.WriteStrings(d, prefix+"kept", s.names)
}

func readColumnSet(d *npy.Dir, prefix string) columnSet {
	return columnSet{npy.Read[int32](d, prefix+"kept"), npy.ReadStrings(d, prefix+"kept")}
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
	p := &CSR{Cols: width, Start: make([]int64, 1, len(rows)+1), Index: make([]int32, 0, most), Value: make([]float32, 0, most)}
	for _, row := range rows {
		from := len(p.Index)
		columns, values := m.Row(int(row))
		for k, column := range columns {
			if number := numbers[column]; number != absent {
				p.Index, p.Value = append(p.Index, number), append(p.Value, values[k])
			}
		}
		if !slices.IsSorted(p.Index[from:]) {
			sortRow(p.Index[from:], p.Value[from:])
		}
		p.Start = append(p.Start, int64(len(p.Index)))
	}
	return p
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
