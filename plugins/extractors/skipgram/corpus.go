package skipgram

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/walks"
)

// Walks are made this many at a time, from one random stream.
const walksTogether = 32

// corpus is a numbered series of walks, made when needed and never stored as a whole. Its walks
// start at each node in turn, in a shuffled order.
type corpus struct {
	walker *walks.Walker
	starts []int32
	// count is the number of walks, and length the number of nodes in each.
	count, length int
	seed          uint64
	team          *parallel.Team
}

func newCorpus(team *parallel.Team, seed uint64, walker *walks.Walker, length int) *corpus {
	c := &corpus{walker: walker, starts: walker.Starts(), length: length, seed: seed, team: team}
	r := parallel.Stream(seed, forOrder)
	parallel.Shuffle(&r, c.starts)
	return c
}

// fill makes the walks from one up to another in buffer, which it may grow.
func (c *corpus) fill(ctx context.Context, buffer []int32, from, to int) ([]int32, error) {
	buffer = slices.Grow(buffer[:0], (to-from)*c.length)[:(to-from)*c.length]
	return buffer, c.team.Chunks(ctx, to-from, walksTogether, func(_, first, last int) {
		c.make(buffer[first*c.length:last*c.length], from+first)
	})
}

func (c *corpus) make(dst []int32, first int) {
	for i := 0; i*c.length < len(dst); i++ {
		dst[i*c.length] = c.starts[(first+i)%len(c.starts)]
	}
	r := parallel.Stream(c.seed, forWalks, first)
	c.walker.Fill(&r, dst, c.length)
}

// frequencies estimates each node's share of the corpus from its first walks.
func (c *corpus) frequencies(ctx context.Context, nodes int) ([]float32, error) {
	const visitsPerNode, fewestVisits = 10, 1 << 18
	sample := min(c.count, parallel.Count(max(visitsPerNode*len(c.starts), fewestVisits), c.length))
	visits := make([]atomic.Uint32, nodes)
	buffers := make([][]int32, c.team.Size())
	err := c.team.Chunks(ctx, sample, walksTogether, func(worker, from, to int) {
		buffers[worker] = slices.Grow(buffers[worker], walksTogether*c.length)
		made := buffers[worker][:(to-from)*c.length]
		c.make(made, from)
		for _, node := range made {
			visits[node].Add(1)
		}
	})
	// Each start counts once more, so that no node with an edge has a share of 0.
	frequencies, total := make([]float32, nodes), float64(sample*c.length+len(c.starts))
	for _, node := range c.starts {
		frequencies[node] = float32(float64(visits[node].Load()+1) / total)
	}
	return frequencies, err
}

// subsampling is the chance that each node serves as a centre. As in word2vec, the most frequent
// nodes are often skipped.
func subsampling(frequencies []float32) []float32 {
	const frequent = 1e-3
	chances := make([]float32, len(frequencies))
	for node, frequency := range frequencies {
		ratio := frequent / float64(frequency)
		chances[node] = float32(min(1, math.Sqrt(ratio)+ratio))
	}
	return chances
}
