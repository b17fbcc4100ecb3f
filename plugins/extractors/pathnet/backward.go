package pathnet

import (
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/kernel"
)

// A gradient holds the spans of weights that one query touched, so that its cost does not grow with the others.
type gradient struct {
	spans  []span
	values []float32
}

func (n *network) newGradient() *gradient { return &gradient{values: make([]float32, 0, n.size)} }

func (g *gradient) reset() { g.spans, g.values = g.spans[:0], g.values[:0] }

// at gives zeros for a span. Each span may be taken once.
func (g *gradient) at(s span) []float32 {
	done := len(g.values)
	g.spans, g.values = append(g.spans, s), g.values[:done+s.to-s.from]
	clear(g.values[done:])
	return g.values[done:]
}

func (g *gradient) addTo(total []float32) {
	values := g.values
	for _, s := range g.spans {
		kernel.Add(s.of(total), s.of(total), values)
		values = values[s.to-s.from:]
	}
}

type backwardBuffers struct {
	dStates, dInputs, dSums, dFactors []float32
	// isActive marks the slots whose state has a gradient. All others are skipped.
	isActive []bool
	// scored lists the slots whose logit has a gradient, and dScored has that gradient.
	scored  []int32
	dScored []float32
	// kept has the number that each receiver of a layer has among the active ones, or none.
	kept []int32
}

// thin rounds each share below least to 0 or to least, so that its mean over the offsets from 0 to 1 stays as it was.
// Nearly all shares are tiny, so this saves most of the backward pass.
func thin(shares []float32, least, offset float32) {
	owed := offset * least
	for i, share := range shares {
		if share >= least {
			continue
		}
		shares[i] = 0
		if owed += share; owed >= least {
			shares[i] = least
			owed -= least
		}
	}
}

// lossGradient follows normalize, and writes the gradient of minus the answer's log probability.
func (p *pass) lossGradient(g *gradient, answer int32) {
	p.shares[p.slotOf(answer)]--
	p.backward(g, p.shares, nil)
}

// backward turns a gradient of the logits into one of the weights. It uses up the record of the layers.
// afterLayer, unless nil, is called while dSums has the gradient of a layer's sums of messages.
func (p *pass) backward(g *gradient, dLogits []float32, afterLayer func(i int)) {
	g.reset()
	p.isActive, p.scored, p.dScored = zeroed(p.isActive, len(p.nodes)), p.scored[:0], p.dScored[:0]
	for slot, d := range dLogits {
		if d != 0 {
			p.isActive[slot] = true
			p.scored = append(p.scored, int32(slot))
			p.dScored = append(p.dScored, d)
		}
	}
	numReached, _ := slices.BinarySearch(p.scored, int32(p.reached))
	reached, dOwn := p.scored[:numReached], g.at(p.queries.part(0, p.queryRows))
	kernel.Gather(kernel.State(dOwn, readoutRow), 0, 1, p.states, reached, p.dScored)
	dUnreached := unreachedGain * kernel.Sum(p.dScored[numReached:])
	for j := range width {
		kernel.State(dOwn, unreachedRow)[j] = dUnreached
	}
	p.dStates = zeroed(p.dStates, len(p.nodes)*width)
	kernel.Scatter(p.dStates, reached, p.dScored, p.ownRow(readoutRow))
	for i := len(p.layers) - 1; i >= 0; i-- {
		p.keepActive(&p.layers[i])
		p.updateBack(g, dOwn, i)
		p.sendBack(g, dOwn, i)
		if afterLayer != nil {
			afterLayer(i)
		}
	}
	copy(kernel.State(dOwn, anchorRow), p.dStates)

	dPrior := kernel.State(dOwn, priorRow)
	kernel.Gather(dPrior, 0, 1, p.starts, p.scored, p.dScored)
	kernel.Mul(kernel.State(dOwn, matchRow), dPrior, p.starts)
	kernel.MulAdd(p.dStates[:width], dPrior, p.ownRow(matchRow))
	kernel.Scatter(p.dStates, p.scored, p.dScored, p.prior[:])
	p.isActive[0] = true
	p.startsBack(g.at(p.inputs))
	if p.query > 0 {
		copy(g.at(p.queries.part(p.query, p.queryRows)), dOwn)
	}
}

// keepActive cuts a layer down to its active receivers and their messages, whose senders then become active.
func (p *pass) keepActive(l *layer) {
	p.kept = resized(p.kept, len(l.slots))
	n := 0
	for k, slot := range l.slots {
		p.kept[k] = none
		if p.isActive[slot] {
			p.kept[k] = int32(n)
			l.slots[n], l.scales[n], l.inverses[n] = slot, l.scales[k], l.inverses[k]
			copy(l.inputs[2*n*width:], l.inputs[2*k*width:][:2*width])
			copy(kernel.State(l.z, n), kernel.State(l.z, k))
			n++
		}
	}
	l.slots = l.slots[:n]
	for i := range l.senders {
		s := &l.senders[i]
		end := s.first
		for m := s.first; m < s.end; m++ {
			receiver := p.kept[l.receivers[m]]
			l.kinds[end], l.receivers[end] = l.kinds[m], receiver
			end += number.OneIf(receiver != none)
		}
		s.end = end
		p.isActive[s.slot] = p.isActive[s.slot] || end > s.first
	}
}

func (p *pass) updateBack(g *gradient, dOwn []float32, i int) {
	l, spans, n := &p.layers[i], p.perLayer[i], len(p.layers[i].slots)
	kernel.ActivateBack(p.dStates, l.z, l.slots, l.inverses, spans.norm.of(p.weights),
		kernel.State(dOwn, layerRow(i, biasRow)), g.at(spans.norm))
	dz := kernel.Shape(l.z, n, width)
	kernel.Gemm(kernel.Shape(g.at(spans.update), 2*width, width), kernel.Shape(l.inputs, n, 2*width).T(), dz)
	p.dInputs, p.dSums = resized(p.dInputs, 2*n*width), resized(p.dSums, n*width)
	kernel.Gemm(kernel.Shape(p.dInputs, n, 2*width), dz, p.updateMatrix(i).T())
	kernel.JoinBack(p.dInputs, p.dStates, p.dSums, l.slots, l.scales)
}

func (p *pass) sendBack(g *gradient, dOwn []float32, i int) {
	l := &p.layers[i]
	p.dFactors = zeroed(p.dFactors, len(l.factors))
	priority, dPriority := p.ownRow(layerRow(i, priorityRow)), kernel.State(dOwn, layerRow(i, priorityRow))
	var gated, dGated [width]float32
	for k, s := range l.senders {
		if s.end == s.first {
			continue
		}
		state, dState := kernel.State(l.sent, k), kernel.State(p.dStates, s.slot)
		kernel.Scale(gated[:], s.gate, state)
		kernel.SendBack(dGated[:], p.dFactors, p.dSums, gated[:], l.factors,
			l.kinds[s.first:s.end], l.receivers[s.first:s.end])
		dProduct := gateSlope * (1 - s.gate) * kernel.Dot(dGated[:], gated[:])
		kernel.Axpy(dState, s.gate, dGated[:])
		kernel.Axpy(dState, dProduct, priority)
		kernel.Axpy(dPriority, dProduct, state)
	}
	context, dContext := p.ownRow(layerRow(i, contextRow)), kernel.State(dOwn, layerRow(i, contextRow))
	for kind, label := range l.labels {
		dFactor, rows := kernel.State(p.dFactors, kind), p.perLayer[i].factors.part(int(label), 2)
		dRows := g.at(rows)
		copy(dRows, dFactor)
		kernel.Mul(dRows[width:], dFactor, context)
		kernel.MulAdd(dContext, dFactor, rows.of(p.weights)[width:])
		if pair, has := p.pairRow(i, p.query, label); has {
			copy(g.at(pair), dFactor)
		}
	}
}

// startsBack takes dStates as the gradient of the first states.
func (p *pass) startsBack(dTable []float32) {
	for slot, node := range p.nodes {
		if !p.isActive[slot] {
			continue
		}
		dStart := kernel.State(p.dStates, slot)
		kernel.Scatter(dTable, p.LabelsOf(node), p.visibleSizes(node), dStart)
		if p.attributes != nil {
			columns, values := p.attributes.Row(int(node))
			kernel.Scatter(dTable, columns, values, dStart)
		}
	}
}
