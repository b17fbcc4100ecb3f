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
	weights
	// The layers from the noise to the LSTM's starting output and memory.
	fromNoise, toHidden, toMemory kernel.View
	lstm                          kernel.View
	// Both have a column for each node. up makes the logits, and its last row is their bias.
	up, down kernel.View
}

func (s shape) newGenerator() *generator {
	g, square := &generator{}, [2]int{s.units, s.units + 1}
	g.all = allocateViews([]*kernel.View{&g.up, &g.down, &g.lstm, &g.fromNoise, &g.toHidden, &g.toMemory},
		[2]int{s.units + 1, s.padded()}, [2]int{s.dim, s.padded()}, lstmShape(s.dim, s.units),
		[2]int{s.units, noiseDim + 1}, square, square)
	g.ofNodes = len(flat(g.up)) + len(flat(g.down))
	return g
}

func (g *generator) start(r *parallel.Rand, nodes int) {
	for _, layer := range []kernel.View{g.fromNoise, g.toHidden, g.toMemory} {
		startLayer(r, layer)
	}
	startLSTM(r, g.lstm, 1)
	xavier(r, g.up.RowRange(0, g.up.Rows-1).ColRange(0, nodes))
	xavier(r, g.down.ColRange(0, nodes))
}

// generatorPass is one worker's space for running the generator.
type generatorPass struct {
	*generator
	shape
	unrolled           *unrolledLSTM
	noise, seed, dSeed kernel.View
	walks              walkSet
	// These have a row for each walk and a column for each node. soft has the relaxed choice of each step.
	logits kernel.View
	soft   []kernel.View
}

func newGeneratorPass(s shape, g *generator) *generatorPass {
	byNode := func(nodes int) kernel.View { return kernel.Shape(kernel.Alloc(shardSize*nodes), shardSize, nodes) }
	return &generatorPass{
		generator: g, shape: s, unrolled: newUnrolledLSTM(s.length, s.dim, s.units), walks: make(walkSet, s.length),
		noise: withOnes(noiseDim), seed: withOnes(s.units), dSeed: activations(s.units),
		logits: byNode(s.padded()), soft: series(s.length, s.padded(), byNode),
	}
}

// run makes a shard of walks. choose turns the logits of one step of a walk into its node.
func (gp *generatorPass) run(r *parallel.Rand, choose func(t, walk int, logits []float32) int32) {
	tanhLayer := func(dst []float32, layer, input kernel.View) {
		kernel.Gemm(kernel.Shape(dst, layer.Rows, shardSize), layer, input)
		kernel.Tanh(dst, dst)
	}
	r.FillNormal(gp.noise.Data[:noiseDim*shardSize], 1)
	tanhLayer(gp.seed.Data[:gp.units*shardSize], gp.fromNoise, gp.noise)
	tanhLayer(gp.unrolled.hidden(-1), gp.toHidden, gp.seed)
	tanhLayer(gp.unrolled.memories[0].Data, gp.toMemory, gp.seed)
	for t := range gp.length {
		gp.unrolled.forward(gp.lstm, t)
		kernel.Gemm(gp.logits, gp.unrolled.output(t).T(), gp.up)
		for walk := range shardSize {
			gp.walks[t][walk] = choose(t, walk, gp.logits.Row(walk)[:gp.nodes])
		}
		lookUp(gp.unrolled.input(t+1), gp.down, &gp.walks[t])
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
func (gp *generatorPass) sample(r *parallel.Rand) {
	gp.run(r, func(_, _ int, logits []float32) int32 {
		node, _ := draw(r, logits)
		return node
	})
}

// sampleRelaxed makes walks by the Gumbel maximum, and keeps the softmax that stands for it in the backward pass.
func (gp *generatorPass) sampleRelaxed(r *parallel.Rand, temperature float32) {
	gp.run(r, func(t, walk int, logits []float32) int32 {
		kernel.AddGumbel(logits, r.Uint64())
		kernel.Scale(logits, 1/temperature, logits)
		kernel.Softmax(gp.soft[t].Row(walk)[:gp.nodes], logits)
		return int32(max(slices.Index(logits, kernel.Max(logits)), 0))
	})
}

// differentiate adds to grad the gradient of the generator's loss on a shard: the critic's scores
// of new walks, each times −share.
func (gp *generatorPass) differentiate(grad *generator, cp *criticPass, r *parallel.Rand, temperature, share float32) {
	gp.sampleRelaxed(r, temperature)
	cp.embed(cp.fake, gp.walks)
	cp.score(cp.dFake, cp.fake, each(-share), nil)
	gp.unrolled.startBackward()
	for t := gp.length - 1; t >= 0; t-- {
		// The choice of this step went into the critic, and into the next step.
		scatter(grad.down, gp.unrolled.dInput(), &gp.walks[t])
		dLogits := gp.logits
		kernel.Gemm(dLogits, gp.at(cp.dFake, t).T(), cp.down)
		kernel.GemmAdd(dLogits, gp.unrolled.dInput().T(), gp.down)
		for walk := range shardSize {
			row, soft := dLogits.Row(walk), gp.soft[t].Row(walk)
			kernel.Mul(row, row, soft)
			kernel.Axpy(row, -kernel.Sum(row), soft)
			kernel.Scale(row, 1/temperature, row)
		}
		kernel.GemmAdd(grad.up, gp.unrolled.output(t), dLogits)
		kernel.GemmAdd(gp.unrolled.dHidden(), gp.up.RowRange(0, gp.units), dLogits.T())
		gp.unrolled.backward(gp.lstm, t)
		gp.unrolled.addWeightGradient(grad.lstm, t)
	}
	gp.backwardToNoise(grad)
}

// backwardToNoise ends the backward pass, through the layers that made the starting state.
func (gp *generatorPass) backwardToNoise(grad *generator) {
	through := func(layer, dLayer, dOutput kernel.View, output []float32) {
		gp.unrolled.throughTanh(flat(dOutput), output)
		kernel.GemmAdd(dLayer, dOutput, gp.seed.T())
		kernel.GemmAdd(gp.dSeed, layer.ColRange(0, gp.units).T(), dOutput)
	}
	clear(gp.dSeed.Data)
	through(gp.toHidden, grad.toHidden, gp.unrolled.dHidden(), gp.unrolled.hidden(-1))
	through(gp.toMemory, grad.toMemory, gp.unrolled.dMemory, gp.unrolled.memories[0].Data)
	gp.unrolled.throughTanh(gp.dSeed.Data, gp.seed.Data)
	kernel.GemmAdd(grad.fromNoise, gp.dSeed, gp.noise.T())
}
