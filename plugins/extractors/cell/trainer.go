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

// trainer lowers the loss −Σ B[i,j]·ln P[i,j], where P is the walk and B the rewards.
type trainer struct {
	*params
	walk
	team              *parallel.Team
	weights, gradient []float32
	rewards           []*rewards // one for each worker
	// degrees are weighted, and scaled to the sum of the plain ones.
	degrees []float32
	// For each node, its row's sum of B and share of the loss.
	masses []float32
	losses []float64
	// rewarded has B times the other table: B·to in from, and B·from in to.
	rewarded walk
	sources  sdk.Matrix
}

func newTrainer(p *params, graph *sdk.Neighbors, team *parallel.Team, seed uint64) *trainer {
	nodes := graph.Rows()
	size := 2 * nodes * (p.Rank + 1)
	t := &trainer{
		params: p, team: team, weights: make([]float32, size), gradient: make([]float32, size),
		degrees: make([]float32, nodes), masses: make([]float32, nodes), losses: make([]float64, nodes),
		rewarded: walkOf(make([]float32, size), p.Rank), sources: sdk.NewMatrix(nodes, p.Rank+1),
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
	for range team.Size() {
		t.rewards = append(t.rewards, &rewards{
			graph: graph, volume: volume, hops: p.Near, bonus: p.NearWeight, seen: make([]bool, nodes),
		})
	}
	return t
}

// differentiate normalizes the walk, fills the gradient, and returns the loss without the weight decay.
// Each table's rows are computed in a pass of their own, so no worker adds to another's.
func (t *trainer) differentiate(ctx context.Context) (float64, error) {
	gradient, nodes := walkOf(t.gradient, t.Rank), len(t.masses)
	err := t.team.Chunks(ctx, nodes, kernel.MixQueries, func(worker, from, to int) {
		finite := t.normalize(gradient.from.Slice(from, to), from, to)
		for node := from; node < to; node++ {
			t.reward(t.rewards[worker], node)
			if !finite {
				t.losses[node] = math.NaN()
			}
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
	return loss, t.team.Chunks(ctx, nodes, kernel.MixQueries, func(_, from, to int) {
		kernel.ExpMix(gradient.to.Slice(from, to), t.to.Slice(from, to), t.sources)
		for node := from; node < to; node++ {
			t.finish(gradient.to.Row(node), t.rewarded.to.Row(node), t.to.Row(node))
		}
	})
}

// reward works out all that depends on a node's row of B, which is also its column.
func (t *trainer) reward(b *rewards, node int) {
	next, previous := t.rewarded.from.Row(node)[:t.Rank], t.rewarded.to.Row(node)[:t.Rank]
	clear(next)
	clear(previous)
	var mass float64
	b.each(int32(node), func(other int32, reward float32) {
		kernel.Axpy(next, reward, t.to.Row(int(other)))
		kernel.Axpy(previous, reward, t.from.Row(int(other)))
		mass += float64(reward)
	})
	own := t.from.Row(node)
	t.masses[node] = float32(mass)
	t.losses[node] = -float64(kernel.Dot(next, own)) - mass*float64(own[t.Rank])
}

// finish turns what the walk expects of a row into its gradient. Adam leaves the bias alone.
func (t *trainer) finish(expected, rewarded, weights []float32) {
	for k := range t.Rank {
		expected[k] += t.Decay*weights[k] - rewarded[k]
	}
	expected[t.Rank] = 0
}

// rewards is B: the edges' weights, plus a bonus for each pair within some hops, over the sum of
// the weights. Such pairs may be nearly all, so they are sought afresh and never stored.
type rewards struct {
	graph  *sdk.Neighbors
	volume float64
	hops   int
	bonus  float32

	seen    []bool
	reached []int32
}

// each visits the terms of a node's row.
func (b *rewards) each(node int32, visit func(other int32, reward float32)) {
	neighbors, weights := b.graph.Row(int(node))
	for k, other := range neighbors {
		visit(other, float32(float64(weights[k])/b.volume))
	}
	bonus := float32(float64(b.bonus) / b.volume)
	b.reached = append(b.reached[:0], node)
	b.seen[node] = true
	for hop, done := 0, 0; hop < b.hops; hop++ {
		frontier := b.reached[done:]
		done = len(b.reached)
		for _, near := range frontier {
			for _, other := range b.graph.Of(near) {
				if !b.seen[other] {
					b.reached = append(b.reached, other)
					b.seen[other] = true
					visit(other, bonus)
				}
			}
		}
	}
	for _, other := range b.reached {
		b.seen[other] = false
	}
}
