package kernel

import (
	"fmt"
	"slices"
	"sync"
)

// Gemm is dst = a·b. Either factor may be transposed; dst may not. Each element is summed in the
// order of the inner index, so its bits do not depend on the other rows and columns of the call.
func Gemm(dst, a, b View) { tiled(product, dst, a, b, nil, false) }

// GemmAdd is dst += a·b.
func GemmAdd(dst, a, b View) { tiled(product, dst, a, b, nil, true) }

// AbsDistances is dst[i,j] = Σₖ weights[k]·|a[i,k] − b[k,j]|. It takes its shapes as [Gemm] does,
// so pass table.T() for a table of rows. Nil weights are all 1.
func AbsDistances(dst, a, b View, weights []float32) { tiled(absolute, dst, a, b, weights, false) }

// SquaredDistances is as [AbsDistances], with (a[i,k] − b[k,j])².
func SquaredDistances(dst, a, b View, weights []float32) {
	if weights == nil {
		tiled(square, dst, a, b, nil, false)
	} else {
		tiled(weightedSquare, dst, a, b, weights, false)
	}
}

// A term is what an element of a and one of b add to their sum.
type term int

const (
	product term = iota
	absolute
	square
	weightedSquare
	terms
)

// A stripKernel computes tiles that stand side by side, one for each panel of b's columns.
// Steps count float32s, and depth is the length of the inner index. With add it starts from dst.
type stripKernel func(
	dst, a, b, weights *float32, dstStep, aRowStep, aColStep, bStep, panelStep, depth, panels int, add bool,
)

const (
	maxDepth    = 256     // a strip of a stays in the first cache
	blockSize   = 1 << 16 // a block of b stays in the second
	maxCols     = 2048
	maxTileRows = 8
	// With fewer rows in a, copying b into panels costs more than it saves.
	packRows = 96
)

type workspace struct {
	packed [blockSize]float32
	// A strip that sticks out of dst is computed in these.
	a   [maxTileRows * maxDepth]float32
	dst [maxTileRows * maxCols]float32
}

var (
	workspaces = sync.Pool{New: func() any { return new(workspace) }}
	ones       = slices.Repeat([]float32{1}, maxDepth)
)

func tiled(t term, dst, a, b View, weights []float32, add bool) {
	if dst.Rows != a.Rows || dst.Cols != b.Cols || a.Cols != b.Rows || dst.ColStep != 1 && dst.Cols > 1 {
		panic(fmt.Sprintf("kernel: %d×%d by %d×%d into %d×%d with column step %d",
			a.Rows, a.Cols, b.Rows, b.Cols, dst.Rows, dst.Cols, dst.ColStep))
	}
	if dst.Rows == 0 || dst.Cols == 0 {
		return
	}
	if a.Cols == 0 {
		for i := 0; i < dst.Rows && !add; i++ {
			clear(dst.Row(i))
		}
		return
	}
	// The assembly checks no bounds.
	_, _, _ = dst.At(dst.Rows-1, dst.Cols-1), a.At(a.Rows-1, a.Cols-1), b.At(b.Rows-1, b.Cols-1)

	blk := block{workspace: workspaces.Get().(*workspace), kernel: active.strips[t], weights: ones}
	defer workspaces.Put(blk.workspace)
	width := min(maxCols, blockSize/min(a.Cols, maxDepth)) / active.tileCols * active.tileCols
	for left := 0; left < b.Cols; left += width {
		right := min(left+width, b.Cols)
		for from := 0; from < a.Cols; from += maxDepth {
			to := min(from+maxDepth, a.Cols)
			blk.add = add || from > 0
			if weights != nil {
				blk.weights = weights[from:to]
			}
			blk.multiply(dst.ColRange(left, right), a.ColRange(from, to), b.RowRange(from, to).ColRange(left, right))
		}
	}
}

// A block is a part of b, laid out as panels that are each one tile wide.
type block struct {
	*workspace
	kernel  stripKernel
	weights []float32
	add     bool

	panels           []float32
	bStep, panelStep int
}

func (blk *block) multiply(dst, a, b View) {
	rows, cols := active.tileRows, active.tileCols
	if b.ColStep == 1 && b.Cols%cols == 0 && a.Rows < packRows {
		blk.panels, blk.bStep, blk.panelStep = b.Data, b.RowStep, cols
	} else {
		blk.pack(b)
	}
	wholeRows, wholePanels := dst.Rows/rows*rows, dst.Cols/cols
	for i := 0; i < wholeRows; i += rows {
		if wholePanels > 0 {
			blk.kernel(&dst.Data[i*dst.RowStep], &a.Data[i*a.RowStep], &blk.panels[0], &blk.weights[0],
				dst.RowStep, a.RowStep, a.ColStep, blk.bStep, blk.panelStep, a.Cols, wholePanels, blk.add)
		}
		if wholePanels*cols < dst.Cols {
			blk.ragged(dst.RowRange(i, i+rows).ColRange(wholePanels*cols, dst.Cols), a.RowRange(i, i+rows), wholePanels)
		}
	}
	if wholeRows < dst.Rows {
		padded := Shape(blk.a[:], rows, a.Cols)
		clear(padded.Data)
		Copy(padded, a.RowRange(wholeRows, a.Rows))
		blk.ragged(dst.RowRange(wholeRows, dst.Rows), padded, 0)
	}
}

// ragged computes a strip that dst holds only a part of.
func (blk *block) ragged(dst, a View, firstPanel int) {
	panels := (dst.Cols + active.tileCols - 1) / active.tileCols
	whole := Shape(blk.dst[:], active.tileRows, panels*active.tileCols)
	if blk.add {
		clear(whole.Data)
		Copy(whole, dst)
	}
	blk.kernel(&whole.Data[0], &a.Data[0], &blk.panels[firstPanel*blk.panelStep], &blk.weights[0],
		whole.RowStep, a.RowStep, a.ColStep, blk.bStep, blk.panelStep, a.Cols, panels, blk.add)
	Copy(dst, whole.RowRange(0, dst.Rows).ColRange(0, dst.Cols))
}

func (blk *block) pack(b View) {
	cols := active.tileCols
	blk.panels, blk.bStep, blk.panelStep = blk.packed[:], cols, cols*b.Rows
	for left := 0; left < b.Cols; left += cols {
		panel := Shape(blk.panels[left*b.Rows:], b.Rows, cols)
		if left+cols > b.Cols {
			clear(panel.Data)
		}
		Copy(panel, b.ColRange(left, min(left+cols, b.Cols)))
	}
}

// Copy copies src into the top left corner of dst, which is not transposed.
func Copy(dst, src View) {
	if src.ColStep == 1 {
		for i := range src.Rows {
			copy(dst.Data[i*dst.RowStep:], src.Data[i*src.RowStep:][:src.Cols])
		}
		return
	}
	var doneRows, doneCols int
	if active.transpose != nil && src.RowStep == 1 && src.Rows >= 4 {
		for doneRows = src.Rows &^ 3; doneCols+8 <= src.Cols; doneCols += 8 {
			active.transpose(&dst.Data[doneCols], &src.Data[doneCols*src.ColStep], dst.RowStep, src.ColStep, doneRows/4)
		}
	}
	for j := range src.Cols {
		if j == doneCols {
			doneRows = 0
		}
		for i := doneRows; i < src.Rows; i++ {
			dst.Data[i*dst.RowStep+j] = src.Data[i*src.RowStep+j*src.ColStep]
		}
	}
}
