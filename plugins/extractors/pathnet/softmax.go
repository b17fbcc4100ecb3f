package pathnet

import (
	"math"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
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
//
// An answer that was not reached counts as one more draw of the sample. Without that, a network would gain by giving
// huge priors to nodes that a sample seldom holds.
func (p *pass) normalize(answer int32, samples int, r parallel.Rand) {
	p.known = p.Partners(p.anchor, p.label)
	p.standsFor = p.standsFor[:0]
	s := p.newSampler(samples)
	for i := 0; i < samples && len(p.linked) > 0; i++ {
		s.add(s.draw(i, &r))
	}
	s.add(answer)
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
		if p.slotOf(node) != none && arcs.Holds(p.known, node) {
			visit(p.slotOf(node))
		}
	}
}

// A sampler draws half of its nodes evenly, and half from the relation's answers, which matter most.
type sampler struct {
	*pass
	edges  sdk.Triples
	evenly int
	// perNode and perArc are how often a node is drawn on average: in any case, and for each time that it is an answer.
	perNode, perArc float32
}

func (p *pass) newSampler(samples int) sampler {
	relation := p.label / 2
	s := sampler{pass: p, edges: p.Edges.Slice(p.Edges.Span(relation)), evenly: samples}
	if answers := s.edges.Len(); answers > 0 {
		if p.Relations[relation].Symmetric && p.onHeadSide[relation] == nil {
			answers *= 2
		}
		s.evenly = samples / 2
		s.perArc = float32(samples-s.evenly) / float32(answers)
	}
	s.perNode = float32(max(s.evenly, 1)) / float32(max(len(p.linked), 1))
	return s
}

// draw gives node i of the sample, or none.
func (s *sampler) draw(i int, r *parallel.Rand) int32 {
	if i < s.evenly {
		return s.linked[r.IntN(len(s.linked))]
	}
	l := s.fromHead(s.edges.At(r.IntN(s.edges.Len())))
	if back := s.reverse(l); back.label == s.label && (l.label != s.label || r.IntN(2) == 0) {
		l = back
	}
	if arcs.Holds(s.hiddenAt, l.from) {
		if arc, _ := s.find(l); arcs.Holds(s.hidden, arc) {
			return none
		}
	}
	return l.to
}

// add counts a draw of a node, unless it was reached.
func (s *sampler) add(node int32) {
	if node == none || s.wasReached(node) {
		return
	}
	if s.slotOf(node) == none {
		s.enter(node)
		s.standsFor = append(s.standsFor, 0)
	}
	askers := 0
	if run, found := s.FindRun(node, s.reverse(link{s.anchor, s.label, node}).label); found {
		askers = s.visibleArcs(run)
	}
	s.standsFor[int(s.slotOf(node))-s.reached] += 1 / (s.perNode + s.perArc*float32(askers))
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
