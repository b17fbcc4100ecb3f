package input

import (
	"iter"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Entries yields the columns and values of a block's row: of a sparse block, only those stored.
func Entries(block sdk.Block, row int) iter.Seq2[int, float32] {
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

// Stored is the number of values that a block holds.
func Stored(block sdk.Block) int {
	if m := block.Sparse; m != nil && m.Rows() > 0 {
		return int(m.Start[m.Rows()] - m.Start[0])
	}
	return block.Rows() * block.Width()
}

// Densify turns a sparse block into a dense one if at least one cell in sparsity holds a value.
func Densify(block sdk.Block, sparsity int) sdk.Block {
	rows, width := block.Rows(), block.Width()
	if block.Sparse != nil && Stored(block)*sparsity >= rows*width {
		table := sdk.Matrix{Rows: rows, Cols: width, Data: new(Reader).Rows(block, 0, rows)}
		block.Dense, block.Sparse = &table, nil
	}
	return block
}
