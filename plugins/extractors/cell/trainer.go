package cell

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/sdk"
)

// nodesAtOnce is one work item of a pass over the nodes.
const nodesAtOnce = 128

// The purposes of random streams.
const (
	forSteps = iota
	forBiases
	forVisits
)

// trainer lowers the loss −Σ B[i,j]·ln P[i,j], where P is the walk and B the rewards.
type trainer struct {
	*params
	walk
	*sample
	weights, gradient []float32
	// degrees are weighted, and scaled to the sum of the plain ones.
	degrees []float32
	// For each node, its row's sum of B and share of the loss.
	masses []float32
	losses []float64
	// rewarded has B times the other table of padded: B·to in from, and B·from in to.
	rewarded, padded walk
	sources          sdk.Matrix
}

func newTrainer(p *params, graph *sdk.Neighbors, team *parallel.Team, seed uint64) *trainer {
	nodes := graph.Rows()
	size := 2 * nodes * (p.Rank + 1)
	t := &trainer{
		params: p, weights: make([]float32, size), gradient: make([]float32, size),
		degrees: make([]float32, nodes), masses: make([]float32, nodes), losses: make([]float64, nodes),
		rewarded: walk{newPadded(nodes, p.Rank), newPadded(nodes, p.Rank)},
		padded:   walk{newPadded(nodes, p.Rank), newPadded(nodes, p.Rank)},
		sources:  sdk.NewMatrix(nodes, p.Rank+1),
	}
	t.walk = walkOf(t.weights, p.Rank)
	var volume float64
	for _, weight := range graph.Value {
		volume += float64(weight)
	}
	r := parallel.Stream(seed)
	deviation := float32(math.Sqrt(2 / float64(nodes+p.Rank)))
	for node := range nodes {
		r.FillNormal(t.from.Row(node)[:p.Rank], deviation)
		r.FillNormal(t.to.Row(node)[:p.Rank], deviation)
		_, weights := graph.Row(node)
		for _, weight := range weights {
			t.degrees[node] += float32(float64(weight) / volume * float64(len(graph.Value)))
		}
	}
	var forWorkers []*rewards
	for range team.Size() {
		forWorkers = append(forWorkers, &rewards{
			graph: graph, volume: volume, hops: p.Near, bonus: float64(p.NearWeight) * float64(min(p.Near, 1)),
			seen: make([]bool, nodes), values: make([]float32, nodes),
		})
	}
	t.sample = newSample(team, forWorkers, t.degrees, p.sampleSize(nodes), p.Rank)
	return t
}

// differentiate normalizes the walk, fills the gradient, and returns the loss without the weight decay.
// All three are those of the present sample. Each table's rows are computed in a pass of their own,
// so no worker adds to another's.
func (t *trainer) differentiate(ctx context.Context) (float64, error) {
	gradient, nodes := walkOf(t.gradient, t.Rank), len(t.masses)
	if err := t.normalize(ctx, t.sample, gradient.from); err != nil {
		return 0, err
	}
	pad(t.padded.from, t.from)
	pad(t.padded.to, t.to)
	err := t.team.Chunks(ctx, nodes, nodesAtOnce, func(worker, from, to int) {
		for node := from; node < to; node++ {
			t.reward(t.rewards[worker], node)
			kernel.Scale(gradient.from.Row(node), t.masses[node], gradient.from.Row(node))
			t.finish(gradient.from.Row(node), t.rewarded.from.Row(node), t.from.Row(node))
		}
	})
	if err != nil {
		return 0, err
	}
	loss := floats.Sum(t.losses)
	if math.IsNaN(loss) {
		return 0, scorematrix.ErrDiverged
	}
	t.weigh(t.sources, t.masses)
	if err := t.mix(ctx, gradient.to, t.to, t.sources); err != nil {
		return 0, err
	}
	return loss, t.team.Chunks(ctx, nodes, nodesAtOnce, func(_, from, to int) {
		for node := from; node < to; node++ {
			t.finish(gradient.to.Row(node), t.rewarded.to.Row(node), t.to.Row(node))
		}
	})
}

// reward works out all that depends on a node's row of B, which is also its column.
func (t *trainer) reward(b *rewards, node int) {
	next, previous := t.rewarded.from.Row(node), t.rewarded.to.Row(node)
	clear(next)
	clear(previous)
	others, values := b.row(int32(node))
	kernel.PickSum(next, values, t.padded.to, others)
	kernel.PickSum(previous, values, t.padded.from, others)
	mass := float64(next[t.Rank+1])
	own := t.from.Row(node)
	t.masses[node] = float32(mass)
	t.losses[node] = -float64(kernel.Dot(next[:t.Rank], own)) - mass*float64(own[t.Rank])
}

// finish turns what the walk expects of a row into its gradient. Adam leaves the bias alone.
func (t *trainer) finish(expected, rewarded, weights []float32) {
	for k := range t.Rank {
		expected[k] += t.Decay*weights[k] - rewarded[k]
	}
	expected[t.Rank] = 0
}
