package pathnet

import (
	"math"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/internal/kernel"
)

// gateSlope is how steeply a gate opens with the priority.
const gateSlope = 0.25

// frontier is the buffers with which a pass chooses messages.
type frontier struct {
	priorities []float32
	queue      queue
	picked     []int32
	kindOf     []int32 // by label, within a layer
}

// chooseMessages lets the nodes send in the order of their priority, until the budget is spent.
func (p *pass) chooseMessages(i int) {
	l := &p.layers[i]
	l.senders, l.kinds, l.receivers = l.senders[:0], l.kinds[:0], l.receivers[:0]
	l.labels, l.slots = l.labels[:0], l.slots[:0]
	p.priorities = resized(p.priorities, len(p.nodes))
	kernel.RowProducts(p.priorities, p.states, p.ownRow(layerRow(i, priorityRow)))
	p.queue.fill(p.priorities)
	var final []byte
	if i == len(p.layers)-1 {
		final = p.Final[p.query]
	}
	// A node that has nothing to send within the budget gives its place to another.
	const triesPerSender = 4
	for tries := min(triesPerSender*p.budget.Senders, len(p.queue)); tries > 0; tries-- {
		s := sender{slot: p.queue.pop(), first: len(l.kinds)}
		p.sendFrom(l, p.nodes[s.slot], final, i == 0)
		if s.end = len(l.kinds); s.end > s.first {
			s.gate = float32(1 / (1 + math.Exp(float64(-gateSlope*p.priorities[s.slot]))))
			l.senders = append(l.senders, s)
		}
		if len(l.senders) == p.budget.Senders || len(l.kinds) == p.budget.Messages {
			break
		}
	}
	for _, slot := range l.slots {
		p.places[p.nodes[slot]].receiver = none
	}
	for _, label := range l.labels {
		p.kindOf[label] = none
	}
}

// sendFrom adds the messages of a node. A run that is too long for the budget is left out, so that no hub uses it up.
// Only the anchor, without which nothing is reached, sends along an even sample of such a run.
func (p *pass) sendFrom(l *layer, node int32, final []byte, mustSend bool) {
	// A wider budget admits no longer runs, since the network has never seen such.
	longest := p.Budget.longestRun()
	if mustSend {
		longest = p.fairShare(node)
	}
	for run, end := p.Runs(node); run < end; run++ {
		if final != nil && final[p.Labels[run]] == 0 {
			continue
		}
		arcs, room := p.visibleArcs(run), min(longest, p.budget.Messages-len(l.kinds))
		if arcs > 0 && room > 0 && (arcs <= room || mustSend) {
			p.sendAlong(l, p.Labels[run], p.visibleEnds(run, arcs, min(arcs, room)))
		}
	}
}

// fairShare is a length to which a node's runs can be cut so that all fit the budget.
func (p *pass) fairShare(node int32) int {
	for share := p.budget.Messages; ; share = share * 3 / 4 {
		total := 0
		for run, end := p.Runs(node); run < end; run++ {
			total += min(p.visibleArcs(run), share)
		}
		if total <= p.budget.Messages || share == 1 {
			return share
		}
	}
}

// sendAlong adds a message to each of some nodes. Whether a node is new cannot be predicted, so this loop does not
// branch on it: it writes each node past the end of the lists, and then keeps it or not.
func (p *pass) sendAlong(l *layer, label label, to []int32) {
	if p.kindOf[label] == none {
		p.kindOf[label] = int32(len(l.labels))
		l.labels = append(l.labels, label)
	}
	kind, first := p.kindOf[label], len(l.kinds)
	l.kinds, l.receivers = lengthened(l.kinds, len(to)), lengthened(l.receivers, len(to))
	kinds, receivers, places := l.kinds[first:], l.receivers[first:], p.places
	numNodes, numSlots := int32(len(p.nodes)), int32(len(l.slots))
	nodes, slots := lengthened(p.nodes, len(to)), lengthened(l.slots, len(to))
	for k, node := range to {
		at := &places[node]
		// The sign of none fills all bits.
		isNew, isFirst := at.slot>>31, at.receiver>>31
		slot, receiver := at.slot+isNew&(numNodes+1), at.receiver+isFirst&(numSlots+1)
		*at = place{slot, receiver}
		nodes[numNodes], slots[numSlots] = node, slot
		numNodes, numSlots = numNodes-isNew, numSlots-isFirst
		kinds[k], receivers[k] = kind, receiver
	}
	p.nodes, l.slots = nodes[:numNodes], slots[:numSlots]
}

// visibleEnds lists where count of the visible arcs of a run lead. The list is valid until the next call.
func (p *pass) visibleEnds(run int32, visible, count int) []int32 {
	ends, first := p.Ends(run), p.FirstArc[run]
	if count == len(ends) {
		return ends
	}
	hidden, skipped := p.hidden.within(first, p.FirstArc[run+1]), 0
	p.picked = p.picked[:0]
	for i := range count {
		k := i * visible / count
		for skipped < len(hidden) && hidden[skipped] <= first+int32(k+skipped) {
			skipped++
		}
		p.picked = append(p.picked, ends[k+skipped])
	}
	return p.picked
}

// A queue is a heap of slots. A key has the priority in its high bits, and puts the earlier of two equal slots first.
type queue []uint64

func (q *queue) fill(priorities []float32) {
	*q = resized(*q, len(priorities))
	for slot, priority := range priorities {
		bits := math.Float32bits(priority)
		ordered := bits ^ (uint32(int32(bits)>>31) | 1<<31)
		(*q)[slot] = uint64(ordered)<<32 | uint64(^uint32(slot))
	}
	for i := len(*q)/2 - 1; i >= 0; i-- {
		q.sink(i)
	}
}

func (q *queue) pop() (slot int32) {
	heap, last := *q, len(*q)-1
	slot = int32(^uint32(heap[0]))
	heap[0] = heap[last]
	*q = heap[:last]
	if last > 0 {
		q.sink(0)
	}
	return slot
}

func (q queue) sink(i int) {
	key := q[i]
	for child := 2*i + 1; child < len(q); child = 2*i + 1 {
		if child+1 < len(q) {
			child += number.OneIf(q[child+1] > q[child])
		}
		if q[child] <= key {
			break
		}
		q[i], i = q[child], child
	}
	q[i] = key
}
