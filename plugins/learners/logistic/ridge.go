package logistic

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

const (
	memory = 6
	// While each step promises less than this share of the one before, no Hessian is needed.
	quickProgress = 0.4
	vectorChunk   = 1 << 14
)

// ridge descends under the L2 penalty by L-BFGS. It is preconditioned by the Hessian's diagonal at
// first, and by the whole Hessian if progress is slow and the iterations since the last one have cost
// as much as building it. So easy problems never pay for a costly Hessian, and hard ones get Newton's steps.
type ridge struct {
	data     *objective
	hessian  *hessian
	factor   *cholesky
	spent    float64 // since the Hessian was built
	promised float64 // by the previous step
	history  []correctionPair
	last     correctionPair // the weights and the gradient themselves, at the latest call
	spare    correctionPair
	scratch  []float64
}

// correctionPair is a step and what it did to the gradient.
type correctionPair struct {
	weights, gradient []float64
	curvature         float64 // their product
}

// newRidge begins with the whole Hessian if that costs no more than an iteration, or if the start is near the
// minimum, where it will stay valid.
func newRidge(data *objective, nearMinimum bool) *ridge {
	r := &ridge{
		data: data, hessian: newHessian(data), promised: math.Inf(-1), scratch: kernel.AllocOf[float64](data.width),
	}
	if nearMinimum || r.hessian.cost() <= data.passCost() {
		r.promised = 0
		r.spent = r.hessian.cost()
	}
	return r
}

func (*ridge) penalty(weights Model) float64 { return f64.SumOfSquares(weights) / 2 }

func (r *ridge) direction(ctx context.Context, step, weights Model, negligible float64) (float64, error) {
	r.remember(weights)
	r.spent += r.data.passCost()
	promised := r.solve(step)
	if slow := promised < quickProgress*r.promised; slow && r.spent > r.hessian.cost() {
		if err := r.refresh(ctx); err != nil {
			return 0, err
		}
		promised = r.solve(step)
	}
	// A history of short steps promises too little, so the preconditioner must agree.
	r.promised = promised
	if -promised <= negligible {
		r.precondition(r.scratch, r.last.gradient)
		if r.dot(r.scratch, r.last.gradient) <= 10*negligible {
			return 0, nil
		}
	}
	return promised, nil
}

func (r *ridge) refresh(ctx context.Context) error {
	matrix, err := r.hessian.build(ctx)
	if err != nil {
		return err
	}
	for j := range r.data.width {
		matrix[j*r.data.width+j]++
	}
	r.factor = factorize(matrix, r.data.width)
	r.history, r.spent = r.history[:0], 0
	return nil
}

func (r *ridge) remember(weights Model) {
	now, latest := r.spare, r.last
	if now.weights == nil {
		now = correctionPair{
			weights: kernel.AllocOf[float64](len(weights)), gradient: kernel.AllocOf[float64](len(weights)),
		}
	}
	latest.curvature = r.sum(func(from, to int) float64 {
		copy(now.weights[from:to], weights[from:to])
		f64.Add(now.gradient[from:to], r.data.gradient[from:to], weights[from:to])
		if latest.weights == nil {
			return 0
		}
		moved, changed := latest.weights[from:to], latest.gradient[from:to]
		f64.Sub(moved, now.weights[from:to], moved)
		f64.Sub(changed, now.gradient[from:to], changed)
		return f64.DotProduct(moved, changed)
	})
	r.last, r.spare = now, correctionPair{}
	if latest.curvature > 0 {
		r.history = append(r.history, latest)
	}
	if len(r.history) > memory {
		r.spare = r.history[0]
		r.history = slices.Delete(r.history, 0, 1)
	}
}

// solve is the two-loop recursion: step = −H⁻¹·gradient. It returns the slope along the step.
func (r *ridge) solve(step []float64) float64 {
	f64.Neg(step, r.last.gradient)
	var shares [memory]float64
	for i, c := range slices.Backward(r.history) {
		shares[i] = r.dot(c.weights, step) / c.curvature
		r.addScaled(step, -shares[i], c.gradient)
	}
	if len(r.history) > 0 {
		latest := r.history[len(r.history)-1]
		r.precondition(r.scratch, latest.gradient)
		f64.Scale(step, step, latest.curvature/r.dot(latest.gradient, r.scratch))
	}
	r.precondition(step, step)
	for i, c := range r.history {
		r.addScaled(step, shares[i]-r.dot(c.gradient, step)/c.curvature, c.weights)
	}
	return r.dot(step, r.last.gradient)
}

// precondition divides x by what is known of the Hessian.
func (r *ridge) precondition(dst, x []float64) {
	if r.factor != nil {
		copy(dst, x)
		r.factor.solve(dst)
		return
	}
	// This is the diagonal of centred columns: as they are, they all pull along with the bias.
	last := len(x) - 1
	bias, share := x[last], 1/(r.data.diagonal[last]+1)
	shift := r.sum(func(from, to int) (shift float64) {
		x := x[from:min(to, last)]
		dst, coupling, diagonal := dst[from:][:len(x)], r.data.coupling[from:][:len(x)], r.data.diagonal[from:][:len(x)]
		for j := range x {
			mean := coupling[j] * share
			dst[j] = (x[j] - mean*bias) / (math.Abs(diagonal[j]-mean*coupling[j]) + 1)
			shift += mean * dst[j]
		}
		return shift
	})
	dst[last] = bias*share - shift
}

// sum adds up the terms of fixed ranges of the weights, in order.
func (r *ridge) sum(term func(from, to int) float64) float64 {
	if r.data.width <= vectorChunk {
		return term(0, r.data.width)
	}
	terms := make([]float64, parallel.Count(r.data.width, vectorChunk))
	_ = r.data.team.Chunks(context.Background(), r.data.width, vectorChunk, func(_, from, to int) {
		terms[from/vectorChunk] = term(from, to)
	})
	return f64.Sum(terms)
}

func (r *ridge) dot(a, b []float64) float64 {
	return r.sum(func(from, to int) float64 { return f64.DotProduct(a[from:to], b[from:to]) })
}

func (r *ridge) addScaled(dst []float64, alpha float64, x []float64) {
	r.sum(func(from, to int) float64 {
		f64.AddScaled(dst[from:to], alpha, x[from:to])
		return 0
	})
}
