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

// depthAndBudget follows the mean degree. A dense graph has short paths, and hubs that need more messages.
func (p *Params) depthAndBudget(degree float64) (layers int, b budget) {
	switch {
	case degree < 6:
		layers, b = 6, budget{64, 1000}
	case degree < 20:
		layers, b = 4, budget{64, 1000}
	default:
		layers, b = 3, budget{64, 4000}
	}
	return cmp.Or(p.Layers, layers), budget{cmp.Or(p.Senders, b.Senders), cmp.Or(p.Messages, b.Messages)}
}

// steps is the number of batches to train on. The weights are few, so more examples need fewer epochs.
func (p *Params) steps(examples int) int {
	const most = 400_000
	queries := min(30*math.Pow(float64(examples), 0.75), most)
	if p.Epochs > 0 {
		queries = p.Epochs * float64(examples)
	}
	return int(math.Ceil(queries / batchSize))
}
