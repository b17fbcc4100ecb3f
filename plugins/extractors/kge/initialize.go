package kge

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// What the random streams are for.
const (
	initStream = iota
	maskStream
	orderStream
	shuffleStream
	negativeStream
	validStream
)

// initialize gives a model its tables, with the weights that training begins from.
func (m *model) initialize(ctx context.Context, team *parallel.Team, s *settings, nodes int, seed uint64) error {
	for table, shape := range m.shapes(m.layout, nodes, len(m.relations)) {
		m.tables[table] = sdk.Matrix{Rows: shape[0], Cols: shape[1], Data: kernel.Alloc(shape[0] * shape[1])}
		err := team.Chunks(ctx, shape[0], 256, func(_, from, to int) {
			for row := from; row < to; row++ {
				m.initializeRow(table, row, s.initRange, parallel.Stream(seed, initStream, table, row))
				m.constrain(table, row, s.unitBall)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *model) initializeRow(table, row int, initRange float32, r parallel.Rand) {
	x := m.tables[table].Row(row)
	switch {
	case table == projectionTable && m.projection == linearMap{}:
		for k := range m.Dim {
			x[k*m.Dim+k] = 1
		}
	case table == relationTable && m.relationOp == rotation{}:
		r.FillUniform(x, math.Pi)
	default:
		r.FillUniform(x, initRange)
	}
}

// freeEntries marks the entries of TranSparse's matrices that training may change. A matrix has more
// of them the more it has to tell apart: its relation's pairs, or the nodes on its side.
func (m *model) freeEntries(s *settings, groups []queryGroup, seed uint64) []float32 {
	matrices := m.tables[projectionTable]
	sizes := make([]int, matrices.Rows)
	for i := range groups {
		group := &groups[i]
		if !m.Separate {
			sizes[m.relationRow(group.queryType)] = max(sizes[m.relationRow(group.queryType)], len(group.answers))
			continue
		}
		for predicted := range tail + 1 {
			row := m.projectionRow(m.queryTypeOf(group.relation, predicted), group.predicted)
			sizes[row] = max(sizes[row], len(group.seen))
		}
	}
	free, largest := sdk.NewMatrix(matrices.Rows, matrices.Cols), float64(max(slices.Max(sizes), 1))
	entries := byBand(m.Dim)
	for row, size := range sizes {
		if !s.structured {
			r := parallel.Stream(seed, maskStream, row)
			parallel.Shuffle(&r, entries[m.Dim:])
		}
		density := (1 - s.minSparseness) * float64(size) / largest
		for _, entry := range entries[:max(m.Dim, int(density*float64(len(entries))))] {
			free.Row(row)[entry] = 1
		}
	}
	return free.Data
}

// byBand lists the entries of a square matrix from the diagonal outwards, each beside its mirror image.
func byBand(dim int) []int {
	entries := make([]int, 0, dim*dim)
	for band := range dim {
		for k := range dim - band {
			entries = append(entries, k*dim+k+band)
			if band > 0 {
				entries = append(entries, (k+band)*dim+k)
			}
		}
	}
	return entries
}
