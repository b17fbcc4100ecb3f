package stages

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

const (
	chunkBytes     = 128 << 20
	unmeasuredRows = 1 << 15
)

// measureChunk judges by the training rows how many rows' features fill a chunk.
func (m *Model) measureChunk() int {
	rowBytes := 4
	for i := range m.Extractors {
		if m.trainingBlocks(i) == "" {
			return unmeasuredRows
		}
		d := npy.At(m.trainingBlocks(i))
		for _, block := range sdk.ReadBlocks(d) {
			switch {
			case block.Dense != nil:
				rowBytes += 4 * block.Width()
			case block.Sparse != nil:
				rowBytes += 8 + 8*len(block.Sparse.Index)/max(block.Rows(), 1)
			}
		}
		_ = d.Close() // blocks that cannot be read fail the call that needs them
	}
	return max(chunkBytes/rowBytes, 1)
}

// Chunks cuts pairs into consecutive runs of at most the given number of rows.
func Chunks(pairs sdk.Pairs, rows int) []sdk.Pairs {
	var all []sdk.Pairs
	grid := pairs.Grid
	if grid == nil {
		for from := 0; from < pairs.Len(); from += rows {
			all = append(all, sdk.Pairs{List: pairs.List.Slice(from, min(from+rows, pairs.Len()))})
		}
		return all
	}
	if pairs.Len() == 0 {
		return nil
	}
	for anchors := range slices.Chunk(grid.Anchors, max(rows/len(grid.Candidates), 1)) {
		for candidates := range slices.Chunk(grid.Candidates, rows) {
			part := *grid
			part.Anchors, part.Candidates = anchors, candidates
			all = append(all, sdk.Pairs{Grid: &part})
		}
	}
	return all
}
