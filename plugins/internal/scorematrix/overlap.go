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
	partners, scratch := slices.Clone(nodes), sdk.NewMatrix(max(threads, 1), rowsAtOnce*len(nodes))
	races := slices.Repeat([]race{{places: edges, cutoff: math.Inf(1)}}, scratch.Rows)
	err := parallel.Chunks(ctx, threads, len(nodes), rowsAtOnce, func(worker, from, to int) {
		rows := kernel.Shape(scratch.Row(worker), to-from, len(nodes))
		m.grid(rows, nodes[from:to], nodes)
		for i, node := range nodes[from:to] {
			r, row := parallel.Stream(seed, int(node)), rows.Row(i)
			if total := kernel.Sum(row); total > 0 {
				partners[node] = Draw(&r, row, total)
			}
			races[worker].enter(&r, node, row)
		}
	})
	drawn, final := map[edge]bool{}, race{places: edges}
	for _, node := range nodes {
		if partner := partners[node]; partner != node {
			drawn[edge{min(node, partner), max(node, partner)}] = true
		}
	}
	for _, heat := range races {
		final.arrivals = append(final.arrivals, heat.arrivals...)
	}
	final.rank()
	for _, a := range final.arrivals {
		if len(drawn) < edges {
			drawn[a.edge] = true
		}
	}
	return drawn, err
}

// race draws pairs without replacement: each arrives after an exponential time whose rate is its score.
type race struct {
	places   int
	arrivals []arrival
	cutoff   float64 // no later arrival can win a place
}

type arrival struct {
	edge edge
	time float64
}

// enter starts the pairs of a node with all lower ones.
func (c *race) enter(r *parallel.Rand, node int32, scores []float32) {
	for other, score := range scores[:node] {
		// As −ln(1 − u) ≥ u, few pairs need the logarithm.
		if u := r.Float64(); u < c.cutoff*float64(score) {
			c.arrivals = append(c.arrivals, arrival{edge{int32(other), node}, -math.Log1p(-u) / float64(score)})
		}
	}
	if len(c.arrivals) > 2*c.places {
		c.rank()
	}
}

func (c *race) rank() {
	slices.SortFunc(c.arrivals, func(a, b arrival) int {
		if a.time != b.time {
			return cmp.Compare(a.time, b.time)
		}
		return slices.Compare(a.edge[:], b.edge[:])
	})
	if len(c.arrivals) > c.places {
		c.arrivals, c.cutoff = c.arrivals[:c.places], c.arrivals[c.places].time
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
				if chosen = from; left < sum {
					break
				}
				left -= sum
			}
		}
		weights, at = weights[chosen:min(chosen+stride, len(weights))], at+chosen
	}
	return int32(at)
}
