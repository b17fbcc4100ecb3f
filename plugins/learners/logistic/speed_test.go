package logistic

import (
	"math"
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
	"github.com/linklab/linklab/plugins/sdk"
)

func BenchmarkSpeedup(b *testing.B) {
	team := parallel.NewTeam(1)
	// fromZero solves by one method, without a warm start.
	fromZero := func(train sdk.Examples, newMethod func(*objective) method) func() {
		return func() {
			data := newObjective(team, train.Features, train.Labels, 1)
			_, _ = minimize(b.Context(), data, newMethod(data), make(Model, data.width), nil)
		}
	}
	l2 := func(data *objective) method { return newRidge(data, false) }
	againstTrain := func(train sdk.Examples) func(*testing.B) {
		return func(b *testing.B) {
			benchtest.Compare(b, fromZero(train, l2), func() {
				_, _ = Defaults.Train(b.Context(), sdk.Call{Threads: 1}, train.Features, train.Labels)
			})
		}
	}
	b.Run("start from the dual", againstTrain(learnertest.Label(1, learnertest.Sparse(2, 3000, 30_000, 0.003))))
	b.Run("prefetched rows", func(b *testing.B) {
		const rows, cols, perRow = 50_000, 500_000, 50
		m, labels, r := &sdk.CSR{Cols: cols, Start: []int64{0}}, make([]uint8, rows), parallel.Stream(1)
		for row := range labels {
			for k := range perRow {
				m.Index, m.Value = append(m.Index, int32(k*cols/perRow+r.IntN(cols/perRow))), append(m.Value, 1)
			}
			m.Start = append(m.Start, int64(len(m.Index)))
			labels[row] = uint8(r.IntN(2))
		}
		data := newObjective(team, sdk.Features{{Sparse: m}}, labels, 1)
		benchtest.Toggle(b, &rowsAhead, 0, func() { startFromDual(b.Context(), data, make(Model, data.width)) })
	})
	b.Run("start from a sample", againstTrain(learnertest.Label(1, learnertest.Dense(2, 100_000, 64))))

	correlated := learnertest.Label(1, learnertest.Dense(2, 10_000, 64))
	for i := range correlated.Len() {
		row := correlated.Features[0].Dense.Row(i)
		for j := 1; j < len(row); j++ {
			row[j] += row[j-1]
		}
	}
	b.Run("Hessian preconditioner", func(b *testing.B) {
		benchtest.Compare(b, fromZero(correlated, func(data *objective) method {
			r := newRidge(data, false)
			r.hessian.rowCost, r.spent = math.Inf(1), 0
			return r
		}), fromZero(correlated, l2))
	})
	b.Run("L1 with the whole Hessian", func(b *testing.B) {
		benchtest.Compare(b,
			fromZero(correlated, func(data *objective) method {
				return &lasso{data: data, model: newColumnModel(data)}
			}),
			fromZero(correlated, func(data *objective) method { return newLasso(data) }))
	})
	b.Run("factored grid", func(b *testing.B) {
		grid, model := sdk.Features{learnertest.Grid(1, 64, 1000, 64, sdk.Product)}, make(Model, 65)
		scoring := func(features sdk.Features) func() {
			return func() { _, _ = model.Score(b.Context(), 1, features, features.Rows()) }
		}
		benchtest.Compare(b, scoring(learnertest.Slice(grid, 0, grid.Rows())), scoring(grid))
	})
}
