package sdk

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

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
	if names.Equal(t.names) {
		return nil
	}
	if t.position == nil {
		t.position = make(map[string]int32, t.names.Len())
		for i := range t.names.Len() {
			t.position[t.names.At(i)] = int32(i)
		}
	}
	located := slices.Repeat([]int32{block.Absent}, t.names.Len())
	for i := range names.Len() {
		if at, ok := t.position[string(names.View(i))]; ok {
			located[at] = int32(i)
		}
	}
	return located
}

// renumbering gives for each of a block's columns its number in the set.
func (s columnSet) renumbering(width int, located []int32) []int32 {
	numbers := slices.Repeat([]int32{block.Absent}, width)
	for number, column := range s.kept {
		if located != nil {
			column = located[column]
		}
		if column != block.Absent {
			numbers[column] = int32(number)
		}
	}
	return numbers
}
