package netgan

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// critic is the weights of the network that scores walks, or their gradient.
type critic struct {
	weights
	// down has a column for each node. output is the last layer; a bias would cancel in the loss.
	down, lstm, output kernel.View
}

func (s shape) newCritic() *critic {
	c := &critic{}
	c.all = allocateViews([]*kernel.View{&c.down, &c.lstm, &c.output},
		[2]int{s.dim, s.padded()}, lstmShape(s.dim, s.criticUnits), [2]int{1, s.criticUnits})
	c.ofNodes = len(flat(c.down))
	return c
}

func (c *critic) start(r *parallel.Rand, nodes int) {
	xavier(r, c.down.ColRange(0, nodes))
	// The critic scores only after the last step, and must still remember the first.
	startLSTM(r, c.lstm, 3)
	xavier(r, c.output)
}

// perWalk is one number for each walk of a shard.
type perWalk [shardSize]float32

func each(value float32) (p perWalk) {
	fill(p[:], value)
	return p
}

// criticPass is one worker's space for running the critic.
//
// Walks enter as their nodes' vectors, step after step, and never as one-hot rows. The first layer is
// linear, so mixing two walks' vectors is mixing their one-hot rows.
type criticPass struct {
	*critic
	shape
	unrolled *unrolledLSTM
	// Walks, and their gradients.
	real, fake, mixed, moved     kernel.View
	dReal, dFake, dMixed, dMoved kernel.View
	direction, weighted, moments kernel.View
}

func newCriticPass(s shape, c *critic) *criticPass {
	cp := &criticPass{critic: c, shape: s, unrolled: newUnrolledLSTM(s.length, s.dim, s.criticUnits)}
	for _, v := range []*kernel.View{
		&cp.real, &cp.fake, &cp.mixed, &cp.moved, &cp.dReal, &cp.dFake, &cp.dMixed, &cp.dMoved,
		&cp.direction, &cp.weighted,
	} {
		*v = activations(s.length * s.dim)
	}
	cp.moments = kernel.Shape(make([]float32, s.dim*s.dim), s.dim, s.dim)
	return cp
}

// at is one step of walks.
func (s shape) at(walks kernel.View, t int) kernel.View { return walks.RowRange(t*s.dim, (t+1)*s.dim) }

func (cp *criticPass) embed(dst kernel.View, walks walkSet) {
	for t := range walks {
		lookUp(cp.at(dst, t), cp.down, &walks[t])
	}
}

// score returns the weighted sum of the walks' scores, and sets dWalks to its gradient. It adds the
// weights' gradient to grad, unless that is nil.
func (cp *criticPass) score(dWalks, walks kernel.View, weights perWalk, grad *critic) float64 {
	for t := range cp.length {
		copy(flat(cp.unrolled.input(t)), flat(cp.at(walks, t)))
		cp.unrolled.forward(cp.lstm, t)
	}
	cp.unrolled.startBackward()
	var total float64
	for unit, weight := range cp.output.Row(0) {
		kernel.Scale(cp.unrolled.dHidden().Row(unit), weight, weights[:])
		activity := kernel.Dot(weights[:], cp.unrolled.output(cp.length-1).Row(unit))
		total += float64(weight * activity)
		if grad != nil {
			grad.output.Data[unit] += activity
		}
	}
	for t := cp.length - 1; t >= 0; t-- {
		cp.unrolled.backward(cp.lstm, t)
		if grad != nil {
			cp.unrolled.addWeightGradient(grad.lstm, t)
		}
		copy(flat(cp.at(dWalks, t)), flat(cp.unrolled.dInput()))
	}
	return total
}

// criticBatch is a shard of the critic's batch.
type criticBatch struct {
	real, fake walkSet
	// interpolation is how far from the real walk towards the fake one the penalty is taken.
	interpolation perWalk
	// share is that of one walk in the batch.
	share float32
	// penalty is the weight of (the length of a score's gradient − 1)².
	penalty float32
	// gram is down·downᵀ.
	gram kernel.View
}

// differentiate adds the gradient of the critic's loss to grad. That loss is penalty − distance.
func (cp *criticPass) differentiate(grad *critic, batch *criticBatch) (distance, penalty float64) {
	cp.embed(cp.real, batch.real)
	cp.embed(cp.fake, batch.fake)
	distance = -cp.score(cp.dReal, cp.real, each(-batch.share), grad) -
		cp.score(cp.dFake, cp.fake, each(batch.share), grad)

	kernel.Sub(cp.moved.Data, cp.fake.Data, cp.real.Data)
	addByWalk(cp.mixed, cp.real, cp.moved, batch.interpolation)
	penalty = cp.penalize(grad, batch)
	kernel.Add(cp.dReal.Data, cp.dReal.Data, cp.dMixed.Data)
	addByWalk(cp.dFake, cp.dFake, cp.dMixed, batch.interpolation)
	addByWalk(cp.dReal, cp.dReal, cp.dMixed, batch.interpolation.times(-1))
	for t := range cp.length {
		scatter(grad.down, cp.at(cp.dReal, t), &batch.real[t])
		scatter(grad.down, cp.at(cp.dFake, t), &batch.fake[t])
	}
	return distance, penalty
}

// penalize returns the penalty at the mixed walks, adds its gradient to grad, and sets dMixed.
//
// If g is a score's gradient in the vectors of one step, that in its one-hot row is downᵀ·g, whose
// squared length is gᵀ·gram·g. So the penalty depends on down directly, and on all weights through g.
func (cp *criticPass) penalize(grad *critic, batch *criticBatch) (penalty float64) {
	const tiny = 1e-12
	g := cp.dMixed
	cp.score(g, cp.mixed, each(1), nil)
	for t := range cp.length {
		kernel.Gemm(cp.at(cp.direction, t), batch.gram, cp.at(g, t))
	}
	var pull perWalk
	for walk, square := range dotByWalk(g, cp.direction) {
		length := math.Sqrt(max(float64(square), tiny))
		penalty += float64(batch.penalty*batch.share) * (length - 1) * (length - 1)
		pull[walk] = 2 * batch.penalty * batch.share * float32((length-1)/length)
	}
	clear(cp.weighted.Data)
	clear(cp.moments.Data)
	addByWalk(cp.weighted, cp.weighted, g, pull)
	for t := range cp.length {
		kernel.GemmAdd(cp.moments, cp.at(cp.weighted, t), cp.at(g, t).T())
	}
	kernel.GemmAdd(grad.down, cp.moments, cp.down)
	cp.differentiateSlope(grad, pull)
	return penalty
}

// differentiateSlope is for the weighted sum of the scores' slopes along direction. A central
// difference stands for each slope, so that two ordinary passes give the second derivative.
func (cp *criticPass) differentiateSlope(grad *critic, weights perWalk) {
	// At this distance, neither the curvature nor float32's rounding reaches a part in a thousand.
	const reach, tiny = 0.01, 1e-20
	var steps perWalk
	for walk, square := range dotByWalk(cp.direction, cp.direction) {
		steps[walk] = float32(reach / math.Sqrt(float64(square)+tiny))
		weights[walk] /= 2 * steps[walk]
	}
	clear(cp.dMixed.Data)
	for _, sign := range [...]float32{1, -1} {
		addByWalk(cp.moved, cp.mixed, cp.direction, steps.times(sign))
		cp.score(cp.dMoved, cp.moved, weights.times(sign), grad)
		kernel.Add(cp.dMixed.Data, cp.dMixed.Data, cp.dMoved.Data)
	}
}

func (p perWalk) times(factor float32) perWalk {
	kernel.Scale(p[:], factor, p[:])
	return p
}

// addByWalk is dst = a + factors·b.
func addByWalk(dst, a, b kernel.View, factors perWalk) {
	copy(dst.Data, a.Data)
	for k := range dst.Rows {
		kernel.MulAdd(dst.Row(k), b.Row(k), factors[:])
	}
}

func dotByWalk(a, b kernel.View) (dots perWalk) {
	for k := range a.Rows {
		kernel.MulAdd(dots[:], a.Row(k), b.Row(k))
	}
	return dots
}
