package trees

import (
	"context"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const tileRows = 256

// maxTileWidth is the number of used columns above which sparse rows are not worth a dense tile.
var maxTileWidth = 512

// scorer finds the rows' leaves. Both of its ways add them up in the order of the trees.
type scorer struct {
	*ensemble
	batch int
	// start returns a worker's function that adds up the leaves of up to batch rows from first on.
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
				usedSparse += number.OneIf(block.Sparse != nil)
			}
		}
		rest = rest[block.Width():]
	}
	if usedSparse > maxTileWidth {
		return &scorer{e, tileRows, newMaskScorer(e, places, int(used)).start}
	}
	tiled := newTileScorer(e, places, int(used))
	return &scorer{e, tiled.batch(), tiled.start}
}

// score takes short sparse rows once each: most candidates of a ranking have no path, or the same few.
func (s *scorer) score(ctx context.Context, threads int, features sdk.Features, rows int) ([]float32, error) {
	const shortRow = 4
	if len(features) != 1 || features[0].Sparse == nil || input.Stored(features[0]) > shortRow*rows {
		return s.scoreEach(ctx, threads, features, rows)
	}
	distinct, places := input.Distinct(features[0].Sparse)
	known, err := s.scoreEach(ctx, threads, sdk.Features{{Sparse: distinct}}, distinct.Rows())
	scores := make([]float32, rows)
	for row, place := range places {
		scores[row] = known[place]
	}
	return scores, err
}

func (s *scorer) scoreEach(ctx context.Context, threads int, features sdk.Features, rows int) ([]float32, error) {
	scores := make([]float32, rows)
	workers := make([]func([]float64, sdk.Features, int), max(threads, 1))
	batch := min(s.batch, max(parallel.Count(rows, len(workers)), tileRows))
	return scores, parallel.Chunks(ctx, threads, rows, batch, func(worker, from, to int) {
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
