package sdk

import (
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/internal/index"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// source is a block as an extractor wrote it, from which a learner's features are cut.
type source struct {
	Block
	// pool, unless nil, gives the block's row for each of the call's rows.
	pool []int32
	// located is where a sparse block has each training column; nil if it has just those.
	located []int32
	// numbers gives for each column of a sparse block its number in the model at hand.
	numbers []int32
	buffer  []float32
}

// sources opens the blocks of a call with that many rows.
func (j *job) sources(rows *wire.Rows, count int) ([]*source, error) {
	var sources []*source
	for extractor, blocks := range rows.GetBlocks() {
		var pool []int32
		if blocks.Rows != "" {
			pool = block.ReadRowIndex(j.inputs.at(blocks.Rows))
		}
		for _, b := range ReadBlocks(j.inputs.at(blocks.Dir)) {
			b.Extractor = extractor
			if !covers(b.Rows(), pool, count) {
				return nil, fmt.Errorf("%s has %d rows, which do not fit the %d pairs", blocks.Dir, b.Rows(), count)
			}
			sources = append(sources, &source{Block: b, pool: pool})
		}
	}
	return sources, j.inputs.err()
}

func covers(rows int, pool []int32, count int) bool {
	if pool == nil {
		return rows == count
	}
	for i, row := range pool {
		if row < 0 || int(row) >= rows || i > 0 && row <= pool[i-1] {
			return false
		}
	}
	return len(pool) == count
}

// blockRows turns rows of the call into rows of the block.
func (s *source) blockRows(rows []int32) []int32 {
	if s.pool == nil {
		return rows
	}
	return index.Pick(s.pool, rows)
}

// view cuts features for one model.
type view struct {
	sources []*source
	columns []columnSet // for each source; empty unless it is sparse
	// factored says that factored blocks stay so.
	factored bool
}

// newView prepares sources for a model. An earlier view of them, and its features, are then void.
func newView(sources []*source, columns []columnSet, factored bool) view {
	for i, s := range sources {
		if s.Sparse != nil {
			s.numbers = columns[i].renumbering(s.Sparse.Cols, s.located)
		}
	}
	return view{sources, columns, factored}
}

// builtWidth is the number of columns that features has to compute.
func (v view) builtWidth() (width int) {
	for _, s := range v.sources {
		if s.Factored != nil && !v.factored {
			width += s.Width()
		}
	}
	return width
}

// features are those of some ascending rows. They are valid until the next call.
func (v view) features(rows []int32) Features {
	features := make(Features, len(v.sources))
	for i, s := range v.sources {
		features[i] = s.cut(s.blockRows(rows), v.columns[i], v.factored)
	}
	return features
}

func (s *source) cut(rows []int32, columns columnSet, factored bool) Block {
	b := Block{Columns: s.Columns, Extractor: s.Extractor}
	whole := len(rows) == s.Rows()
	switch {
	case s.Sparse != nil && whole && s.located == nil && len(columns.kept) == s.Sparse.Cols:
		b.Sparse = s.Sparse
	case s.Sparse != nil:
		b.Sparse = s.Sparse.Project(rows, s.numbers, len(columns.kept))
		b.Columns = columns.names
	case s.Factored != nil && factored && whole:
		b.Factored = s.Factored
	case s.Factored != nil && factored:
		b.Factored = s.Pick(rows).Factored
	case s.Dense != nil && index.IsRun(rows):
		b.Dense = new(s.Dense.Slice(int(rows[0]), int(rows[0])+len(rows)))
	default:
		size := len(rows) * s.Width()
		s.buffer = slices.Grow(s.buffer[:0], size)[:size]
		b.Dense = &Matrix{Rows: len(rows), Cols: s.Width(), Data: s.buffer}
		for i, row := range rows {
			s.Row(int(row), b.Dense.Row(i))
		}
	}
	return b
}
