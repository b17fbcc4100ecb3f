package skipgram

import (
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// chunk is a piece of work: some steps, and private copies of the rows that they touch.
type chunk struct {
	*trainer
	random parallel.Rand
	copies kernel.SkipGram

	// rows gives the table's row of each local row, and localOf is a hash table of the local rows, plus 1.
	rows, localOf []int32
	// Step i pairs the local rows inputs[ends[i-1]:ends[i]] with centres[i] and with its negatives.
	inputs, ends, centres []int32
	// noiseSample holds the local rows from which the steps take their negatives.
	noiseSample, outputs []int32
	// factors holds the damping of each local row.
	factors []float32
	// shards lists the local rows by the shard of their rows.
	shards [mostChunks][]int32
	// path and chances are scratch space for whoever plans the steps.
	path    []int32
	chances []float32
}

func newChunk(t *trainer) *chunk {
	return &chunk{trainer: t, copies: kernel.SkipGram{Width: t.table.Cols}, localOf: make([]int32, 1<<12)}
}

func (c *chunk) reset(number int) {
	c.random = parallel.Stream(c.seed, forChunk, number)
	c.rows, c.noiseSample = c.rows[:0], c.noiseSample[:0]
	c.inputs, c.ends, c.centres = c.inputs[:0], c.ends[:0], c.centres[:0]
	clear(c.localOf)
}

// localRow is where the copy of a row will be.
func (c *chunk) localRow(row int32) int32 {
	entry := c.entry(row)
	if *entry > 0 {
		return *entry - 1
	}
	c.rows = append(c.rows, row)
	*entry = int32(len(c.rows))
	if 4*len(c.rows) > len(c.localOf) {
		c.localOf = make([]int32, 2*len(c.localOf))
		for local, row := range c.rows {
			*c.entry(row) = int32(local + 1)
		}
	}
	return int32(len(c.rows) - 1)
}

func (c *chunk) entry(row int32) *int32 {
	const golden = 0x9e3779b97f4a7c15
	for i := uint64(row) * golden >> 32; ; i++ {
		if entry := &c.localOf[i&uint64(len(c.localOf)-1)]; *entry == 0 || c.rows[*entry-1] == row {
			return entry
		}
	}
}

// endStep plans a step of the inputs added since the last one towards a centre.
func (c *chunk) endStep(centre int32) {
	c.ends, c.centres = append(c.ends, int32(len(c.inputs))), append(c.centres, c.localRow(c.contexts+centre))
}

func (c *chunk) copyOf(local int) []float32 {
	return c.copies.Rows[local*c.copies.Width:][:c.copies.Width]
}

// train takes the steps.
//
// Negatives come from a sample with one draw for each step. Every pair still meets its full number
// of them, each drawn from the noise, but far fewer rows have to be fetched.
func (c *chunk) train(rate float32) {
	for range max(len(c.centres), c.negatives) {
		c.noiseSample = append(c.noiseSample, c.noise.Draw(&c.random))
	}
	for i, node := range c.noiseSample {
		c.noiseSample[i] = c.localRow(c.contexts + node)
	}
	c.fetch()
	from := int32(0)
	for i, centre := range c.centres {
		inputs := c.inputs[from:c.ends[i]]
		c.outputs = append(c.outputs[:0], centre)
		for range c.negatives {
			// With shared vectors, a node could be drawn against itself.
			negative := c.noiseSample[c.random.IntN(len(c.noiseSample))]
			if c.contexts > 0 || !slices.Contains(inputs, negative) {
				c.outputs = append(c.outputs, negative)
			}
		}
		c.copies.Step(inputs, c.outputs, rate)
		from = c.ends[i]
	}
	c.keepChanges()
}

// keepChanges leaves in each copy its change, ready to be merged.
func (c *chunk) keepChanges() {
	for local, row := range c.rows {
		kernel.Sub(c.copyOf(local), c.copyOf(local), c.table.Row(int(row)))
	}
	c.factors = c.factors[:0]
	for _, row := range c.rows {
		c.factors = append(c.factors, c.damping[row])
	}
	for shard := range c.shards {
		c.shards[shard] = c.shards[shard][:0]
	}
	for local, row := range c.rows {
		shard := int(row) & (len(c.chunks) - 1)
		c.shards[shard] = append(c.shards[shard], int32(local))
	}
}

// merge adds the chunk's changes to one shard of the table's rows.
func (c *chunk) merge(shard int) {
	for _, local := range c.shards[shard] {
		kernel.Axpy(c.table.Row(int(c.rows[local])), c.factors[local], c.copyOf(int(local)))
	}
}

func (c *chunk) fetch() {
	if need := len(c.rows) * c.copies.Width; need > len(c.copies.Rows) {
		c.copies.Rows = make([]float32, need+need/4)
	}
	for local, row := range c.rows {
		copy(c.copyOf(local), c.table.Row(int(row)))
	}
}
