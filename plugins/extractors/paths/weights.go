package paths

import (
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// arcWeights gives each arc's factor in a count, or nil if all are 1.
func (p *Params) arcWeights(g *sdk.Graph, a *adjacency) []float32 {
	var weights []float32
	if p.Weighted && g.Weights != nil {
		weights = a.edgeWeights(g)
	}
	switch {
	case p.Value != dwpc:
		return weights
	case weights == nil:
		return a.weights()
	}
	kernel.Mul(weights, weights, a.weights())
	return weights
}

// edgeWeights gives each arc the weight of its edge. It meets the arcs in the order of [newAdjacency].
func (a *adjacency) edgeWeights(g *sdk.Graph) []float32 {
	weights, next := make([]float32, len(a.words)), slices.Clone(a.start)
	for relation := range int32(len(g.Relations)) {
		from, to := g.Edges.Span(relation)
		for _, ends := range [][]int32{g.Edges.Head, g.Edges.Tail} {
			for i := from; i < to; i++ {
				if g.Edges.Head[i] != g.Edges.Tail[i] {
					weights[next[ends[i]]] = g.Weights[i]
					next[ends[i]]++
				}
			}
		}
	}
	return weights
}

// edgeWeight is an edge's factor in a count, apart from its degrees.
func (c *counter) edgeWeight(edge sdk.Triple) float64 {
	if !c.Weighted {
		return 1
	}
	at, _ := c.source.Find(edge)
	return float64(c.source.Weight(at))
}

// checkWeights refuses weights whose products along a path would leave a float32 no room for their sums.
func (p *Params) checkWeights(g *sdk.Graph) error {
	const largestProduct = 1e28
	if !p.Weighted || len(g.Weights) == 0 {
		return nil
	}
	limit := math.Pow(largestProduct, 1/float64(p.MaxLength))
	if largest := slices.Max(g.Weights); float64(largest) > limit {
		return problem.New("paths: an edge weighs %g, and weighted paths of %d edges take at most %.2g: "+
			"scale the weights down", largest, p.MaxLength, limit)
	}
	return nil
}
