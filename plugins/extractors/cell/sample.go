package cell

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// sample weighs the pairs of nodes so that a sum over few of them has the expectation of the sum over all.
//
// The pairs that the walk makes likely always count, with the weight 1: those with a hub, and those of a node with
// itself or with one that it is rewarded for. The other nodes are dealt into groups at random. A pair within a group
// weighs the inverse of its chance to be in one, and any other pair 0. In a small graph all nodes are hubs.
type sample struct {
	team    *parallel.Team
	rewards []*rewards // one for each worker
	// nodes lists the hubs and then the others. order does too, but group after group.
	nodes, order []int32
	hubs         int
	// groupOf is 0 for a hub. Group g is order[bounds[g]:bounds[g+1]].
	groupOf []int32
	bounds  []int
	weight  float32
	// Scratch tables, whose rows follow order.
	sums, queries, keys, inGroup []float32
	paddedKeys                   sdk.Matrix
}

// newSample gives each node about size others, of which a quarter are the hubs: the nodes of the highest degrees.
func newSample(team *parallel.Team, rewards []*rewards, degrees []float32, size, rank int) *sample {
	n := len(degrees)
	s := &sample{team: team, rewards: rewards, nodes: make([]int32, n), groupOf: make([]int32, n), hubs: n}
	for node := range s.nodes {
		s.nodes[node] = int32(node)
	}
	s.bounds = []int{0, n}
	if n > size {
		slices.SortStableFunc(s.nodes, func(a, b int32) int { return cmp.Compare(degrees[b], degrees[a]) })
		s.hubs = size / 4
		s.bounds[1] = s.hubs
		others, together := n-s.hubs, 0.0
		for g, groups := 1, parallel.Count(others, size-s.hubs); g <= groups; g++ {
			s.bounds = append(s.bounds, s.hubs+others*g/groups)
			members := float64(s.bounds[g+1] - s.bounds[g])
			together += members * (members - 1)
		}
		s.weight = float32(float64(others) * float64(others-1) / together)
	}
	s.order, s.paddedKeys = slices.Clone(s.nodes), newPadded(n, rank)
	return s
}

// groups is 1 if all pairs count.
func (s *sample) groups() int { return max(len(s.bounds)-2, 1) }

// draw deals new groups.
func (s *sample) draw(r parallel.Rand) {
	copy(s.order, s.nodes)
	parallel.Shuffle(&r, s.order[s.hubs:])
	for g := range len(s.bounds) - 1 {
		for _, node := range s.order[s.bounds[g]:s.bounds[g+1]] {
			s.groupOf[node] = int32(g)
		}
	}
}

// mix is [kernel.ExpMix] for tables with a row for each node, in which each pair has its weight.
func (s *sample) mix(ctx context.Context, dst, queries, keys sdk.Matrix) error {
	orderedKeys := sized(&s.keys, keys)
	for i, node := range s.order {
		copy(orderedKeys.Row(i), keys.Row(int(node)))
	}
	type tile struct{ group, from, to int }
	var tiles []tile
	for g := range len(s.bounds) - 1 {
		for from := s.bounds[g]; from < s.bounds[g+1]; from += kernel.MixQueries {
			tiles = append(tiles, tile{g, from, min(from+kernel.MixQueries, s.bounds[g+1])})
		}
	}
	orderedQueries, sums, inGroup := sized(&s.queries, queries), sized(&s.sums, dst), sized(&s.inGroup, dst)
	err := s.team.For(ctx, len(tiles), func(_, item int) {
		t := tiles[item]
		asking := orderedQueries.Slice(t.from, t.to)
		sums, inGroup := sums.Slice(t.from, t.to), inGroup.Slice(t.from, t.to)
		for i, node := range s.order[t.from:t.to] {
			copy(asking.Row(i), queries.Row(int(node)))
		}
		if t.group == 0 {
			kernel.ExpMix(sums, asking, orderedKeys)
		} else {
			kernel.ExpMix(sums, asking, orderedKeys.Slice(0, s.hubs))
			kernel.ExpMix(inGroup, asking, orderedKeys.Slice(s.bounds[t.group], s.bounds[t.group+1]))
			kernel.Axpy(sums.Data, s.weight, inGroup.Data)
		}
		for i, node := range s.order[t.from:t.to] {
			copy(dst.Row(int(node)), sums.Row(i))
		}
	})
	if err != nil {
		return err
	}
	return s.mixRewarded(ctx, dst, queries, keys)
}

// mixRewarded brings to 1 the weight of a node's pairs with itself and with those that it is rewarded for.
func (s *sample) mixRewarded(ctx context.Context, dst, queries, keys sdk.Matrix) error {
	if s.hubs == len(s.nodes) {
		return nil
	}
	const reach = kernel.MixReach * math.Ln2
	bias, mixed := keys.Cols-1, dst.Cols-1
	pad(s.paddedKeys, keys)
	return s.team.Chunks(ctx, dst.Rows, nodesAtOnce, func(worker, from, to int) {
		query, sum := make([]float32, s.paddedKeys.Cols), make([]float32, s.paddedKeys.Cols)
		for node := from; node < to; node++ {
			group := s.groupOf[node]
			if group == 0 {
				continue
			}
			near := s.rewards[worker].near(int32(node))
			weights := s.rewards[worker].values[:len(near)]
			copy(query, queries.Row(node))
			query[bias], query[bias+1] = 1, query[bias]
			kernel.PickDots(weights, query, s.paddedKeys, near)
			for k, logit := range weights {
				if math.Abs(float64(logit)) > reach {
					weights[k] = min(max(logit, -reach), reach)
				}
			}
			kernel.Exp(weights, weights)
			for k, other := range near {
				switch s.groupOf[other] {
				case 0:
					weights[k] = 0
				case group:
					weights[k] *= 1 - s.weight
				}
			}
			clear(sum)
			kernel.PickSum(sum, weights, s.paddedKeys, near)
			sum[mixed] = sum[bias+1]
			kernel.Add(dst.Row(node), dst.Row(node), sum)
		}
	})
}

// paddedWidth has room for a vector, its bias and a 1, in a table that [kernel.PickSum] takes.
func paddedWidth(rank int) int { return parallel.Count(rank+2, kernel.PickStep) * kernel.PickStep }

func newPadded(nodes, rank int) sdk.Matrix {
	return sdk.Matrix{Rows: nodes, Cols: paddedWidth(rank), Data: kernel.Alloc(nodes * paddedWidth(rank))}
}

func pad(dst, table sdk.Matrix) {
	for node := range table.Rows {
		row := dst.Row(node)
		row[copy(row, table.Row(node))] = 1
	}
}

// sized views scratch space in the shape of a table.
func sized(scratch *[]float32, like sdk.Matrix) sdk.Matrix {
	*scratch = slices.Grow((*scratch)[:0], len(like.Data))
	like.Data = (*scratch)[:len(like.Data)]
	return like
}
