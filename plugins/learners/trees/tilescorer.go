package trees

import (
	"slices"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// tileStride keeps a tile's columns from falling on the same sets of the cache.
const tileStride = tileRows + 16

// tileScorer scores a tile of rows at a time, so that no row waits for a load or a mispredicted branch.
type tileScorer struct {
	*ensemble
	// places gives each column's place in a tile. All that no split uses share place 0.
	places []int32
	width  int
	packed []packedSplit // each at half its left child's number, which leaves no gaps for the leaves
}

// packedSplit is a split, laid out for walking.
type packedSplit struct {
	place     int32 // times tileStride
	threshold float32
	children  [2]int32 // the complement of those that are leaves
}

const splitBytes = 16

func newTileScorer(e *ensemble, places []int32, used int) *tileScorer {
	w := &tileScorer{
		ensemble: e, places: places, width: used + 1, packed: kernel.AllocOf[packedSplit](len(e.child) / 2),
	}
	for v, child := range e.child {
		if child != 0 {
			w.packed[child/2] = packedSplit{
				places[e.feature[v]] * tileStride, e.value[v], [2]int32{w.reference(child), w.reference(child + 1)},
			}
		}
	}
	return w
}

func (w *tileScorer) reference(v int32) int32 {
	if w.child[v] == 0 {
		return ^v
	}
	return w.child[v] / 2
}

// cacheBytes is about what a core's own cache holds.
var cacheBytes = 600 << 10

// batch is the number of rows that go down a tree before the next. Trees that outgrow the cache
// are fetched once for as many tiles as fit in it.
func (w *tileScorer) batch() int {
	const valueBytes, mostTiles = 4, 8
	if len(w.packed)*splitBytes <= cacheBytes {
		return tileRows
	}
	return tileRows * min(max(cacheBytes/(w.width*tileStride*valueBytes), 1), mostTiles)
}

func (w *tileScorer) start() func([]float64, sdk.Features, int) {
	var tiles [][]float32
	stack := make([]float32, (mostSplits+1)*tileRows)
	var reader input.Reader
	return func(sums []float64, features sdk.Features, first int) {
		parts := slices.Collect(slices.Chunk(sums, tileRows))
		for i, part := range parts {
			if i == len(tiles) {
				tiles = append(tiles, make([]float32, w.width*tileStride))
			}
			w.fillTile(tiles[i], features, first+i*tileRows, len(part), &reader)
		}
		for tree, root := range w.Roots {
			// Fetching a tree in order is quicker than missing it split by split, if the rows visit much of it.
			if splits := w.splits(tree); splits > mostSplits && splits <= min(cacheBytes/splitBytes, 32*len(sums)) {
				huge.Prefetch(w.packed[(root+1)/2:][:splits])
			}
			for i, part := range parts {
				w.addTree(part, tree, tiles[i], stack)
			}
		}
	}
}

// mostSplits bounds the trees in which trying all splits with vectors beats finding the way. Wider
// vectors than AVX2's gain little, as the calls then cost more than the work.
var mostSplits = 20 * min(kernel.ChooseLanes(), 8)

func (w *tileScorer) addTree(sums []float64, tree int, tile, stack []float32) {
	if splits := w.splits(tree); splits > 0 && splits <= mostSplits {
		padded := parallel.Count(len(sums), kernel.ChooseStep) * kernel.ChooseStep
		for i, value := range w.evaluate(w.reference(w.Roots[tree]), tile, stack, padded)[:len(sums)] {
			sums[i] += float64(value)
		}
		return
	}
	var at [tileRows]int32
	descend(&at, len(sums), w.reference(w.Roots[tree]), w.packed, tile)
	for i := range sums {
		sums[i] += float64(w.value[^at[i]])
	}
}

// evaluate tries all splits below a reference on all rows. It gives a leaf's one value, or else the rows'
// values at the start of stack.
func (w *tileScorer) evaluate(ref int32, tile, stack []float32, count int) []float32 {
	if ref < 0 {
		return w.value[^ref:][:1]
	}
	f := &w.packed[ref]
	below := w.evaluate(f.children[0], tile, stack, count)
	// A leaf takes no room on the stack.
	above := w.evaluate(f.children[1], tile, stack[count*number.OneIf(f.children[0] >= 0):], count)
	kernel.Choose(stack[:count], tile[f.place:], f.threshold, below, above)
	return stack[:count]
}

// fillTile copies the used columns of some rows into a tile, column after column.
func (w *tileScorer) fillTile(tile []float32, features sdk.Features, first, count int, reader *input.Reader) {
	if slices.ContainsFunc(features, func(b sdk.Block) bool { return b.Sparse != nil }) {
		clear(tile)
	}
	places := w.places
	for _, block := range features {
		width := block.Width()
		if block.Sparse != nil {
			for i := range count {
				columns, values := block.Sparse.Row(first + i)
				for k, j := range columns {
					tile[int(places[j])*tileStride+i] = values[k]
				}
			}
		} else {
			rows := reader.Rows(block, first, first+count)
			for j, place := range places[:width] {
				for i := 0; i < count && place != 0; i++ {
					tile[int(place)*tileStride+i] = rows[i*width+j]
				}
			}
		}
		places = places[width:]
	}
}

// descend takes the rows down level by level, and sets at[i] to the complement of row i's leaf.
func descend(at *[tileRows]int32, count int, root int32, packed []packedSplit, tile []float32) {
	var active [tileRows]uint8
	for i := range count {
		at[i], active[i] = root, uint8(i)
	}
	for count > 0 && root >= 0 {
		kept := 0
		for _, i := range active[:count] {
			f := &packed[at[i]]
			next := f.children[number.OneIf(tile[int(f.place)+int(i)] > f.threshold)&1]
			at[i], active[uint8(kept)] = next, i
			kept += int(uint32(^next) >> 31)
		}
		count = kept
	}
}
