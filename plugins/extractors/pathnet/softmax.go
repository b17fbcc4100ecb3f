package pathnet

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// outcome is a query's softmax over all nodes. A sample stands for those that were not reached.
type outcome struct {
	// logits and shares are by slot. A share also counts the nodes that a sampled one stands for.
	logits, shares []float32
	// standsFor has that number, for each slot after the reached ones.
	standsFor []float32
	// unreached is added to the prior of a node that was not reached.
	unreached float32
	logTotal  float32
	// known are the anchor's answers in the graph, which the softmax leaves out.
	known []int32
}

// unreachedGain turns the sum of a row into a number that moves about as fast in training as a readout does.
const unreachedGain = 0.25

// normalize follows propagate. The answer may be none; otherwise it gets a slot, and is not left out.
func (p *pass) normalize(answer int32, samples int, r parallel.Rand) {
	p.known, _ = p.partners(p.anchor, p.label)
	p.standsFor = p.standsFor[:0]
	if answer != none && p.slotOf(answer) == none {
		p.enter(answer)
		p.standsFor = append(p.standsFor, 1)
	}
	p.sampleUnreached(answer, samples, r)
	p.fillStarts()
	p.unreached = unreachedGain * kernel.Sum(p.ownRow(unreachedRow))
	p.logits, p.shares = resized(p.logits, len(p.nodes)), resized(p.shares, len(p.nodes))
	kernel.RowProducts(p.logits, p.starts, p.prior[:])
	kernel.RowProducts(p.shares[:p.reached], p.states, p.ownRow(readoutRow))
	kernel.Add(p.logits[:p.reached], p.logits, p.shares)
	copy(p.shares, p.logits)
	for i, count := range p.standsFor {
		p.logits[p.reached+i] += p.unreached
		p.shares[p.reached+i] = p.logits[p.reached+i] + float32(math.Log(float64(count)))
	}
	p.eachKnownSlot(func(slot int32) {
		// The anchor stays, so that the softmax is never empty.
		if slot > 0 && p.nodes[slot] != answer {
			p.shares[slot] = -math.MaxFloat32 / 2
		}
	})
	p.logTotal = kernel.Softmax(p.shares, p.shares)
}

// eachKnownSlot takes no longer for an anchor with very many answers.
func (p *pass) eachKnownSlot(visit func(slot int32)) {
	nodes := p.known
	if len(nodes) > len(p.nodes) {
		nodes = p.nodes
	}
	for _, node := range nodes {
		if p.slotOf(node) != none && holds(p.known, node) {
			visit(p.slotOf(node))
		}
	}
}

// sampleUnreached draws half of its nodes evenly, and half from the relation's answers, which matter most.
func (p *pass) sampleUnreached(answer int32, samples int, r parallel.Rand) {
	relation := p.label / 2
	edges := p.Edges.Slice(p.Edges.Span(relation))
	evenly, arcs := samples, edges.Len()
	if arcs > 0 {
		evenly = samples / 2
	}
	if p.Relations[relation].Symmetric && p.onHeadSide[relation] == nil {
		arcs *= 2
	}
	for i := 0; i < samples && len(p.linked) > 0; i++ {
		node := p.linked[r.IntN(len(p.linked))]
		if i >= evenly {
			node = p.answerOf(p.fromHead(edges.At(r.IntN(edges.Len()))), r.IntN(2) == 0)
		}
		if node == answer || p.wasReached(node) {
			continue
		}
		if p.slotOf(node) == none {
			p.enter(node)
			p.standsFor = append(p.standsFor, 0)
		}
		askers, _ := p.partners(node, p.reverse(link{p.anchor, p.label, node}).label)
		draws := float32(evenly)/float32(len(p.linked)) + float32((samples-evenly)*len(askers))/float32(max(arcs, 1))
		p.standsFor[int(p.slotOf(node))-p.reached] += 1 / draws
	}
}

// answerOf is the end of a link to which the query's label leads. If it leads to both, turn picks one.
func (p *pass) answerOf(l link, turn bool) int32 {
	if p.reverse(l).label == p.label && (turn || l.label != p.label) {
		return l.from
	}
	return l.to
}

// logShare is the log probability of a node that has a slot.
func (p *pass) logShare(node int32) float32 { return p.logits[p.slotOf(node)] - p.logTotal }

// scoringSamples is the size of the sample outside training. It is the same sample for every anchor.
const scoringSamples = 128

// ask answers a query outside training. If the link is an edge, it is hidden as in training. Its end may be none.
func (p *pass) ask(l link) {
	p.hide()
	if _, isEdge := p.find(l); isEdge {
		p.hide(l)
	}
	p.propagate(l.from, l.label)
	p.normalize(l.to, scoringSamples, parallel.Stream(0))
}
