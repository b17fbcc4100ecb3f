package rules

import (
	"context"
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
)

// oriented is the body or its flip, whichever more nodes can start. Each of them then has fewer pairs, so that a
// sample of them says more.
func (m *miner) oriented(b body) body {
	if b == 0 {
		return b
	}
	flipped := m.flip(b)
	starts, others := len(m.having[m.labelAt(b, 0)]), len(m.having[m.labelAt(flipped, 0)])
	if others > starts || others == starts && flipped < b {
		return flipped
	}
	return b
}

// A pairCount counts the pairs that a body joins, from some of the nodes.
type pairCount struct {
	pairs int64
	// starts are the nodes that had a pair.
	starts int64
}

// measure estimates how many pairs the body of each rule joins, by its oriented form. It walks from the nodes in a
// random order, in rounds that double their number, and lets a body go once enough is known of it.
func (m *miner) measure(ctx context.Context, rules [][]closedRule, shares []float64) (map[body]float64, error) {
	support := map[body]float64{}
	for relation, list := range rules {
		for _, rule := range list {
			b := m.oriented(rule.body)
			support[b] = max(support[b], float64(rule.correct)/shares[relation])
		}
	}
	delete(support, 0)
	open, nodes := slices.Sorted(maps.Keys(support)), m.shuffledNodes()
	totals, sizes := make([]pairCount, len(open)), make(map[body]float64, len(open))
	walkers := parallel.PerWorker(m.fit.Threads, func() *walker { return newWalker(m.adjacency) })
	for done := 0; len(open) > 0; {
		next := min(max(2*done, 32), len(nodes))
		if err := m.count(ctx, walkers, open, nodes[done:next], totals); err != nil {
			return nil, err
		}
		done = next
		kept := 0
		for i, b := range open {
			sizes[b] = float64(totals[i].pairs) * float64(len(nodes)) / float64(done)
			if done < len(nodes) && !m.isEnough(totals[i], support[b]/sizes[b]) {
				open[kept], totals[kept] = b, totals[i]
				kept++
			}
		}
		open, totals = open[:kept], totals[:kept]
		m.fit.Report.Progress(len(nodes)+done, stages*len(nodes))
	}
	return sizes, nil
}

// isEnough reports whether a pairCount will do for a body whose best rule seems to have some confidence. The rules
// that matter most are counted exactly, which is cheap, as they have few pairs for each edge that they were found on.
func (m *miner) isEnough(c pairCount, confidence float64) bool {
	const exactFrom, pairsPerStart, leastStarts = 0.1, 50, 0.1
	starts := float64(c.starts) / float64(m.Starts)
	return confidence < exactFrom && (starts >= 1 || starts >= leastStarts && c.pairs/pairsPerStart >= int64(m.Starts))
}

// shuffledNodes has the nodes with an edge.
func (m *miner) shuffledNodes() []int32 {
	nodes := m.Linked()
	random := parallel.Stream(m.fit.Seed, startStream)
	parallel.Shuffle(&random, nodes)
	return nodes
}

// count adds to each body's total the pairs that start at some nodes.
func (m *miner) count(
	ctx context.Context, walkers func(int) *walker, bodies []body, nodes []int32, totals []pairCount,
) error {
	root, own := m.trieOf(bodies), make([][]pairCount, max(m.fit.Threads, 1))
	for worker := range own {
		own[worker] = make([]pairCount, len(bodies))
	}
	slices.Sort(nodes)
	err := parallel.For(ctx, m.fit.Threads, len(nodes), func(worker, i int) {
		walkers(worker).walk(nodes[i], root, func(item int32, reached []int32) {
			own[worker][item].pairs += int64(len(reached))
			own[worker][item].starts++
		})
	})
	for _, list := range own {
		for i, c := range list {
			totals[i].pairs += c.pairs
			totals[i].starts += c.starts
		}
	}
	return err
}
