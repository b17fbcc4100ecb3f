package logistic

import (
	"context"
	"math"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

const (
	// dualTolerance is the share of all sweeps' gain below which a sweep is the last.
	dualTolerance = 2e-6
	// Sweeps also end once one gains more than this share of the one before: they have begun to creep.
	dualCreep = 0.75
)

// rowsAhead is how long before its step a row is prefetched.
var rowsAhead = 2

// dual is coordinate ascent on the dual problem of the L2 penalty (Yu, Huang and Lin 2011). Rows with
// columns of their own hardly interact, so a few sweeps do the work of many passes over the primal.
// It only finds a start, and so keeps the weights in single precision, of which more fit the cache.
type dual struct {
	data    *objective
	rows    []dualRow
	order   []int32
	weights []float32
}

// dualRow adds alpha times its features, signed by its label, to the weights; alpha is C·σ(logit).
type dualRow struct{ logit, alpha, squares float64 }

func (o *objective) isWideAndSparse() bool { return o.width > len(o.labels) && o.isSparse() }

// startFromDual sets the weights to near the minimum, if the values suit single precision.
func startFromDual(ctx context.Context, data *objective, weights Model) {
	count := len(data.labels)
	d := dual{data, make([]dualRow, count), make([]int32, count), kernel.Alloc(data.width)}
	for i := range count {
		d.order[i] = int32(i)
		d.rows[i].squares = 1
		for _, p := range data.parts {
			_, values := p.Sparse.Row(i)
			d.rows[i].squares += float64(kernel.Dot(values, values))
		}
	}
	random := parallel.Stream(0)
	for gained, before := 0.0, math.Inf(1); ctx.Err() == nil; {
		parallel.Shuffle(&random, d.order)
		gain := d.sweep()
		gained += gain
		if !(gain > dualTolerance*gained && gain < dualCreep*before) {
			break
		}
		before = gain
	}
	for j, w := range d.weights {
		weights[j] = float64(w)
	}
}

func (d *dual) sweep() (gain float64) {
	bias, last := &d.weights[len(d.weights)-1], len(d.order)-1
	for n, i := range d.order {
		d.prefetch(int(d.order[min(n+rowsAhead, last)]), int(d.order[min(n+3*rowsAhead, last)]))
		row, sign, logit := &d.rows[i], 2*float64(d.data.labels[i])-1, *bias
		for _, p := range d.data.parts {
			columns, values := p.Sparse.Row(int(i))
			logit += sparseDot(columns, values, d.weights[p.offset:])
		}
		var share float64
		row.logit, share = solveRow(row.logit, d.data.c*row.squares, sign*float64(logit)-row.squares*row.alpha)
		by := d.data.c*share - row.alpha
		row.alpha = row.alpha + by
		gain = gain + row.squares*by*by
		step := float32(sign * by)
		*bias += step
		for _, p := range d.data.parts {
			columns, values := p.Sparse.Row(int(i))
			addSparse(d.weights[p.offset:], step, columns, values)
		}
	}
	return gain
}

// prefetch starts to load a row, and the place where a later one begins.
func (d *dual) prefetch(row, later int) {
	huge.Prefetch(d.rows[row:][:1])
	for _, p := range d.data.parts {
		columns, values := p.Sparse.Row(row)
		huge.Prefetch(columns)
		huge.Prefetch(values)
		huge.Prefetch(p.Sparse.Start[later:][:2])
	}
}

func addSparse[T float32 | float64](vector []T, factor T, index []int32, values []float32) {
	values = values[:len(index)]
	for k, j := range index {
		vector[j] += factor * T(values[k])
	}
}

// solveRow finds the t at which t + a·σ(t) + b is 0, and σ(t), by Newton's method from a guess. On the
// root's side of 0 the curve bends one way only, so steps that stay there converge.
func solveRow(t, a, b float64) (root, sigmoid float64) {
	const mostSteps, closeEnough = 50, 0.1
	side := -math.Copysign(1, a/2+b)
	for range mostSteps {
		t = side * max(side*t, 0)
		sigmoid = 1 / (1 + math.Exp(-t))
		step := (t + a*sigmoid + b) / (1 + a*sigmoid*(1-sigmoid))
		t -= step
		if math.Abs(step) < closeEnough {
			return t, sigmoid * (1 - (1-sigmoid)*step)
		}
	}
	return t, sigmoid
}
