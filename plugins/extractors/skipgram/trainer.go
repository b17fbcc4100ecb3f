package skipgram

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/stopping"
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

// A round has a power of two of chunks, between these.
const fewestChunks, mostChunks = 2, 16

// trainer learns skip-gram vectors in rounds. In a round each chunk of work trains private copies
// of the rows that it needs, and then the changes are added to the table in a fixed order.
// So no result depends on the number of threads.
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
	const nodesPerChunk = 512
	count := fewestChunks
	for count < mostChunks && 2*count*nodesPerChunk <= nodes {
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
		noise[node] = float32(math.Pow(float64(frequency), 0.75))
		if frequency > 0 {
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

// chunksPerStep makes a step of whole rounds, however many chunks those have.
const chunksPerStep = 4 * mostChunks

// inSteps has train take some trainers through so many chunks, from one up to another at a time.
func inSteps(
	ctx context.Context, fit *sdk.ExtractorFit, chunks int, trainers []*trainer, train func(from, to int) error,
) error {
	training := stopping.Trainer[struct{}]{Last: parallel.Count(chunks, chunksPerStep) - 1, Checkpoints: fit.Checkpoints}
	for _, t := range trainers {
		training.State = append(training.State, t.table.Data)
	}
	training.Step = func(_ context.Context, step int) error {
		from := step * chunksPerStep
		fit.Report.Progress(from, chunks)
		return train(from, min(from+chunksPerStep, chunks))
	}
	_, err := training.Run(ctx)
	return err
}

// run trains on the chunks numbered from one up to another. plan gives each its steps.
//
// Changes are merged in as many phases as there are shards of rows. In a phase each chunk has a shard
// to itself, so its changes never leave the core that made them.
func (t *trainer) run(ctx context.Context, from, to int, rates schedule, plan func(c *chunk, number int)) error {
	shards := len(t.chunks)
	for first := from; first < to; first += shards {
		count := min(shards, to-first)
		err := t.eachChunk(ctx, count, func(c *chunk, i int) {
			c.reset(first + i)
			plan(c, first+i)
			c.train(rates.at(first + i))
		})
		for phase := 0; phase < shards && err == nil; phase++ {
			err = t.eachChunk(ctx, count, func(c *chunk, i int) { c.merge((i + phase) % shards) })
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// eachChunk works on the first count chunks. A worker takes the same ones each time, whose rows are
// in its cache, and helps with the others only when it has none left.
func (t *trainer) eachChunk(ctx context.Context, count int, work func(c *chunk, i int)) error {
	var taken [mostChunks]atomic.Bool
	return t.team.For(ctx, count, func(worker, _ int) {
		i := worker * count / t.team.Size()
		for taken[i].Load() || taken[i].Swap(true) {
			i = (i + 1) % count
		}
		work(t.chunks[i], i)
	})
}

// finish drops the rows' padding, in place, and gives the nodes' vectors and their contexts.
func (t *trainer) finish() (vectors, contexts sdk.Matrix) {
	packed := sdk.Matrix{Rows: t.table.Rows, Cols: t.dim, Data: t.table.Data[:t.table.Rows*t.dim]}
	for row := 0; row < packed.Rows && t.dim < t.table.Cols; row++ {
		copy(packed.Row(row), t.table.Row(row))
	}
	return packed.Slice(0, packed.Rows-int(t.contexts)), packed.Slice(int(t.contexts), packed.Rows)
}
