package kge

import (
	"context"
	"math"
	"math/bits"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// An updater makes one step from the gradients of a batch's chunks. Rows are divided among shards
// that work side by side. Each row's gradients are added in the order of the chunks, so the number
// of shards, like that of threads, leaves no trace in the result.
type updater struct {
	*model
	unitBall   bool
	optimizers [numTables]*optim.Optimizer
	// free is 1 for each entry of the projections that may change, or empty if all may.
	free   []float32
	shift  int
	shards []shard
}

type shard struct {
	sums []rowSum
	// sumOf is, for each of the shard's rows, 1 + its position in sums, or 0.
	sumOf []int32
	_     [64]byte // keeps shards out of each other's cache lines
}

type rowSum struct {
	row  int
	grad []float32
}

func newUpdater(m *model, s *settings, free []float32, threads int) *updater {
	u := &updater{model: m, unitBall: s.unitBall, free: free, shift: bits.Len(uint(4*(threads-1)) / 2)}
	u.shards = make([]shard, 1<<u.shift)
	rows := 0
	for i, table := range m.tables {
		u.optimizers[i] = optim.New(s.optimizer, s.rate, table.Data)
		rows = max(rows, table.Rows)
	}
	for i := range u.shards {
		u.shards[i].sumOf = make([]int32, rows>>u.shift+1)
	}
	return u
}

// projectionPace slows the projections: each of their weights acts on every node.
const projectionPace = 0.1

func (u *updater) step(ctx context.Context, team *parallel.Team, gradients []gradient, rate float32) error {
	for table, o := range u.optimizers {
		o.Rate = rate
		if table == projectionTable {
			o.Rate *= projectionPace
		}
		o.Begin()
	}
	return team.For(ctx, len(u.shards), func(_, shard int) {
		for table := range numTables {
			u.apply(table, u.sum(shard, table, gradients))
		}
	})
}

// sum adds up each row's gradients in the place of the first.
func (u *updater) sum(shard, table int, gradients []gradient) []rowSum {
	s, mask := &u.shards[shard], len(u.shards)-1
	s.sums = s.sums[:0]
	for i := range gradients {
		part := &gradients[i].tables[table]
		for position, row := range part.rows {
			if int(row)&mask != shard {
				continue
			}
			if at := &s.sumOf[row>>u.shift]; *at == 0 {
				s.sums = append(s.sums, rowSum{int(row), part.values.Row(position)})
				*at = int32(len(s.sums))
			} else {
				kernel.Axpy(s.sums[*at-1].grad, 1, part.values.Row(position))
			}
		}
	}
	for _, sum := range s.sums {
		s.sumOf[sum.row>>u.shift] = 0
	}
	return s.sums
}

func (u *updater) apply(table int, sums []rowSum) {
	o, width := u.optimizers[table], u.tables[table].Cols
	for _, sum := range sums {
		if table == projectionTable && len(u.free) > 0 {
			kernel.Mul(sum.grad, sum.grad, u.free[sum.row*width:])
		}
		o.Update(sum.row*width, sum.grad)
		u.constrain(table, sum.row, u.unitBall)
	}
}

// constrain brings a row back to what the model allows.
func (m *model) constrain(table, row int, unitBall bool) {
	x := m.tables[table].Row(row)
	switch {
	case table == projectionTable:
		if m.projection == (hyperplane{}) {
			kernel.Scale(x, 1/length(x), x)
			dropAlong(m.tables[relationTable].Row(row), x)
		}
		return
	case table == relationTable && m.relations[row%len(m.relations)].Symmetric:
		m.relationOp.symmetrize(x)
	}
	if unitBall && (table == nodeTable || m.relationOp != rotation{}) {
		if l := length(x); l > 1 {
			kernel.Scale(x, 1/l, x)
		}
	}
}

func length(x []float32) float32 { return float32(math.Sqrt(float64(kernel.Dot(x, x)))) }
