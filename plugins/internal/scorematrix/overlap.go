package scorematrix

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// forAssembly names a random stream, apart from those of the models, which count from 0.
const forAssembly = -1

// edge has its lower node first.
type edge [2]int32

// overlap is the share of the graph's edges that an assembled graph of as many edges has.
func (m *Matrix) overlap(ctx context.Context, fit *sdk.ExtractorFit, step int) (float64, error) {
	graph := walks.Weighted(fit.Graph.Neighbors())
	edges, shared := len(graph.Index)/2, 0
	r := parallel.Stream(fit.Seed, forAssembly, step)
	drawn, err := m.assemble(ctx, fit.Threads, edges, r.Uint64())
	for e := range drawn {
		if _, found := slices.BinarySearch(graph.Of(e[0]), e[1]); found {
			shared++
		}
	}
	return float64(shared) / float64(max(edges, 1)), err
}

// assemble draws an edge for each node, then further pairs until there are enough, all in proportion to their scores.
func (m *Matrix) assemble(ctx context.Context, threads, edges int, seed uint64) (map[edge]bool, error) {
	const rowsAtOnce = 32
	nodes := make([]int32, m.Targets.Rows)
	for i := range nodes {
		nodes[i] = int32(i)
	}
	partners := slices.Clone(nodes)
	scratch := sdk.NewMatrix(max(threads, 1), rowsAtOnce*len(nodes))
	reservoirs := slices.Repeat([]reservoir{{size: edges, cutoff: math.Inf(1)}}, scratch.Rows)
	err := parallel.Chunks(ctx, threads, len(nodes), rowsAtOnce, func(worker, from, to int) {
		rows := kernel.Shape(scratch.Row(worker), to-from, len(nodes))
		m.grid(rows, nodes[from:to], nodes)
		for i, node := range nodes[from:to] {
			r, row := parallel.Stream(seed, int(node)), rows.Row(i)
			if total := kernel.Sum(row); total > 0 {
				partners[node] = Draw(&r, row, total)
			}
			reservoirs[worker].offer(&r, node, row)
		}
	})
	drawn, final := map[edge]bool{}, reservoir{size: edges}
	for _, node := range nodes {
		if partner := partners[node]; partner != node {
			drawn[edge{min(node, partner), max(node, partner)}] = true
		}
	}
	for _, partial := range reservoirs {
		final.items = append(final.items, partial.items...)
	}
	final.trim()
	for _, a := range final.items {
		if len(drawn) < edges {
			drawn[a.edge] = true
		}
	}
	return drawn, err
}

// reservoir draws pairs without replacement (Efraimidis and Spirakis): it keeps those with the lowest keys,
// each exponential with the pair's score as its rate.
type reservoir struct {
	size   int
	items  []keyedEdge
	cutoff float64 // no higher key can be kept
}

type keyedEdge struct {
	edge edge
	key  float64
}

// offer adds the pairs of a node with all lower ones.
func (c *reservoir) offer(r *parallel.Rand, node int32, scores []float32) {
	for other, score := range scores[:node] {
		// As −ln(1 − u) ≥ u, few pairs need the logarithm.
		if u := r.Float64(); u < c.cutoff*float64(score) {
			c.items = append(c.items, keyedEdge{edge{int32(other), node}, -math.Log1p(-u) / float64(score)})
		}
	}
	if len(c.items) > 2*c.size {
		c.trim()
	}
}

func (c *reservoir) trim() {
	slices.SortFunc(c.items, func(a, b keyedEdge) int {
		if a.key != b.key {
			return cmp.Compare(a.key, b.key)
		}
		return slices.Compare(a.edge[:], b.edge[:])
	})
	if len(c.items) > c.size {
		c.items, c.cutoff = c.items[:c.size], c.items[c.size].key
	}
}

// Draw picks an index in proportion to its weight. total is their sum, and is positive.
func Draw(r *parallel.Rand, weights []float32, total float32) int32 {
	left, at := r.Float32()*total, 0
	for _, stride := range [...]int{512, 32, 1} {
		// Where rounding leaves something over, the last part with any weight takes it.
		chosen := 0
		for from := 0; from < len(weights); from += stride {
			if sum := kernel.Sum(weights[from:min(from+stride, len(weights))]); sum > 0 {
				chosen = from
				if left < sum {
					break
				}
				left -= sum
			}
		}
		weights, at = weights[chosen:min(chosen+stride, len(weights))], at+chosen
	}
	return int32(at)
}
