package input

import (
	"iter"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// entries yields the columns and values of a block's row: of a sparse block, only those stored.
func entries(block sdk.Block, row int) iter.Seq2[int, float32] {
	if block.Sparse == nil {
		return slices.All(new(Reader).Rows(block, row, row+1))
	}
	columns, values := block.Sparse.Row(row)
	return func(yield func(int, float32) bool) {
		for k, column := range columns {
			if !yield(int(column), values[k]) {
				return
			}
		}
	}
}

// At is one value of a row, by its column among all blocks.
func At(features sdk.Features, row, column int) float32 {
	for column >= features[0].Width() {
		column, features = column-features[0].Width(), features[1:]
	}
	switch block := &features[0]; {
	case block.Dense != nil:
		return block.Dense.Row(row)[column]
	case block.Factored != nil:
		var value [1]float32
		left, right := block.Factored.Factors(row)
		block.Factored.Operator.Apply(value[:], left[column:], right[column:])
		return value[0]
	}
	columns, values := features[0].Sparse.Row(row)
	if at, found := slices.BinarySearch(columns, int32(column)); found {
		return values[at]
	}
	return 0
}

// Reader gives rows of any block in dense form. Each worker needs its own.
type Reader struct{ buffer []float32 }

// Rows gives the rows from one up to another. They are read-only, and valid until the next call.
func (r *Reader) Rows(block sdk.Block, from, to int) []float32 {
	if block.Dense != nil {
		return block.Dense.Slice(from, to).Data
	}
	width := block.Width()
	r.buffer = slices.Grow(r.buffer[:0], (to-from)*width)[:(to-from)*width]
	for i := from; i < to; i++ {
		row := r.buffer[(i-from)*width:][:width]
		if f := block.Factored; f != nil && f.Operator == sdk.Product {
			left, right := f.Factors(i)
			kernel.Mul(row, left, right)
		} else {
			block.Row(i, row)
		}
	}
	return r.buffer
}

// Columns writes the columns from one up to another of a block that is not sparse, one after the other.
func Columns(dst []float32, block sdk.Block, from, to int) {
	// A few rows at a time, so that each cache line of dst is written at once.
	const batch = 64
	rows, width := block.Rows(), to-from
	tile := make([]float32, batch*width)
	for first := 0; first < rows; first += batch {
		count := min(batch, rows-first)
		for i := range count {
			if f := block.Factored; f != nil {
				left, right := f.Factors(first + i)
				f.Operator.Apply(tile[i*width:][:width], left[from:], right[from:])
			} else {
				copy(tile[i*width:], block.Dense.Row(first + i)[from:to])
			}
		}
		for j := range width {
			column := dst[j*rows+first:][:count]
			for i := range column {
				column[i] = tile[i*width+j]
			}
		}
	}
}

// values are those that a dense or a sparse block holds.
func values(block sdk.Block) []float32 {
	switch m := block.Sparse; {
	case m == nil:
		return block.Dense.Data
	case m.Rows() == 0:
		return nil
	default:
		return m.Value[m.Start[0]:m.Start[m.Rows()]]
	}
}

// Stored is the number of values in a block's rows, not counting those that a sparse one leaves out.
func Stored(block sdk.Block) int {
	if block.Sparse != nil {
		return len(values(block))
	}
	return block.Rows() * block.Width()
}

// Densify turns a sparse block into a dense one if at least one entry in sparsity holds a value.
func Densify(block sdk.Block, sparsity int) sdk.Block {
	rows, width := block.Rows(), block.Width()
	if block.Sparse != nil && Stored(block)*sparsity >= rows*width {
		table := sdk.Matrix{Rows: rows, Cols: width, Data: new(Reader).Rows(block, 0, rows)}
		block.Dense, block.Sparse = &table, nil
	}
	return block
}
