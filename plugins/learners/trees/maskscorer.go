package trees

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// A rowMask is a bitset of up to maskRows rows that descend a tree together.
type rowMask = uint64

const maskRows = 64

// maskScorer scores wide sparse rows, whose trees are thousands of levels deep. Nearly all rows lack
// a split's column and go the way of a zero, so they descend together as one mask and only the others are looked at.
type maskScorer struct {
	*ensemble
	// places numbers the columns that splits use from 1. All others share place 0.
	places       []int32
	width        int
	sparseSplits []sparseSplit // for each node
}

// sparseSplit is a split's column, and the child that a zero leads to. A leaf has place 0.
type sparseSplit struct{ place, zeroChild int32 }

func newMaskScorer(e *ensemble, places []int32, used int) *maskScorer {
	w := &maskScorer{ensemble: e, places: places, width: used + 1, sparseSplits: make([]sparseSplit, len(e.child))}
	for v, child := range e.child {
		if child != 0 {
			w.sparseSplits[v] = sparseSplit{places[e.feature[v]], e.next(int32(v), 0)}
		}
	}
	return w
}

func (w *maskScorer) start() func([]float64, sdk.Features, int) {
	walk := maskTraversal{maskScorer: w, rowsWith: make([]rowMask, w.width)}
	return func(sums []float64, features sdk.Features, first int) {
		walk.features, walk.first = features, first
		for walk.sums = range slices.Chunk(sums, maskRows) {
			walk.run()
			walk.first += maskRows
		}
	}
}

// maskTraversal takes the rows from first on down all trees.
type maskTraversal struct {
	*maskScorer
	features sdk.Features
	first    int
	sums     []float64
	// rowsWith are, for each place, the rows that have a value there. occupied lists the places with any.
	rowsWith []rowMask
	occupied []int32
}

func (w *maskTraversal) run() {
	places := w.places
	for _, block := range w.features {
		for i := range w.sums {
			from := len(w.occupied)
			if block.Sparse == nil {
				w.occupied = append(w.occupied, places[:block.Width()]...)
			} else {
				columns, _ := block.Sparse.Row(w.first + i)
				w.occupied = append(w.occupied, columns...)
				for k, j := range columns {
					w.occupied[from+k] = places[j]
				}
			}
			for _, place := range w.occupied[from:] {
				w.rowsWith[place] |= 1 << i
			}
		}
		places = places[block.Width():]
	}
	for _, root := range w.Roots {
		w.descend(root, 1<<len(w.sums)-1)
	}
	for _, place := range w.occupied {
		w.rowsWith[place] = 0
	}
	w.occupied = w.occupied[:0]
}

func (w *maskTraversal) descend(v int32, rows rowMask) {
	sparseSplits, rowsWith := w.sparseSplits, w.rowsWith
	for t := sparseSplits[v]; t.place != 0; v, t = t.zeroChild, sparseSplits[t.zeroChild] {
		if rowsWith[t.place]&rows == 0 {
			continue
		}
		var leaving rowMask
		for rest := rowsWith[t.place] & rows; rest != 0; rest &= rest - 1 {
			i := bits.TrailingZeros64(rest)
			if w.next(v, input.At(w.features, w.first+i, int(w.feature[v]))) != t.zeroChild {
				leaving |= 1 << i
			}
		}
		if leaving != 0 {
			w.descend(2*w.child[v]+1-t.zeroChild, leaving)
		}
		rows &^= leaving
		if rows == 0 {
			return
		}
	}
	for ; rows != 0; rows &= rows - 1 {
		w.sums[bits.TrailingZeros64(rows)] += float64(w.value[v])
	}
}
