package trees

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	tileRows = 256
	// maxTileWidth is the number of used columns above which sparse rows are not worth spreading out.
	maxTileWidth = 512
)

// scorer finds the rows' leaves. Both of its ways add them up in the order of the trees.
type scorer struct {
	*ensemble
	// start returns a worker's function that adds up the leaves of the rows from first on.
	start func() func(sums []float64, features sdk.Features, first int)
}

// newScorer prepares for features of the given kinds.
func newScorer(e *ensemble, features sdk.Features) *scorer {
	places := make([]int32, e.Width)
	for v, child := range e.child {
		if child != 0 {
			places[e.feature[v]] = 1
		}
	}
	used, usedSparse := int32(0), 0
	rest := places
	for _, block := range features {
		for j, isUsed := range rest[:block.Width()] {
			if isUsed != 0 {
				used++
				rest[j] = used
				usedSparse += oneIf(block.Sparse != nil)
			}
		}
		rest = rest[block.Width():]
	}
	if usedSparse > maxTileWidth {
		return &scorer{e, newShortcuts(e).start}
	}
	return &scorer{e, newWalker(e, places, int(used)).start}
}

func (s *scorer) score(ctx context.Context, threads int, features sdk.Features, rows int) ([]float32, error) {
	scores := make([]float32, rows)
	workers := make([]func([]float64, sdk.Features, int), max(threads, 1))
	return scores, parallel.Chunks(ctx, threads, rows, tileRows, func(worker, from, to int) {
		if workers[worker] == nil {
			workers[worker] = s.start()
		}
		sums := make([]float64, to-from)
		workers[worker](sums, features, from)
		for i, sum := range sums {
			scores[from+i] = float32(s.Bias + s.Scale*sum)
		}
	})
}

// walker takes a tile of rows down each tree level by level, so that no row waits for a load or a
// mispredicted branch.
type walker struct {
	*ensemble
	// places gives each column's place in a tile. All that no split uses share place 0.
	places []int32
	width  int
	forks  []fork // for each vertex
}

// fork is a split, laid out for walking.
type fork struct {
	place     int32 // times tileStride
	threshold float32
	children  [2]int32 // the complement of those that are leaves
}

func newWalker(e *ensemble, places []int32, used int) *walker {
	w := &walker{ensemble: e, places: places, width: used + 1, forks: make([]fork, len(e.child))}
	for v, child := range e.child {
		if child != 0 {
			w.forks[v] = fork{places[e.feature[v]] * tileStride, e.value[v], [2]int32{w.link(child), w.link(child + 1)}}
		}
	}
	return w
}

// tileStride keeps a tile's columns from falling on the same sets of the cache.
const tileStride = tileRows + 16

func (w *walker) link(v int32) int32 {
	if w.child[v] == 0 {
		return ^v
	}
	return v
}

func (w *walker) start() func([]float64, sdk.Features, int) {
	tile := make([]float32, w.width*tileStride)
	var reader input.Reader
	return func(sums []float64, features sdk.Features, first int) {
		w.spread(tile, features, first, len(sums), &reader)
		var at [tileRows]int32
		for _, root := range w.Roots {
			descend(&at, len(sums), w.link(root), w.forks, tile)
			for i := range sums {
				sums[i] += float64(w.value[^at[i]])
			}
		}
	}
}

// spread copies the used columns of some rows into a tile, column after column.
func (w *walker) spread(tile []float32, features sdk.Features, first, count int, reader *input.Reader) {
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

// descend sets at[i] to the complement of row i's leaf.
func descend(at *[tileRows]int32, count int, root int32, forks []fork, tile []float32) {
	var active [tileRows]uint8
	for i := range count {
		at[i], active[i] = root, uint8(i)
	}
	for count > 0 && root >= 0 {
		kept := 0
		for _, i := range active[:count] {
			f := &forks[at[i]]
			next := f.children[oneIf(tile[int(f.place)+int(i)] > f.threshold)&1]
			at[i], active[uint8(kept)] = next, i
			kept += int(uint32(^next) >> 31)
		}
		count = kept
	}
}
