package skipgram

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// What a random stream is for.
const (
	forStart = iota
	forOrder
	forWalks
	forChunk
)

// A chunk covers about this many centres, so that its rows stay in a core's own cache.
const chunkCentres = 320

// trainer learns skip-gram vectors in rounds. In a round each chunk of work trains private copies
// of the rows that it needs, and then the changes are added to the table in the order of the
// chunks. So no result depends on the number of threads.
type trainer struct {
	// table has a row for each node, and from contexts on one for each node as a context.
	table    sdk.Matrix
	contexts int32
	dim      int

	negatives int
	noise     walks.Alias
	// damping scales each chunk's change to a row.
	damping []float32

	seed   uint64
	team   *parallel.Team
	chunks []*chunk
}

// width is the length of a row, padded for the kernel.
func width(dim int) int { return parallel.Count(dim, kernel.SkipGramAlign) * kernel.SkipGramAlign }

// chunksPerRound grows with the graph: chunks do not see each other's changes, which matters
// little so long as they mostly touch different rows.
func chunksPerRound(nodes int) int {
	const nodesPerChunk, fewest, most = 512, 2, 16
	count := fewest
	for count < most && 2*count*nodesPerChunk <= nodes {
		count *= 2
	}
	return count
}

// newTrainer starts vectors for nodes that are seen as often as frequencies says. If shared, a node
// has one vector for both its roles.
func newTrainer(team *parallel.Team, seed uint64, frequencies []float32, dim, negatives int, shared bool) *trainer {
	nodes := len(frequencies)
	t := &trainer{dim: dim, negatives: negatives, seed: seed, team: team}
	if !shared {
		t.contexts = int32(nodes)
	}
	rows := nodes + int(t.contexts)
	t.table = sdk.Matrix{Rows: rows, Cols: width(dim), Data: kernel.Alloc(rows * width(dim))}
	seen, noise := 0, make([]float32, nodes)
	for node, frequency := range frequencies {
		if noise[node] = float32(math.Pow(float64(frequency), 0.75)); frequency > 0 {
			seen++
		}
	}
	t.noise = walks.NewAlias(noise)
	for range chunksPerRound(seen) {
		t.chunks = append(t.chunks, newChunk(t))
	}
	t.damping = slices.Repeat(damping(frequencies, len(t.chunks)), rows/nodes)
	return t
}

// slowContexts scales all changes to the contexts, which leaves the optimum where it is.
func (t *trainer) slowContexts(pace float32) {
	kernel.Scale(t.damping[t.contexts:], pace, t.damping[t.contexts:])
}

// damping keeps hubs steady. Each of k chunks that touch a row may move it all the way to where it
// belongs, and more than two such moves added up would leave it further off than it began.
func damping(frequencies []float32, chunks int) []float32 {
	factors := make([]float32, len(frequencies))
	for node, frequency := range frequencies {
		touches := float32(chunks) * min(1, frequency*chunkCentres)
		factors[node] = 2 / max(2, touches)
	}
	return factors
}

// start gives each node that is ever seen a small random vector. The others keep zeros.
func (t *trainer) start(ctx context.Context, frequencies []float32) error {
	return t.team.Chunks(ctx, len(frequencies), 1<<12, func(_, from, to int) {
		r := parallel.Stream(t.seed, forStart, from)
		for node := from; node < to; node++ {
			if frequencies[node] > 0 {
				r.FillUniform(t.table.Row(node)[:t.dim], 0.5/float32(t.dim))
			}
		}
	})
}

// schedule is a learning rate that falls linearly over some chunks.
type schedule struct {
	rate   float32
	chunks int
}

func (s schedule) at(chunk int) float32 {
	const floor = 1e-4
	return s.rate * float32(max(1-float64(chunk)/float64(s.chunks), floor))
}

// run trains on the chunks numbered from one up to another. plan gives each its steps.
func (t *trainer) run(ctx context.Context, from, to int, rates schedule, plan func(c *chunk, number int)) error {
	for first := from; first < to; first += len(t.chunks) {
		round := t.chunks[:min(len(t.chunks), to-first)]
		err := t.team.For(ctx, len(round), func(_, i int) {
			round[i].reset(first + i)
			plan(round[i], first+i)
			round[i].train(rates.at(first + i))
		})
		if err != nil {
			return err
		}
		shards := min(t.team.Size(), len(t.chunks))
		if err := t.team.For(ctx, shards, func(_, shard int) { t.merge(round, shard, shards) }); err != nil {
			return err
		}
	}
	return nil
}

// merge adds the chunks' changes to one shard of the table's rows.
func (t *trainer) merge(round []*chunk, shard, shards int) {
	var slots []int32
	for _, c := range round {
		slots = slots[:0]
		for slot, row := range c.rows {
			if uint32(row)%uint32(shards) == uint32(shard) {
				slots = append(slots, int32(slot))
			}
		}
		for i, slot := range slots {
			if i+lookAhead < len(slots) {
				kernel.Prefetch(t.table.Row(int(c.rows[slots[i+lookAhead]])))
				kernel.Prefetch(c.copyOf(int(slots[i+lookAhead])))
			}
			kernel.Axpy(t.table.Row(int(c.rows[slot])), c.factors[slot], c.copyOf(int(slot)))
		}
	}
}

// finish drops the rows' padding, in place, and gives the nodes' vectors and their contexts.
func (t *trainer) finish() (vectors, contexts sdk.Matrix) {
	packed := sdk.Matrix{Rows: t.table.Rows, Cols: t.dim, Data: t.table.Data[:t.table.Rows*t.dim]}
	for row := 0; row < packed.Rows && t.dim < t.table.Cols; row++ {
		copy(packed.Row(row), t.table.Row(row))
	}
	return packed.Slice(0, packed.Rows-int(t.contexts)), packed.Slice(int(t.contexts), packed.Rows)
}
