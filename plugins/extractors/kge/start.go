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
	startStream = iota
	maskStream
	orderStream
	shuffleStream
	negativeStream
	validStream
)

// start gives a model its tables, with the weights that training begins from.
func (m *model) start(ctx context.Context, team *parallel.Team, s *settings, nodes int, seed uint64) error {
	for table, shape := range m.shapes(m.layout, nodes, len(m.relations)) {
		m.tables[table] = sdk.Matrix{Rows: shape[0], Cols: shape[1], Data: kernel.Alloc(shape[0] * shape[1])}
		err := team.Chunks(ctx, shape[0], 256, func(_, from, to int) {
			for row := from; row < to; row++ {
				m.startRow(table, row, s.spread, parallel.Stream(seed, startStream, table, row))
				m.constrain(table, row, s.unitBall)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (m *model) startRow(table, row int, spread float32, r parallel.Rand) {
	x := m.tables[table].Row(row)
	switch {
	case table == projectionTable && m.projection == linearMap{}:
		for k := range m.Dim {
			x[k*m.Dim+k] = 1
		}
	case table == relationTable && m.motion == rotation{}:
		r.FillUniform(x, math.Pi)
	default:
		r.FillUniform(x, spread)
	}
}

// freeCells marks the cells of TranSparse's matrices that training may change. A matrix has more
// of them the more it has to tell apart: its relation's pairs, or the nodes on its side.
func (m *model) freeCells(s *settings, lessons []lesson, seed uint64) []float32 {
	matrices := m.tables[projectionTable]
	sizes := make([]int, matrices.Rows)
	for i := range lessons {
		l := &lessons[i]
		if !m.Separate {
			sizes[m.relationRow(l.question)] = max(sizes[m.relationRow(l.question)], len(l.answers))
			continue
		}
		for asked := range tail + 1 {
			row := m.projectionRow(m.ask(l.relation, asked), l.asked)
			sizes[row] = max(sizes[row], len(l.seen))
		}
	}
	free, largest := sdk.NewMatrix(matrices.Rows, matrices.Cols), float64(max(slices.Max(sizes), 1))
	cells := byBand(m.Dim)
	for row, size := range sizes {
		if !s.structured {
			r := parallel.Stream(seed, maskStream, row)
			parallel.Shuffle(&r, cells[m.Dim:])
		}
		density := (1 - s.minSparseness) * float64(size) / largest
		for _, cell := range cells[:max(m.Dim, int(density*float64(len(cells))))] {
			free.Row(row)[cell] = 1
		}
	}
	return free.Data
}

// byBand lists the cells of a square matrix from the diagonal outwards, each beside its mirror image.
func byBand(dim int) []int {
	cells := make([]int, 0, dim*dim)
	for band := range dim {
		for k := range dim - band {
			if cells = append(cells, k*dim+k+band); band > 0 {
				cells = append(cells, (k+band)*dim+k)
			}
		}
	}
	return cells
}
