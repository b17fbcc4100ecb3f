package ranking

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Best lists the positions of the k highest scores, the highest first and equal ones in their order.
// The excluded positions are ascending.
func Best[S cmp.Ordered](scores []S, excluded []int, k int) []int {
	best := make([]int, 0, 2*min(k, len(scores)))
	if k == 0 {
		return best
	}
	var floor S
	full := false
	trim := func() {
		slices.SortFunc(best, func(a, b int) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), a-b) })
		if len(best) >= k {
			best = best[:k]
			floor, full = scores[best[k-1]], true
		}
	}
	for at, score := range scores {
		if full && score <= floor {
			continue
		}
		if _, skip := slices.BinarySearch(excluded, at); !skip {
			best = append(best, at)
			if len(best) == cap(best) {
				trim()
			}
		}
	}
	trim()
	return best
}

// HardNegatives returns what a reranker is to learn from: those of the sorted positives that reach a
// shortlist of top candidates, and for each up to count others from that shortlist. None of them is known.
func (s *Search) HardNegatives(
	ctx context.Context, positives graph.Triples, top, count int, seed uint64,
) (reached, negatives graph.Triples, err error) {
	var mu sync.Mutex
	var good, bad []graph.Triple
	err = s.sweep(ctx, positives, func(_ context.Context, t tile, scores []float32) error {
		for _, c := range t.onShortlists(scores, top) {
			random := rand.New(rand.NewPCG(seed, uint64(2*c.row+number.OneIf(t.grid.AnchorsAreTails))))
			mu.Lock()
			good = append(good, positives.At(c.row))
			for _, pick := range random.Perm(len(c.others))[:min(count, len(c.others))] {
				bad = append(bad, s.Schema.Canonical(t.grid.Triple(c.anchor, t.grid.Candidates[c.others[pick]])))
			}
			mu.Unlock()
		}
		return nil
	})
	return graph.SortedSet(good), graph.SortedSet(bad), err
}
