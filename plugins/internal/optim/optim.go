// Package optim moves weights against their gradients.
package optim

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
)

// Method is a rule for the size of each weight's step.
type Method string

// The methods, as a spec names them.
const (
	SGD     Method = "sgd"
	Adagrad Method = "adagrad"
	Adam    Method = "adam"
)

// States is how many numbers the method keeps for each weight.
func (m Method) States() int {
	switch m {
	case Adagrad:
		return 1
	case Adam:
		return 2
	default:
		return 0
	}
}

// Optimizer updates one array of weights, as a whole or in parts.
type Optimizer struct {
	// Rate may change between steps. Beta1 and Beta2 are Adam's, and start at 0.9 and 0.999.
	Rate, Beta1, Beta2 float32

	method                 Method
	weights, mean, squares []float32
	steps                  float64
	// Adam's moments start at 0, and these make up for it.
	meanShare, rootShare float32
}

// New returns an optimizer that changes weights in place.
func New(method Method, rate float32, weights []float32) *Optimizer {
	o := &Optimizer{Rate: rate, Beta1: 0.9, Beta2: 0.999, method: method, weights: weights}
	if method.States() > 0 {
		o.squares = kernel.Alloc(len(weights))
	}
	if method.States() > 1 {
		o.mean = kernel.Alloc(len(weights))
	}
	return o
}

// Step is one step for all weights.
func (o *Optimizer) Step(grad []float32) {
	o.Begin()
	o.Update(0, grad[:len(o.weights)])
}

// Begin starts a step that [Optimizer.Update] makes in parts.
func (o *Optimizer) Begin() {
	if o.method == Adam {
		o.steps++
		o.meanShare = float32(1 - math.Pow(float64(o.Beta1), o.steps))
		o.rootShare = float32(math.Sqrt(1 - math.Pow(float64(o.Beta2), o.steps)))
	}
}

// Update moves the len(grad) weights from offset on, such as one row of a table. Weights that a
// step leaves out keep their state. Parts that do not overlap may be updated at the same time.
func (o *Optimizer) Update(offset int, grad []float32) {
	const epsilon = 1e-8
	weights := o.weights[offset : offset+len(grad)]
	switch o.method {
	case Adagrad:
		kernel.AdagradStep(weights, grad, o.squares[offset:], o.Rate)
	case Adam:
		rate := o.Rate * o.rootShare / o.meanShare
		kernel.AdamStep(weights, grad, o.mean[offset:], o.squares[offset:], rate, o.Beta1, o.Beta2, epsilon*o.rootShare)
	default:
		kernel.Axpy(weights, -o.Rate, grad)
	}
}
