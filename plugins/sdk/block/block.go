// Package block holds tables of features (dense, sparse and factored) and their files. It does not import gRPC.
package block

import (
	"math"
	"strconv"

	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Block is some columns of features, with one row for each pair of a call, in the pairs' order.
//
// Exactly one of Dense, Sparse and Factored is set. An extractor gives the same number and kinds of block in every
// call, and a dense or factored block keeps its width. The arrays may be read-only mapped files.
type Block struct {
	Dense    *Matrix
	Sparse   *CSR
	Factored *Factored
	// Columns names the columns. A sparse block needs them: its columns may differ between calls,
	// and are matched by name. Other blocks may leave them out, and are then numbered.
	Columns npy.Strings
	// MinSupport hides from the learner the columns of a sparse block that fewer training rows have.
	MinSupport int
	// Extractor is the position in the spec of the extractor that made the block. The SDK sets it.
	Extractor int
}

// Rows is the number of rows.
func (b Block) Rows() int {
	switch {
	case b.Dense != nil:
		return b.Dense.Rows
	case b.Sparse != nil:
		return b.Sparse.Rows()
	default:
		return b.Factored.Rows()
	}
}

// Width is the number of columns.
func (b Block) Width() int {
	switch {
	case b.Dense != nil:
		return b.Dense.Cols
	case b.Sparse != nil:
		return b.Sparse.Cols
	default:
		return b.Factored.Left.Cols
	}
}

// ColumnName is the name or the number of a column.
func (b Block) ColumnName(column int) string {
	if b.Columns.Len() == 0 {
		return strconv.Itoa(column)
	}
	return b.Columns.At(column)
}

// Row writes row i into dst, which has the block's width.
func (b Block) Row(i int, dst []float32) {
	switch {
	case b.Dense != nil:
		copy(dst, b.Dense.Row(i))
	case b.Sparse != nil:
		clear(dst)
		columns, values := b.Sparse.Row(i)
		for k, column := range columns {
			dst[column] = values[k]
		}
	default:
		left, right := b.Factored.Factors(i)
		b.Factored.Operator.Apply(dst, left, right)
	}
}

// Features are the blocks of the same rows, side by side.
type Features []Block

// Rows is the number of rows.
func (f Features) Rows() int {
	if len(f) == 0 {
		return 0
	}
	return f[0].Rows()
}

// Width is the number of columns of all blocks.
func (f Features) Width() int {
	width := 0
	for _, b := range f {
		width += b.Width()
	}
	return width
}

// Row writes row i of all blocks into dst, which has their width.
func (f Features) Row(i int, dst []float32) {
	for _, b := range f {
		b.Row(i, dst[:b.Width()])
		dst = dst[b.Width():]
	}
}

// Factored is a dense block whose rows combine a row of Left with a row of Right.
//
// For a list, row i combines LeftIndex[i] with RightIndex[i]. If Grid is set, LeftIndex has an
// entry for each anchor and RightIndex one for each candidate, and rows are ordered as in a grid of pairs.
type Factored struct {
	Left, Right           Matrix
	LeftIndex, RightIndex []int32
	Operator              Operator
	Grid                  bool
}

// Rows is the number of rows.
func (f *Factored) Rows() int {
	if f.Grid {
		return len(f.LeftIndex) * len(f.RightIndex)
	}
	return len(f.LeftIndex)
}

// Factors are the two vectors that row i combines.
func (f *Factored) Factors(i int) (left, right []float32) {
	j := i
	if f.Grid {
		i, j = i/len(f.RightIndex), i%len(f.RightIndex)
	}
	return f.Left.Row(int(f.LeftIndex[i])), f.Right.Row(int(f.RightIndex[j]))
}

// Operator combines two vectors element by element. Each is the same for either order of the two.
type Operator string

// The operators of a factored block.
const (
	Product           Operator = "product"
	AbsDifference     Operator = "abs-difference"
	SquaredDifference Operator = "squared-difference"
	Mean              Operator = "mean"
)

// Apply writes the combination of a and b into dst.
func (op Operator) Apply(dst, a, b []float32) {
	a, b = a[:len(dst)], b[:len(dst)]
	switch op {
	case Product:
		for i := range dst {
			dst[i] = a[i] * b[i]
		}
	case AbsDifference:
		for i := range dst {
			dst[i] = math.Float32frombits(math.Float32bits(a[i]-b[i]) &^ (1 << 31))
		}
	case SquaredDifference:
		for i := range dst {
			dst[i] = (a[i] - b[i]) * (a[i] - b[i])
		}
	case Mean:
		for i := range dst {
			dst[i] = (a[i] + b[i]) / 2
		}
	}
}
