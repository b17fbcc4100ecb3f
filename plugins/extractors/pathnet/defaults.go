package pathnet

import (
	"cmp"
	"math"
)

// budget bounds the work of one layer.
type budget struct {
	Senders  int `json:"senders"`
	Messages int `json:"messages"`
}

func (b budget) times(factor int) budget { return budget{b.Senders * factor, b.Messages * factor} }

// longestRun is the most arcs of one label along which a node sends: eight times a sender's share of the messages, and
// no more than an eighth of all.
func (b budget) longestRun() int { return max(min(8*b.Messages/b.Senders, b.Messages/8), 1) }

// depthAndBudget follows the mean degree. A dense graph has short paths, and hubs that need more messages.
func (p *Params) depthAndBudget(degree float64) (layers int, b budget) {
	switch {
	case degree < 5:
		layers, b = 6, budget{64, 1000}
	case degree < 20:
		layers, b = 4, budget{64, 1000}
	default:
		layers, b = 4, budget{256, 4000}
	}
	return cmp.Or(p.Layers, layers), budget{cmp.Or(p.Senders, b.Senders), cmp.Or(p.Messages, b.Messages)}
}

// schedule is how long and how fast a network trains.
type schedule struct {
	steps int
	// rate is the highest learning rate, and decay the share that the weights lose in a step at that rate.
	rate, decay float32
}

// scheduleFor follows the number of examples. The weights are few, so more examples need fewer epochs.
func (p *Params) scheduleFor(examples int) schedule {
	const leastEpochs, mostQueries, mostDecay = 2.2, 400_000, 0.005
	// Very few examples still need some hundred steps.
	const enoughEpochs, enoughQueries = 10, 10_000
	n := float64(examples)
	queries := min(max(30*math.Pow(n, 0.75), leastEpochs*n, min(enoughEpochs*n, enoughQueries)), mostQueries)
	if p.Epochs > 0 {
		queries = p.Epochs * n
	}
	steps := math.Ceil(queries / batchSize)
	rate := min(max(0.13/math.Cbrt(steps), 0.002), 0.012)
	// The decay is the same for each epoch, so it is strong where examples come often and could be learned by heart.
	decay := min(p.Decay*batchSize/n, mostDecay*p.Decay)
	return schedule{int(steps), float32(cmp.Or(p.Rate, rate)), float32(decay)}
}

// level is the share of the highest rate in a step. It rises briefly, and then falls in a line to 0.
func (s schedule) level(step int) float32 {
	warmUp := float32(min(s.steps/20, 100) + 1)
	return min(float32(step+1)/warmUp, 1) * float32(s.steps-step) / float32(s.steps)
}
