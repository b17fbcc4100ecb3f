package netgan

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// critic is the weights of the network that rates walks, or their gradient.
type critic struct {
	all []float32
	// down has a column for each node. verdict is the last layer; a bias would cancel in the loss.
	down, lstm, verdict kernel.View
}

func (s shape) newCritic() *critic {
	c := &critic{}
	c.all = carve([]*kernel.View{&c.down, &c.lstm, &c.verdict},
		[2]int{s.dim, s.padded()}, lstmShape(s.dim, s.criticUnits), [2]int{1, s.criticUnits})
	return c
}

func (c *critic) start(r *parallel.Rand, nodes int) {
	xavier(r, c.down.ColRange(0, nodes))
	// The critic speaks only after the last step, and must still remember the first.
	startLSTM(r, c.lstm, 3)
	xavier(r, c.verdict)
}

// perWalk is one number for each walk of a shard.
type perWalk [shardSize]float32

func each(value float32) (p perWalk) {
	fill(p[:], value)
	return p
}

// judge is one worker's space for running the critic.
//
// Walks enter as their nodes' vectors, step after step, and never as one-hot rows. The first layer is
// linear, so mixing two walks' vectors is mixing their one-hot rows.
type judge struct {
	*critic
	shape
	tape *tape
	// Walks, and their gradients.
	real, fake, mixed, moved     kernel.View
	dReal, dFake, dMixed, dMoved kernel.View
	direction, weighted, moments kernel.View
}

func newJudge(s shape, c *critic) *judge {
	j := &judge{critic: c, shape: s, tape: newTape(s.length, s.dim, s.criticUnits)}
	for _, v := range []*kernel.View{&j.real, &j.fake, &j.mixed, &j.moved, &j.dReal, &j.dFake, &j.dMixed, &j.dMoved, &j.direction, &j.weighted} {
		*v = activations(s.length * s.dim)
	}
	j.moments = kernel.Shape(make([]float32, s.dim*s.dim), s.dim, s.dim)
	return j
}

// at is one step of walks.
func (s shape) at(walks kernel.View, t int) kernel.View { return walks.RowRange(t*s.dim, (t+1)*s.dim) }

func (j *judge) embed(dst kernel.View, walks walkSet) {
	for t := range walks {
		lookUp(j.at(dst, t), j.down, &walks[t])
	}
}

// rate returns the weighted sum of the walks' ratings, and sets dWalks to its gradient. It adds the
// weights' gradient to blamed, unless that is nil.
func (j *judge) rate(dWalks, walks kernel.View, weights perWalk, blamed *critic) float64 {
	for t := range j.length {
		copy(flat(j.tape.input(t)), flat(j.at(walks, t)))
		j.tape.forward(j.lstm, t)
	}
	j.tape.turn()
	var total float64
	for unit, weight := range j.verdict.Row(0) {
		kernel.Scale(j.tape.dHidden().Row(unit), weight, weights[:])
		activity := kernel.Dot(weights[:], j.tape.output(j.length-1).Row(unit))
		if total += float64(weight * activity); blamed != nil {
			blamed.verdict.Data[unit] += activity
		}
	}
	for t := j.length - 1; t >= 0; t-- {
		if j.tape.backward(j.lstm, t); blamed != nil {
			j.tape.blame(blamed.lstm, t)
		}
		copy(flat(j.at(dWalks, t)), flat(j.tape.dInput()))
	}
	return total
}

// trial is a shard of the critic's batch.
type trial struct {
	real, fake walkSet
	// blend is how far from the real walk towards the fake one the penalty is taken.
	blend perWalk
	// share is that of one walk in the batch.
	share float32
	// penalty is the weight of (the length of a rating's gradient − 1)².
	penalty float32
	// gram is down·downᵀ.
	gram kernel.View
}

// differentiate adds the gradient of the critic's loss to blamed. That loss is penalty − distance.
func (j *judge) differentiate(blamed *critic, tr *trial) (distance, penalty float64) {
	j.embed(j.real, tr.real)
	j.embed(j.fake, tr.fake)
	distance = -j.rate(j.dReal, j.real, each(-tr.share), blamed) - j.rate(j.dFake, j.fake, each(tr.share), blamed)

	kernel.Sub(j.moved.Data, j.fake.Data, j.real.Data)
	addByWalk(j.mixed, j.real, j.moved, tr.blend)
	penalty = j.penalize(blamed, tr)
	kernel.Add(j.dReal.Data, j.dReal.Data, j.dMixed.Data)
	addByWalk(j.dFake, j.dFake, j.dMixed, tr.blend)
	addByWalk(j.dReal, j.dReal, j.dMixed, tr.blend.times(-1))
	for t := range j.length {
		scatter(blamed.down, j.at(j.dReal, t), &tr.real[t])
		scatter(blamed.down, j.at(j.dFake, t), &tr.fake[t])
	}
	return distance, penalty
}

// penalize returns the penalty at the mixed walks, adds its gradient to blamed, and sets dMixed.
//
// If g is a rating's gradient in the vectors of one step, that in its one-hot row is downᵀ·g, whose
// squared length is gᵀ·gram·g. So the penalty depends on down directly, and on all weights through g.
func (j *judge) penalize(blamed *critic, tr *trial) (penalty float64) {
	const tiny = 1e-12
	g := j.dMixed
	j.rate(g, j.mixed, each(1), nil)
	for t := range j.length {
		kernel.Gemm(j.at(j.direction, t), tr.gram, j.at(g, t))
	}
	var pull perWalk
	for walk, square := range dotByWalk(g, j.direction) {
		length := math.Sqrt(max(float64(square), tiny))
		penalty += float64(tr.penalty*tr.share) * (length - 1) * (length - 1)
		pull[walk] = 2 * tr.penalty * tr.share * float32((length-1)/length)
	}
	clear(j.weighted.Data)
	clear(j.moments.Data)
	addByWalk(j.weighted, j.weighted, g, pull)
	for t := range j.length {
		kernel.GemmAdd(j.moments, j.at(j.weighted, t), j.at(g, t).T())
	}
	kernel.GemmAdd(blamed.down, j.moments, j.down)
	j.differentiateSlope(blamed, pull)
	return penalty
}

// differentiateSlope is for the weighted sum of the ratings' slopes along direction. A central
// difference stands for each slope, so that two ordinary passes give the second derivative.
func (j *judge) differentiateSlope(blamed *critic, weights perWalk) {
	// At this distance, neither the curvature nor float32's rounding reaches a part in a thousand.
	const reach, tiny = 0.01, 1e-20
	var steps perWalk
	for walk, square := range dotByWalk(j.direction, j.direction) {
		steps[walk] = float32(reach / math.Sqrt(float64(square)+tiny))
		weights[walk] /= 2 * steps[walk]
	}
	clear(j.dMixed.Data)
	for _, sign := range [...]float32{1, -1} {
		addByWalk(j.moved, j.mixed, j.direction, steps.times(sign))
		j.rate(j.dMoved, j.moved, weights.times(sign), blamed)
		kernel.Add(j.dMixed.Data, j.dMixed.Data, j.dMoved.Data)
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
