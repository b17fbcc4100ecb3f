package netgan

import (
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
)

// noiseDim is the length of the normal vector that a walk starts from.
const noiseDim = 16

// generator is the weights of the network that makes walks, or their gradient.
type generator struct {
	all []float32
	// The layers from the noise to the LSTM's starting output and cell.
	intake, toHidden, toCell kernel.View
	lstm                     kernel.View
	// Both have a column for each node. up makes the logits, and its last row is their bias.
	up, down kernel.View
}

func (s shape) newGenerator() *generator {
	g, square := &generator{}, [2]int{s.units, s.units + 1}
	g.all = carve([]*kernel.View{&g.up, &g.down, &g.lstm, &g.intake, &g.toHidden, &g.toCell},
		[2]int{s.units + 1, s.padded()}, [2]int{s.dim, s.padded()}, lstmShape(s.dim, s.units), [2]int{s.units, noiseDim + 1}, square, square)
	return g
}

func (g *generator) start(r *parallel.Rand, nodes int) {
	for _, layer := range []kernel.View{g.intake, g.toHidden, g.toCell} {
		startLayer(r, layer)
	}
	startLSTM(r, g.lstm, 1)
	xavier(r, g.up.RowRange(0, g.up.Rows-1).ColRange(0, nodes))
	xavier(r, g.down.ColRange(0, nodes))
}

// forger is one worker's space for running the generator.
type forger struct {
	*generator
	shape
	tape               *tape
	noise, seed, dSeed kernel.View
	walks              walkSet
	// These have a row for each walk and a column for each node. soft has the relaxed choice of each step.
	logits kernel.View
	soft   []kernel.View
}

func newForger(s shape, g *generator) *forger {
	byNode := func(nodes int) kernel.View { return kernel.Shape(kernel.Alloc(shardSize*nodes), shardSize, nodes) }
	return &forger{
		generator: g, shape: s, tape: newTape(s.length, s.dim, s.units), walks: make(walkSet, s.length),
		noise: withOnes(noiseDim), seed: withOnes(s.units), dSeed: activations(s.units),
		logits: byNode(s.padded()), soft: series(s.length, s.padded(), byNode),
	}
}

// run makes a shard of walks. choose turns the logits of one step of a walk into its node.
func (f *forger) run(r *parallel.Rand, choose func(t, walk int, logits []float32) int32) {
	tanhLayer := func(dst []float32, layer, input kernel.View) {
		kernel.Gemm(kernel.Shape(dst, layer.Rows, shardSize), layer, input)
		kernel.Tanh(dst, dst)
	}
	r.FillNormal(f.noise.Data[:noiseDim*shardSize], 1)
	tanhLayer(f.seed.Data[:f.units*shardSize], f.intake, f.noise)
	tanhLayer(f.tape.hidden(-1), f.toHidden, f.seed)
	tanhLayer(f.tape.cells[0].Data, f.toCell, f.seed)
	for t := range f.length {
		f.tape.forward(f.lstm, t)
		kernel.Gemm(f.logits, f.tape.output(t).T(), f.up)
		for walk := range shardSize {
			f.walks[t][walk] = choose(t, walk, f.logits.Row(walk)[:f.nodes])
		}
		lookUp(f.tape.input(t+1), f.down, &f.walks[t])
	}
}

// draw picks a node from the softmax of logits, as the Gumbel maximum does at more cost.
// It also returns the logarithm of the softmax's denominator.
func draw(r *parallel.Rand, logits []float32) (int32, float32) {
	top := kernel.Max(logits)
	total := kernel.ExpSum(logits, logits, top)
	return scorematrix.Draw(r, logits, total), top + log(total)
}

// sample makes walks that need no gradient.
func (f *forger) sample(r *parallel.Rand) {
	f.run(r, func(_, _ int, logits []float32) int32 {
		node, _ := draw(r, logits)
		return node
	})
}

// sampleRelaxed makes walks by the Gumbel maximum, and keeps the softmax that stands for it on the way back.
func (f *forger) sampleRelaxed(r *parallel.Rand, temperature float32) {
	f.run(r, func(t, walk int, logits []float32) int32 {
		kernel.AddGumbel(logits, r.Uint64())
		kernel.Scale(logits, 1/temperature, logits)
		kernel.Softmax(f.soft[t].Row(walk)[:f.nodes], logits)
		return int32(max(slices.Index(logits, kernel.Max(logits)), 0))
	})
}

// differentiate adds to blamed the gradient of the generator's loss on a shard: the critic's ratings
// of new walks, each times −share.
func (f *forger) differentiate(blamed *generator, j *judge, r *parallel.Rand, temperature, share float32) {
	f.sampleRelaxed(r, temperature)
	j.embed(j.fake, f.walks)
	j.rate(j.dFake, j.fake, each(-share), nil)
	f.tape.turn()
	for t := f.length - 1; t >= 0; t-- {
		// The choice of this step went into the critic, and into the next step.
		scatter(blamed.down, f.tape.dInput(), &f.walks[t])
		dLogits := f.logits
		kernel.Gemm(dLogits, f.at(j.dFake, t).T(), j.down)
		kernel.GemmAdd(dLogits, f.tape.dInput().T(), f.down)
		for walk := range shardSize {
			row, soft := dLogits.Row(walk), f.soft[t].Row(walk)
			kernel.Mul(row, row, soft)
			kernel.Axpy(row, -kernel.Sum(row), soft)
			kernel.Scale(row, 1/temperature, row)
		}
		kernel.GemmAdd(blamed.up, f.tape.output(t), dLogits)
		kernel.GemmAdd(f.tape.dHidden(), f.up.RowRange(0, f.units), dLogits.T())
		f.tape.backward(f.lstm, t)
		f.tape.blame(blamed.lstm, t)
	}
	f.blameStart(blamed)
}

// blameStart ends the way back, through the layers that made the starting state.
func (f *forger) blameStart(blamed *generator) {
	through := func(layer, dLayer, dOutput kernel.View, output []float32) {
		f.tape.throughTanh(flat(dOutput), output)
		kernel.GemmAdd(dLayer, dOutput, f.seed.T())
		kernel.GemmAdd(f.dSeed, layer.ColRange(0, f.units).T(), dOutput)
	}
	clear(f.dSeed.Data)
	through(f.toHidden, blamed.toHidden, f.tape.dHidden(), f.tape.hidden(-1))
	through(f.toCell, blamed.toCell, f.tape.dCell, f.tape.cells[0].Data)
	f.tape.throughTanh(f.dSeed.Data, f.seed.Data)
	kernel.GemmAdd(blamed.intake, f.dSeed, f.noise.T())
}
