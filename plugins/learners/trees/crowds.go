package trees

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// A crowd is a set of up to crowdRows rows, with a bit for each.
type crowd = uint64

const crowdRows = 64

// crowdWalker scores wide sparse rows, whose trees are thousands of levels deep. Nearly all rows lack
// a split's column and go the way of a zero, so they walk as a crowd and only the others are looked at.
type crowdWalker struct {
	*ensemble
	// places numbers the columns that splits use from 1. All others share place 0.
	places []int32
	width  int
	turns  []turn // for each vertex
}

// turn is a split's column, and the child that a zero leads to. A leaf has place 0.
type turn struct{ place, zero int32 }

func newCrowdWalker(e *ensemble, places []int32, used int) *crowdWalker {
	w := &crowdWalker{ensemble: e, places: places, width: used + 1, turns: make([]turn, len(e.child))}
	for v, child := range e.child {
		if child != 0 {
			w.turns[v] = turn{places[e.feature[v]], e.next(int32(v), 0)}
		}
	}
	return w
}

func (w *crowdWalker) start() func([]float64, sdk.Features, int) {
	walk := crowdWalk{crowdWalker: w, holders: make([]crowd, w.width)}
	return func(sums []float64, features sdk.Features, first int) {
		walk.features, walk.first = features, first
		for walk.sums = range slices.Chunk(sums, crowdRows) {
			walk.run()
			walk.first += crowdRows
		}
	}
}

// crowdWalk takes the rows from first on down all trees.
type crowdWalk struct {
	*crowdWalker
	features sdk.Features
	first    int
	sums     []float64
	// holders are, for each place, the rows that have a value there. held lists the places with any.
	holders []crowd
	held    []int32
}

func (w *crowdWalk) run() {
	places := w.places
	for _, block := range w.features {
		for i := range w.sums {
			from := len(w.held)
			if block.Sparse == nil {
				w.held = append(w.held, places[:block.Width()]...)
			} else {
				columns, _ := block.Sparse.Row(w.first + i)
				w.held = append(w.held, columns...)
				for k, j := range columns {
					w.held[from+k] = places[j]
				}
			}
			for _, place := range w.held[from:] {
				w.holders[place] |= 1 << i
			}
		}
		places = places[block.Width():]
	}
	for _, root := range w.Roots {
		w.descend(root, 1<<len(w.sums)-1)
	}
	for _, place := range w.held {
		w.holders[place] = 0
	}
	w.held = w.held[:0]
}

func (w *crowdWalk) descend(v int32, rows crowd) {
	turns, holders := w.turns, w.holders
	for t := turns[v]; t.place != 0; v, t = t.zero, turns[t.zero] {
		if holders[t.place]&rows == 0 {
			continue
		}
		var leaving crowd
		for rest := holders[t.place] & rows; rest != 0; rest &= rest - 1 {
			if i := bits.TrailingZeros64(rest); w.next(v, input.At(w.features, w.first+i, int(w.feature[v]))) != t.zero {
				leaving |= 1 << i
			}
		}
		if leaving != 0 {
			w.descend(2*w.child[v]+1-t.zero, leaving)
		}
		if rows &^= leaving; rows == 0 {
			return
		}
	}
	for ; rows != 0; rows &= rows - 1 {
		w.sums[bits.TrailingZeros64(rows)] += float64(w.value[v])
	}
}
