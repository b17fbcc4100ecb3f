package trees

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	// A block with a value in one entry of denseSparsity is quicker to handle as a dense one.
	denseSparsity = 8
	// maxDensified bounds its width, as a dense column has room for maxBins in every histogram.
	maxDensified = 4096
	// strip is the number of dense columns that are handled together: a cache line of values, and
	// histograms that fill the fastest cache.
	strip       = 16
	columnChunk = 1024
)

// table holds the training rows' features as bins. It lacks the columns that cannot split.
type table struct {
	rows, width int
	columns     []column // the dense ones first
	dense       int
	// totalBins is the length of a histogram of all columns.
	totalBins int
	// The sparse columns' values by row: those of row i are entries[start[i]:start[i+1]].
	start   []int
	entries []entry
}

// column is a feature in bins. Bin b has the values above cuts[b−1] and up to cuts[b].
type column struct {
	feature int32 // among all blocks' columns
	offset  int32 // of its first bin in a histogram
	zero    uint8 // the bin of the rows that a sparse column does not list
	cuts    []float32
	rows    []int32 // ascending; nil if the column is dense
	bins    []uint8 // of all rows, or of those listed
}

type entry struct{ column, bin int32 }

// in is the column's part of a histogram of all columns.
func (c *column) in(histogram []stat) []stat { return histogram[c.offset:][:len(c.cuts)+1] }

// binTraining checks and bins the training rows. Sparse columns need minLeaf values to be kept.
func binTraining(ctx context.Context, fit *sdk.LearnerFit, minLeaf int) (*table, error) {
	if err := cmp.Or(input.Check(fit), input.CheckFinite(fit.Train.Features)); err != nil {
		return nil, err
	}
	t := &table{rows: len(fit.Train.Labels)}
	var sparse []column
	for _, block := range fit.Train.Features {
		var columns []column
		var err error
		if block.Width() <= maxDensified {
			block = input.Densify(block, denseSparsity)
		}
		if block.Sparse != nil {
			columns, err = binSparse(ctx, fit.Threads, block.Sparse, t.width, minLeaf)
			sparse = append(sparse, columns...)
		} else {
			columns, err = binDense(ctx, fit.Threads, block, t.width)
			t.columns = append(t.columns, columns...)
		}
		if err != nil {
			return nil, err
		}
		t.width += block.Width()
	}
	t.dense = len(t.columns)
	t.columns = append(t.columns, sparse...)
	t.assignOffsets()
	t.indexRows()
	return t, nil
}

func binDense(ctx context.Context, threads int, block sdk.Block, first int) ([]column, error) {
	rows, columns := block.Rows(), make([]column, block.Width())
	type scratch struct {
		binner
		values []float32
	}
	scratches := make([]scratch, max(threads, 1))
	err := parallel.Chunks(ctx, threads, len(columns), strip, func(worker, from, to int) {
		s := &scratches[worker]
		s.values = slices.Grow(s.values[:0], (to-from)*rows)[:(to-from)*rows]
		input.Columns(s.values, block, from, to)
		for j := from; j < to; j++ {
			values := s.values[(j-from)*rows:][:rows]
			columns[j] = s.column(first+j, values, rows)
		}
	})
	return slices.DeleteFunc(columns, isConstant), err
}

func binSparse(ctx context.Context, threads int, m *sdk.CSR, first, minLeaf int) ([]column, error) {
	byColumn := input.Transpose(m, threads)
	chunks, binners := make([][]column, parallel.Count(m.Cols, columnChunk)), make([]binner, max(threads, 1))
	err := parallel.Chunks(ctx, threads, m.Cols, columnChunk, func(worker, from, to int) {
		var kept []column
		for j := from; j < to; j++ {
			if rows, values := byColumn.Row(j); len(rows) >= minLeaf {
				c := binners[worker].column(first+j, values, m.Rows())
				c.rows = rows
				kept = append(kept, c)
			}
		}
		chunks[from/columnChunk] = slices.DeleteFunc(kept, isConstant)
	})
	return slices.Concat(chunks...), err
}

func (b *binner) column(feature int, values []float32, rows int) column {
	c := column{feature: int32(feature), cuts: b.cuts(values, rows)}
	if !isConstant(c) {
		zero, _ := slices.BinarySearch(c.cuts, 0)
		c.zero, c.bins = uint8(zero), make([]uint8, len(values))
		assignBins(c.bins, values, c.cuts)
	}
	return c
}

func isConstant(c column) bool { return len(c.cuts) == 0 }

// assignOffsets gives dense columns whole strips of maxBins each, and sparse ones what they need.
func (t *table) assignOffsets() {
	t.totalBins = parallel.Count(t.dense, strip) * strip * maxBins
	for j := range t.columns {
		c := &t.columns[j]
		if j < t.dense {
			c.offset = int32(j * maxBins)
		} else {
			c.offset = int32(t.totalBins)
			t.totalBins += len(c.cuts) + 1
		}
	}
}

func (t *table) indexRows() {
	t.start = make([]int, t.rows+1)
	for _, c := range t.columns[t.dense:] {
		for _, row := range c.rows {
			t.start[row+1]++
		}
	}
	for row := range t.rows {
		t.start[row+1] += t.start[row]
	}
	t.entries = kernel.AllocOf[entry](t.start[t.rows])
	next := slices.Clone(t.start)
	for j, c := range t.columns {
		for k, row := range c.rows {
			t.entries[next[row]] = entry{int32(j), c.offset + int32(c.bins[k])}
			next[row]++
		}
	}
}

func (t *table) entriesOf(row int32) []entry { return t.entries[t.start[row]:t.start[row+1]] }
