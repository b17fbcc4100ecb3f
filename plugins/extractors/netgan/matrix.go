package netgan

import (
	"context"
	"math"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/sdk"
)

// mostStates is how many of the visits to a node stand for all of them.
const mostStates = 64

func log(x float32) float32 { return float32(math.Log(float64(x))) }

// matrix estimates how often generated walks cross between two nodes. In place of counting the one
// step that a walker took, it keeps the walker's state, which gives the probability of every step.
// The expectation is the same, and no pair is left at 0 for want of walks.
func (t *trainer) matrix(ctx context.Context) (*scorematrix.Matrix, error) {
	perShard := shardSize * (t.length - 1)
	shards := parallel.Count(t.Samples*len(t.starts), perShard)
	sources, states := make([]int32, shards*perShard), sdk.NewMatrix(shards*perShard, t.units+1)
	err := t.team.For(ctx, shards, func(worker, shard int) {
		gp := *t.workers[worker].generatorPass
		r := parallel.Stream(t.seed, forScores, shard)
		row := shard * perShard
		gp.generator = t.average
		gp.run(&r, func(step, walk int, logits []float32) int32 {
			node, logTotal := draw(&r, logits)
			if step > 0 {
				state, output := states.Row(row), gp.unrolled.output(step)
				for unit := range t.units {
					state[unit] = output.Data[unit*shardSize+walk]
				}
				sources[row], state[t.units] = gp.walks[step-1][walk], -logTotal
				row++
			}
			return node
		})
	})
	m := groupStates(sources, states, t.nodes, t.volume)
	m.Targets = sdk.NewMatrix(t.nodes, t.units+1)
	for k := range m.Targets.Cols {
		for node, weight := range t.average.up.Row(k)[:t.nodes] {
			m.Targets.Row(node)[k] = weight
		}
	}
	return m, err
}

// groupStates keeps the first states of each node, and weighs them so that all flows add up to volume.
func groupStates(sources []int32, states sdk.Matrix, nodes int, volume float32) *scorematrix.Matrix {
	m := &scorematrix.Matrix{Start: make([]int64, nodes+1), Visits: make([]float32, nodes)}
	counts := make([]int64, nodes)
	for _, node := range sources {
		counts[node]++
	}
	for node, count := range counts {
		m.Start[node+1] = m.Start[node] + min(count, mostStates)
		m.Visits[node] = volume * float32(count) / float32(max(len(sources), 1))
	}
	m.States = sdk.NewMatrix(int(m.Start[nodes]), states.Cols)
	clear(counts)
	for row, node := range sources {
		if kept := m.Start[node+1] - m.Start[node]; counts[node] < kept {
			state := m.States.Row(int(m.Start[node] + counts[node]))
			copy(state, states.Row(row))
			state[len(state)-1] += log(m.Visits[node] / float32(kept))
			counts[node]++
		}
	}
	return m
}
