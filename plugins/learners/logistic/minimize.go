package logistic

import (
	"context"
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	maxIterations = 5000
	maxBacktracks = 60
	// tolerance is the share of the objective that may be left to gain. It grows with the
	// problem, where the same error in each weight adds up to more.
	tolerance = 1e-9
	// sufficient is the share of the promised decrease that a step must reach.
	sufficient = 1e-4
)

// method is a penalty, and a way to descend with it.
type method interface {
	penalty(weights Model) float64
	// direction writes a step from the weights, which are the ones evaluated last. It returns the
	// change that the slope promises, or 0 if what is left to gain is negligible.
	direction(ctx context.Context, step, weights Model, negligible float64) (float64, error)
}

// minimize follows a method's directions from some weights, and shortens the steps that overshoot.
func minimize(ctx context.Context, data *objective, m method, weights Model, report sdk.Reporter) (Model, error) {
	trial, step := kernel.AllocOf[float64](data.width), kernel.AllocOf[float64](data.width)
	value, err := data.evaluate(ctx, weights)
	// From a start that is worse than none, as huge values can give, the descent may stall.
	atZero := data.c * float64(len(data.labels)) * math.Ln2
	if err == nil && !(value+m.penalty(weights) <= atZero*(1+tolerance)) {
		clear(weights)
		value, err = data.evaluate(ctx, weights)
	}
	if err != nil {
		return nil, err
	}
	if !input.IsFinite(value + f64.Sum(data.diagonal)) {
		return nil, notFinite(data.features)
	}
	value += m.penalty(weights)
	negligible := tolerance * max(1, min(float64(len(data.labels))/2000, 100), min(float64(data.width)/200, 3000))
	for range maxIterations {
		promised, err := m.direction(ctx, step, weights, negligible*value)
		if err != nil || promised >= 0 {
			return weights, err
		}
		reached, err := backtrack(value, promised, func(length float64) (float64, error) {
			copy(trial, weights)
			f64.AddScaled(trial, length, step)
			loss, err := data.evaluate(ctx, trial)
			return loss + m.penalty(trial), err
		})
		if err != nil || reached >= value { // only rounding is left
			return weights, err
		}
		weights, trial = trial, weights
		value = reached
	}
	report.Logf("logistic regression had not converged after %d iterations; lower c, or use features of like scale",
		maxIterations)
	return weights, nil
}

// backtrack tries ever shorter steps, and returns the value of the first that is good enough, or
// else the value at the start.
func backtrack(start, promised float64, at func(length float64) (float64, error)) (float64, error) {
	length := 1.0
	for range maxBacktracks {
		value, err := at(length)
		if err != nil || value <= start+sufficient*length*promised {
			return value, err
		}
		shrink := 0.1
		if parabola := -promised * length / (2 * (value - start - promised*length)); parabola > shrink {
			shrink = min(parabola, 0.5)
		}
		length *= shrink
	}
	return start, nil
}
