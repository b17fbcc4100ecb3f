package logistic

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f64"
)

const (
	memory = 8
	// tolerance bounds what is left to gain, as a share of the objective.
	tolerance = 1e-9
)

// ridge descends under the L2 penalty by L-BFGS. It is preconditioned by the Hessian's diagonal at
// first, and by the whole Hessian whenever the iterations since the last one have cost as much as
// building it. So easy problems never pay for a Hessian, and hard ones get Newton's steps.
type ridge struct {
	data     *objective
	hessian  *hessian
	factor   *cholesky
	spent    float64 // since the Hessian was built
	history  []change
	last     change // the weights and the gradient of the previous call
	gradient []float64
	scratch  []float64
}

// change is a step and what it did to the gradient.
type change struct {
	weights, gradient []float64
	curvature         float64 // their product
}

func newRidge(data *objective) *ridge {
	return &ridge{data: data, hessian: newHessian(data), gradient: make([]float64, data.width), scratch: make([]float64, data.width)}
}

func (*ridge) penalty(weights Model) float64 { return f64.SumOfSquares(weights) / 2 }

func (r *ridge) direction(ctx context.Context, step, weights Model, value float64) (float64, error) {
	f64.Add(r.gradient, r.data.gradient, weights)
	r.remember(weights)
	r.spent += r.data.passCost()
	if r.spent > r.hessian.cost() {
		if err := r.refresh(ctx); err != nil {
			return 0, err
		}
	}
	r.solve(step)
	promised := f64.DotProduct(step, r.gradient)
	if -promised <= tolerance*value {
		return 0, nil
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
	r.factor, r.history, r.spent = factorize(matrix, r.data.width), r.history[:0], 0
	return nil
}

func (r *ridge) remember(weights Model) {
	latest := r.last
	if latest.weights != nil {
		f64.Sub(latest.weights, weights, latest.weights)
		f64.Sub(latest.gradient, r.gradient, latest.gradient)
		if latest.curvature = f64.DotProduct(latest.weights, latest.gradient); latest.curvature > 0 {
			r.history, latest = append(r.history, latest), change{}
		}
	}
	if len(r.history) > memory {
		latest = r.history[0]
		r.history = slices.Delete(r.history, 0, 1)
	}
	r.last = change{weights: append(latest.weights[:0], weights...), gradient: append(latest.gradient[:0], r.gradient...)}
}

// solve is the two-loop recursion: step = −H⁻¹·gradient.
func (r *ridge) solve(step []float64) {
	f64.Neg(step, r.gradient)
	var shares [memory]float64
	for i, c := range slices.Backward(r.history) {
		shares[i] = f64.DotProduct(c.weights, step) / c.curvature
		f64.AddScaled(step, -shares[i], c.gradient)
	}
	r.precondition(step)
	if len(r.history) > 0 {
		latest := r.history[len(r.history)-1]
		copy(r.scratch, latest.gradient)
		r.precondition(r.scratch)
		f64.Scale(step, step, latest.curvature/f64.DotProduct(latest.gradient, r.scratch))
	}
	for i, c := range r.history {
		f64.AddScaled(step, shares[i]-f64.DotProduct(c.gradient, step)/c.curvature, c.weights)
	}
}

func (r *ridge) precondition(x []float64) {
	if r.factor != nil {
		r.factor.solve(x)
		return
	}
	for j, d := range r.data.diagonal[:len(x)] {
		x[j] /= d + 1
	}
}
