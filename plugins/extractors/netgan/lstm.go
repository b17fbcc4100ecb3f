package netgan

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// shardSize is the number of walks that go through a network together. Activations have a row for
// each feature and a column for each walk, so that a gate is one contiguous range.
const shardSize = 32

func activations(features int) kernel.View {
	return kernel.Shape(make([]float32, features*shardSize), features, shardSize)
}

// withOnes has a further row of ones, which a layer's last column of weights turns into its bias.
func withOnes(features int) kernel.View {
	v := activations(features + 1)
	fill(v.Row(features), 1)
	return v
}

func series(steps, features int, build func(int) kernel.View) []kernel.View {
	views := make([]kernel.View, steps)
	for t := range views {
		views[t] = build(features)
	}
	return views
}

// flat is the elements of a view whose rows follow each other.
func flat(v kernel.View) []float32 { return v.Data[:v.Rows*v.Cols] }

func fill(dst []float32, value float32) {
	for i := range dst {
		dst[i] = value
	}
}

// allocateViews makes views of the given shapes, which lie one after another in the array that it returns.
func allocateViews(views []*kernel.View, shapes ...[2]int) []float32 {
	size := 0
	for _, shape := range shapes {
		size += shape[0] * shape[1]
	}
	all := make([]float32, size)
	rest := all
	for i, shape := range shapes {
		*views[i] = kernel.Shape(rest, shape[0], shape[1])
		rest = rest[shape[0]*shape[1]:]
	}
	return all
}

// xavier draws uniform weights that keep the variance of what passes through them.
func xavier(r *parallel.Rand, weights kernel.View) {
	for i := range weights.Rows {
		r.FillUniform(weights.Row(i), float32(math.Sqrt(6/float64(weights.Rows+weights.Cols))))
	}
}

// startLayer draws a layer's weights, and leaves its biases at 0.
func startLayer(r *parallel.Rand, layer kernel.View) { xavier(r, layer.ColRange(0, layer.Cols-1)) }

// An LSTM's weights are a layer from the input and the output before to these, in this order.
const (
	inputGate = iota
	forgetGate
	outputGate
	candidate
	gateCount
)

func lstmShape(dim, units int) [2]int { return [2]int{gateCount * units, dim + units + 1} }

// startLSTM takes the forget gate's bias: the higher, the longer a new network remembers.
func startLSTM(r *parallel.Rand, weights kernel.View, forgetBias float32) {
	startLayer(r, weights)
	units := weights.Rows / gateCount
	for unit := range units {
		weights.Row(forgetGate*units + unit)[weights.Cols-1] = forgetBias
	}
}

// unrolledLSTM runs an LSTM over a shard of walks, and keeps what the backward pass needs.
type unrolledLSTM struct {
	dim, units int
	// For each step: what enters the layer, the gates, the memory before, and the tanh of the memory after.
	entering, gates, memories, tanhMemories []kernel.View
	// The gradients at the step that the backward pass has reached.
	dEntering, dGates, dMemory kernel.View
	scratch                    []float32
}

func newUnrolledLSTM(steps, dim, units int) *unrolledLSTM {
	return &unrolledLSTM{
		dim: dim, units: units,
		entering: series(steps+1, dim+units, withOnes), gates: series(steps, gateCount*units, activations),
		memories: series(steps+1, units, activations), tanhMemories: series(steps, units, activations),
		dEntering: activations(dim + units), dGates: activations(gateCount * units), dMemory: activations(units),
		scratch: make([]float32, candidate*units*shardSize),
	}
}

// input is where the caller puts the input of a step.
func (u *unrolledLSTM) input(t int) kernel.View { return u.entering[t].RowRange(0, u.dim) }

// output is that of a step, with a row of ones. That of step −1 is the starting state.
func (u *unrolledLSTM) output(t int) kernel.View {
	return u.entering[t+1].RowRange(u.dim, u.dim+u.units+1)
}

func (u *unrolledLSTM) hidden(t int) []float32 { return flat(u.output(t).RowRange(0, u.units)) }

func (u *unrolledLSTM) dInput() kernel.View { return u.dEntering.RowRange(0, u.dim) }

func (u *unrolledLSTM) dHidden() kernel.View { return u.dEntering.RowRange(u.dim, u.dim+u.units) }

// split parts the gates. sigmoids covers the first three.
func (u *unrolledLSTM) split(gates kernel.View) (gate [gateCount][]float32, sigmoids []float32) {
	for k := range gate {
		gate[k] = flat(gates.RowRange(k*u.units, (k+1)*u.units))
	}
	return gate, flat(gates.RowRange(0, candidate*u.units))
}

func (u *unrolledLSTM) forward(weights kernel.View, t int) {
	kernel.Gemm(u.gates[t], weights, u.entering[t])
	gate, sigmoids := u.split(u.gates[t])
	kernel.Sigmoid(sigmoids, sigmoids)
	kernel.Tanh(gate[candidate], gate[candidate])
	memory := u.memories[t+1].Data
	kernel.Mul(memory, gate[forgetGate], u.memories[t].Data)
	kernel.MulAdd(memory, gate[inputGate], gate[candidate])
	kernel.Tanh(u.tanhMemories[t].Data, memory)
	kernel.Mul(u.hidden(t), gate[outputGate], u.tanhMemories[t].Data)
}

// startBackward starts the backward pass, with gradients of 0.
func (u *unrolledLSTM) startBackward() {
	clear(u.dEntering.Data)
	clear(u.dMemory.Data)
}

// backward takes dHidden and dMemory from after a step to before it, and sets dInput.
func (u *unrolledLSTM) backward(weights kernel.View, t int) {
	gate, sigmoids := u.split(u.gates[t])
	dGate, dSigmoids := u.split(u.dGates)
	dHidden, dMemory := flat(u.dHidden()), u.dMemory.Data
	kernel.Mul(dGate[outputGate], dHidden, u.tanhMemories[t].Data)
	kernel.Mul(dHidden, dHidden, gate[outputGate])
	u.throughTanh(dHidden, u.tanhMemories[t].Data)
	kernel.Add(dMemory, dMemory, dHidden)
	kernel.Mul(dGate[inputGate], dMemory, gate[candidate])
	kernel.Mul(dGate[forgetGate], dMemory, u.memories[t].Data)
	kernel.Mul(dGate[candidate], dMemory, gate[inputGate])
	kernel.Mul(dMemory, dMemory, gate[forgetGate])
	u.throughTanh(dGate[candidate], gate[candidate])
	kernel.Mul(dSigmoids, dSigmoids, sigmoids)
	kernel.Mul(u.scratch, dSigmoids, sigmoids)
	kernel.Sub(dSigmoids, dSigmoids, u.scratch)
	kernel.Gemm(u.dEntering, weights.ColRange(0, u.dim+u.units).T(), u.dGates)
}

// addWeightGradient adds to the weights' gradient the part of the step that backward has just crossed.
func (u *unrolledLSTM) addWeightGradient(dWeights kernel.View, t int) {
	kernel.GemmAdd(dWeights, u.dGates, u.entering[t].T())
}

// throughTanh takes a gradient from after y = tanh x to before it.
func (u *unrolledLSTM) throughTanh(gradient, y []float32) {
	lost := u.scratch[:len(gradient)]
	kernel.Mul(lost, y, y)
	kernel.Mul(lost, lost, gradient)
	kernel.Sub(gradient, gradient, lost)
}

// walkSet has, for each step, the node of each walk of a shard.
type walkSet [][shardSize]int32

// lookUp is dst = table · the nodes' one-hot columns.
func lookUp(dst, table kernel.View, nodes *[shardSize]int32) {
	for k := range dst.Rows {
		row, values := dst.Row(k), table.Row(k)
		for walk, node := range nodes {
			row[walk] = values[node]
		}
	}
}

// scatter is the backward pass through lookUp: it adds to the table's gradient.
func scatter(dTable, gradient kernel.View, nodes *[shardSize]int32) {
	for k := range gradient.Rows {
		row, values := gradient.Row(k), dTable.Row(k)
		for walk, node := range nodes {
			values[node] += row[walk]
		}
	}
}
