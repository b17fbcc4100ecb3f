package netgan

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// shardSize is the number of walks that go through a network together. Activations have a row for
// each feature and a column for each walk, so that a gate is one run of memory.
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

// carve makes views of the given shapes, which lie one after another in the array that it returns.
func carve(views []*kernel.View, shapes ...[2]int) []float32 {
	size := 0
	for _, shape := range shapes {
		size += shape[0] * shape[1]
	}
	all := make([]float32, size)
	rest := all
	for i, shape := range shapes {
		*views[i], rest = kernel.Shape(rest, shape[0], shape[1]), rest[shape[0]*shape[1]:]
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
func startLSTM(r *parallel.Rand, weights kernel.View, memory float32) {
	startLayer(r, weights)
	units := weights.Rows / gateCount
	for unit := range units {
		weights.Row(forgetGate*units + unit)[weights.Cols-1] = memory
	}
}

// tape runs an LSTM over a shard of walks, and keeps what the way back needs.
type tape struct {
	dim, units int
	// For each step: what enters the layer, the gates, the cell before, and the tanh of the cell after.
	entering, gates, cells, squashed []kernel.View
	// The gradients at the step that the way back has reached.
	dEntering, dGates, dCell kernel.View
	scratch                  []float32
}

func newTape(steps, dim, units int) *tape {
	return &tape{
		dim: dim, units: units,
		entering: series(steps+1, dim+units, withOnes), gates: series(steps, gateCount*units, activations),
		cells: series(steps+1, units, activations), squashed: series(steps, units, activations),
		dEntering: activations(dim + units), dGates: activations(gateCount * units), dCell: activations(units),
		scratch: make([]float32, candidate*units*shardSize),
	}
}

// input is where the caller puts the input of a step.
func (p *tape) input(t int) kernel.View { return p.entering[t].RowRange(0, p.dim) }

// output is that of a step, with a row of ones. That of step −1 is the starting state.
func (p *tape) output(t int) kernel.View { return p.entering[t+1].RowRange(p.dim, p.dim+p.units+1) }

func (p *tape) hidden(t int) []float32 { return flat(p.output(t).RowRange(0, p.units)) }

func (p *tape) dInput() kernel.View { return p.dEntering.RowRange(0, p.dim) }

func (p *tape) dHidden() kernel.View { return p.dEntering.RowRange(p.dim, p.dim+p.units) }

// split parts the gates. sigmoids covers the first three.
func (p *tape) split(gates kernel.View) (gate [gateCount][]float32, sigmoids []float32) {
	for k := range gate {
		gate[k] = flat(gates.RowRange(k*p.units, (k+1)*p.units))
	}
	return gate, flat(gates.RowRange(0, candidate*p.units))
}

func (p *tape) forward(weights kernel.View, t int) {
	kernel.Gemm(p.gates[t], weights, p.entering[t])
	gate, sigmoids := p.split(p.gates[t])
	kernel.Sigmoid(sigmoids, sigmoids)
	kernel.Tanh(gate[candidate], gate[candidate])
	cell := p.cells[t+1].Data
	kernel.Mul(cell, gate[forgetGate], p.cells[t].Data)
	kernel.MulAdd(cell, gate[inputGate], gate[candidate])
	kernel.Tanh(p.squashed[t].Data, cell)
	kernel.Mul(p.hidden(t), gate[outputGate], p.squashed[t].Data)
}

// turn starts the way back, with gradients of 0.
func (p *tape) turn() {
	clear(p.dEntering.Data)
	clear(p.dCell.Data)
}

// backward takes dHidden and dCell from after a step to before it, and sets dInput.
func (p *tape) backward(weights kernel.View, t int) {
	gate, sigmoids := p.split(p.gates[t])
	dGate, dSigmoids := p.split(p.dGates)
	dHidden, dCell := flat(p.dHidden()), p.dCell.Data
	kernel.Mul(dGate[outputGate], dHidden, p.squashed[t].Data)
	kernel.Mul(dHidden, dHidden, gate[outputGate])
	p.throughTanh(dHidden, p.squashed[t].Data)
	kernel.Add(dCell, dCell, dHidden)
	kernel.Mul(dGate[inputGate], dCell, gate[candidate])
	kernel.Mul(dGate[forgetGate], dCell, p.cells[t].Data)
	kernel.Mul(dGate[candidate], dCell, gate[inputGate])
	kernel.Mul(dCell, dCell, gate[forgetGate])
	p.throughTanh(dGate[candidate], gate[candidate])
	kernel.Mul(dSigmoids, dSigmoids, sigmoids)
	kernel.Mul(p.scratch, dSigmoids, sigmoids)
	kernel.Sub(dSigmoids, dSigmoids, p.scratch)
	kernel.Gemm(p.dEntering, weights.ColRange(0, p.dim+p.units).T(), p.dGates)
}

// blame adds to the weights' gradient the part of the step that backward has just crossed.
func (p *tape) blame(dWeights kernel.View, t int) {
	kernel.GemmAdd(dWeights, p.dGates, p.entering[t].T())
}

// throughTanh takes a gradient from after y = tanh x to before it.
func (p *tape) throughTanh(gradient, y []float32) {
	lost := p.scratch[:len(gradient)]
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

// scatter is the way back through lookUp: it adds to the table's gradient.
func scatter(dTable, gradient kernel.View, nodes *[shardSize]int32) {
	for k := range gradient.Rows {
		row, values := gradient.Row(k), dTable.Row(k)
		for walk, node := range nodes {
			values[node] += row[walk]
		}
	}
}
