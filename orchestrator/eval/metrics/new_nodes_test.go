package metrics

import (
	"math"
	"math/rand/v2"
	"testing"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Each node has five candidates with high scores. For six nodes in ten they are links, and no score tells which.
func TestTheHighestProbabilityOfNewNodesIsUnbiased(t *testing.T) {
	const draws, nodes, chance = 100, 100, 0.6
	rng := rand.New(rand.NewPCG(1, 2))
	var byNodes, byRows float64
	for range draws {
		var rows Scored
		for node := range int32(nodes) {
			isRight, score := rng.Float64() < chance, 1+rng.Float32()
			for tail := range int32(25) {
				pair := graph.Triple{Head: node, Tail: nodes + tail}
				switch {
				case tail >= 5:
					rows.Add(pair, uint8(rng.IntN(20)/19), rng.Float32())
				case isRight:
					rows.Add(pair, positive, score+rng.Float32()/10)
				default:
					rows.Add(pair, negative, score+rng.Float32()/10)
				}
			}
		}
		byNodes += DecideForNewNodes(F1, rows, false, true, false).Probability(0, 2) / draws
		byRows += DecideForSearch(F1, rows, false).Probability(0, 2) / draws
	}
	if math.Abs(byNodes-chance) > 0.04 || byRows < byNodes+0.03 {
		t.Errorf("the best pairs get %.3f, and %.3f if rows count as independent; want %v", byNodes, byRows, chance)
	}
}
