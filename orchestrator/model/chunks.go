package model

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

const (
	chunkBytes = 128 << 20
	// unmeasuredRows make a chunk where no training rows tell their size, and fewRows always fit in one.
	unmeasuredRows = 1 << 15
	fewRows        = 256
)

// chunkRows is how many of some rows' features fill a chunk.
func (p Part) chunkRows(rows int) int {
	if rows <= fewRows {
		return fewRows
	}
	rowBytes := 4
	for _, e := range p.Extractors {
		if e.Columns == "" {
			return unmeasuredRows
		}
		rowBytes += e.rowBytes()
	}
	return max(chunkBytes/rowBytes, 1)
}

// rowBytes judges by the training rows how large a row's features are.
func (e Extractor) rowBytes() (size int) {
	if e.RowBytes > 0 {
		return e.RowBytes
	}
	d := npy.At(e.Columns)
	for _, block := range sdk.ReadBlocks(d) {
		switch {
		case block.Dense != nil:
			size += 4 * block.Width()
		case block.Sparse != nil:
			size += 8 + 8*len(block.Sparse.Index)/max(block.Rows(), 1)
		}
	}
	_ = d.Close() // blocks that cannot be read fail the call that needs them
	return max(size, 1)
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
