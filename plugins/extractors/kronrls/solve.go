package kronrls

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

const (
	// largeSide is the number of nodes from which larger blocks pay.
	largeSide = 1024
	// rowsAtOnce is the rows that a worker takes at a time.
	rowsAtOnce = 128
)

var errSingular = errors.New("kronrls: the system is too near to singular; raise `sigma`")

// smooth overwrites Y with the fitted values K·(K + σ·I)⁻¹·Y, where K is the Kronecker product of the kernels of
// Y's rows and of its columns. It overwrites those too. A kernel with negative eigenvalues gets the least multiple
// of the identity added that removes them.
//
// The fitted values are Y − σ·A, where Krows·A·Kcolumns + σ·A = Y. In the basis of the eigenvectors of Kcolumns,
// column j of that is (μⱼ·Krows + σ·I)·a = y. So Krows, which should be the larger, needs no eigenvectors: once it is
// reduced to a band, each column is a cheap system of its own.
func smooth(ctx context.Context, team *parallel.Team, y, rows, columns kernel.View, sigma float64) error {
	var (
		values  []float64
		vectors kernel.View
		b       band
		q       orthogonal
	)
	err := both(ctx, team, rows.Rows < largeSide, func(team *parallel.Team) (err error) {
		values, vectors, err = eigen(ctx, team, columns)
		return err
	}, func(team *parallel.Team) (err error) {
		b, q, err = toBand(ctx, team, rows)
		return err
	})
	if err != nil {
		return err
	}
	a, err := sparseProduct(ctx, team, y, vectors)
	if err != nil {
		return err
	}
	if err := q.transposed().apply(ctx, team, padded(a)); err != nil {
		return err
	}
	if err := b.solveColumns(ctx, team, padded(a), values, sigma); err != nil {
		return err
	}
	if err := q.apply(ctx, team, padded(a)); err != nil {
		return err
	}
	return team.Chunks(ctx, y.Rows, productChunk(team, y.Rows), func(_, from, to int) {
		kernel.GemmAdd(y.RowRange(from, to), a.RowRange(from, to), vectors.T())
	})
}

// both does two jobs in turn or, if their steps are too small to share out, side by side on a thread each.
func both(ctx context.Context, team *parallel.Team, small bool, first, second func(*parallel.Team) error) error {
	if !small {
		return cmp.Or(first(team), second(team))
	}
	jobs, errs := [2]func(*parallel.Team) error{first, second}, [2]error{}
	err := team.For(ctx, len(jobs), func(_, i int) { errs[i] = jobs[i](parallel.NewTeam(1)) })
	return cmp.Or(err, errs[0], errs[1])
}

// solveColumns overwrites column j of a table with −σ·(μⱼ·B + σ·I)⁻¹ times it.
func (b band) solveColumns(
	ctx context.Context, team *parallel.Team, table kernel.View, mu []float64, sigma float64,
) error {
	// At this shift the band counts for nothing.
	const largest = 1e12
	solvers := parallel.PerWorker(team.Size(), func() *shifted { return newShifted(b) })
	muShift := max(-slices.Min(mu), 0)
	var failed atomic.Bool
	err := team.Chunks(ctx, table.Cols, lanes, func(worker, from, to int) {
		var scales, shifts [lanes]float32
		for lane := range lanes {
			scales[lane] = float32(min(sigma/(mu[min(from+lane, len(mu)-1)]+muShift), largest))
			shifts[lane] = scales[lane] + b.shift
		}
		if solvers(worker).factorize(&shifts) != [lanes]bool{} {
			failed.Store(true)
		}
		solvers(worker).solve(table.ColRange(from, to), &scales)
	})
	if failed.Load() {
		return errSingular
	}
	return err
}

// newTable is a table of zeros with room for [padded]. Its rows are an odd number of cache lines apart, so that those
// of a column do not compete for one place in the cache.
func newTable(rows, cols int) kernel.View {
	const cacheLine = 16
	step := parallel.Count(cols, lanes)*lanes + cacheLine
	return kernel.Shape(kernel.Alloc(rows*step), rows, step).ColRange(0, cols)
}

// padded is a table with the columns of zeros that make its width a multiple of the lanes.
func padded(table kernel.View) kernel.View {
	return table.ColRange(0, parallel.Count(table.Cols, lanes)*lanes)
}

// productChunk divides the rows or columns of a product among the workers. Its bits do not depend on how.
func productChunk(team *parallel.Team, n int) int {
	return min(parallel.Count(n, team.Size()*lanes)*lanes, 256)
}
