package pathnet

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/internal/kernel"
)

// A pass answers one query at a time, on one thread, and keeps what the gradient needs.
//
// Each node that a query enters gets a slot. Those that messages reached come first, and the anchor has slot 0.
type pass struct {
	*network
	budget budget
	hidden hiddenArcs
	// hiddenAt lists the nodes that have a hidden arc, in order.
	hiddenAt []int32

	anchor int32
	label  label
	query  int
	// own has the rows of the query, and prior turns a first state into a score.
	own   []float32
	prior [width]float32

	nodes   []int32 // by slot
	places  []place // by node
	reached int
	// starts has the first state of each slot, and states the latest of each that was reached.
	starts, states []float32
	layers         []layer

	frontier
	outcome
	sums, patched []float32
	backwardBuffers
}

// none stands for no slot, node or number.
const none = -1

// place is a node's slot, and its number among the receivers of the layer at hand. Either may be none.
type place struct{ slot, receiver int32 }

func (p *pass) slotOf(node int32) int32 { return p.places[node].slot }

func (p *pass) wasReached(node int32) bool {
	return p.slotOf(node) != none && int(p.slotOf(node)) < p.reached
}

// A layer records who sent what to whom.
type layer struct {
	senders []sender
	// sent has the senders' states.
	sent []float32
	// Each message has a kind, which is a place in labels and in factors, and a receiver, which is a place in slots.
	kinds, receivers []int32
	labels           []label
	factors          []float32
	slots            []int32
	// For each receiver there are a scale of its sum, and what the kernels Join and Activate leave.
	scales, inputs, z, inverses []float32
}

type sender struct {
	slot int32
	gate float32
	// first and end bound its messages.
	first, end int
}

func newPass(n *network, b budget) *pass {
	p := &pass{
		network: n, budget: b, own: make([]float32, n.queryRows*width), layers: make([]layer, n.Layers),
		places: slices.Repeat([]place{{none, none}}, n.NumNodes()),
	}
	p.kindOf = slices.Repeat([]int32{none}, n.numLabels())
	return p
}

// resized has n elements, of any value.
func resized[T any](buffer []T, n int) []T { return slices.Grow(buffer[:0], n)[:n] }

// lengthened has n more elements, of any value.
func lengthened[T any](buffer []T, n int) []T { return slices.Grow(buffer, n)[:len(buffer)+n] }

func zeroed[T any](buffer []T, n int) []T {
	buffer = resized(buffer, n)
	clear(buffer)
	return buffer
}

func (p *pass) ownRow(row int) []float32 { return kernel.State(p.own, row) }

// propagate sends messages from an anchor through all layers, on the graph without the hidden arcs.
func (p *pass) propagate(anchor int32, l label) {
	for _, node := range p.nodes {
		p.places[node].slot = none
	}
	p.nodes, p.starts = p.nodes[:0], p.starts[:0]
	p.anchor, p.label, p.query = anchor, l, p.QueryOf[l]
	copy(p.own, p.queries.part(0, p.queryRows).of(p.weights))
	if p.query > 0 {
		kernel.Add(p.own, p.own, p.queries.part(p.query, p.queryRows).of(p.weights))
	}
	p.enter(anchor)
	p.fillStarts()
	p.states = resized(p.states, width)
	kernel.Add(p.states, p.starts, p.ownRow(anchorRow))
	copy(p.prior[:], p.ownRow(priorRow))
	kernel.MulAdd(p.prior[:], p.ownRow(matchRow), p.starts)
	for i := range p.layers {
		p.chooseMessages(i)
		p.fillStarts()
		p.states = append(p.states, p.starts[len(p.states):]...)
		p.fillFactors(i)
		p.update(i)
	}
	p.reached = len(p.nodes)
}

// enter gives a node the next slot.
func (p *pass) enter(node int32) {
	p.places[node].slot = int32(len(p.nodes))
	p.nodes = append(p.nodes, node)
}

// fillStarts gives the new slots their first states.
func (p *pass) fillStarts() {
	done := len(p.starts) / width
	p.starts = lengthened(p.starts, (len(p.nodes)-done)*width)
	p.startsOf(p.starts[done*width:], p.nodes[done:])
}

// startsOf writes the first states of some nodes.
func (p *pass) startsOf(dst []float32, nodes []int32) {
	clear(dst)
	table := p.inputs.of(p.weights)
	for i, node := range nodes {
		kernel.Gather(kernel.State(dst, i), 0, 1, table, p.LabelsOf(node), p.visibleSizes(node))
		if p.attributes != nil {
			columns, values := p.attributes.Row(int(node))
			kernel.Gather(kernel.State(dst, i), 1, 1, table, columns, values)
		}
	}
}

// visibleSizes are the sizes of a node's runs without the hidden arcs. They are valid until the next call.
func (p *pass) visibleSizes(node int32) []float32 {
	first, end := p.Runs(node)
	if !arcs.Holds(p.hiddenAt, node) {
		return p.sizes[first:end]
	}
	p.patched = p.patched[:0]
	for run := first; run < end; run++ {
		p.patched = append(p.patched, logSize(p.visibleArcs(run)))
	}
	return p.patched
}

func (p *pass) visibleArcs(run int32) int {
	first, end := p.FirstArc[run], p.FirstArc[run+1]
	return int(end-first) - len(p.hidden.within(first, end))
}

func (p *pass) fillFactors(i int) {
	l, context := &p.layers[i], p.ownRow(layerRow(i, contextRow))
	l.factors = resized(l.factors, len(l.labels)*width)
	for kind, label := range l.labels {
		factor, rows := kernel.State(l.factors, kind), p.perLayer[i].factors.part(int(label), 2).of(p.weights)
		copy(factor, rows)
		kernel.MulAdd(factor, rows[width:], context)
		if pair, has := p.pairRow(i, p.query, label); has {
			kernel.Add(factor, factor, pair.of(p.weights))
		}
	}
}

// update sums the messages of a layer, and changes the states of their receivers.
func (p *pass) update(i int) {
	l, n := &p.layers[i], len(p.layers[i].slots)
	p.sums = zeroed(p.sums, n*width)
	l.sent = l.sent[:0]
	var gated [width]float32
	for _, s := range l.senders {
		state := kernel.State(p.states, s.slot)
		l.sent = append(l.sent, state...)
		kernel.Scale(gated[:], s.gate, state)
		kernel.Send(p.sums, gated[:], l.factors, l.kinds[s.first:s.end], l.receivers[s.first:s.end])
	}
	l.scales = zeroed(l.scales, n)
	for _, receiver := range l.receivers {
		l.scales[receiver]++
	}
	for k, count := range l.scales {
		if count > 1 {
			l.scales[k] = 1 / sqrt(sqrt(count))
		}
	}
	l.inputs, l.z, l.inverses = resized(l.inputs, 2*n*width), resized(l.z, n*width), resized(l.inverses, n)
	kernel.Join(l.inputs, p.states, p.sums, l.slots, l.scales)
	kernel.Gemm(kernel.Shape(l.z, n, width), kernel.Shape(l.inputs, n, 2*width), p.updateMatrix(i))
	kernel.Activate(p.states, l.z, l.slots, l.inverses, p.ownRow(layerRow(i, biasRow)), p.perLayer[i].norm.of(p.weights))
}

func (p *pass) updateMatrix(i int) kernel.View {
	return kernel.Shape(p.perLayer[i].update.of(p.weights), 2*width, width)
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
