package paths

import "slices"

// targetIndex holds the last edges of all paths to some targets, as a sparse matrix from gates to slots.
//
// A gate is a neighbour of a target. A slot is a target together with a step that enters it: a
// gate's class and a label. Gates are numbered from 1, and slots in the order of their steps.
type targetIndex struct {
	targets []int32
	gates   []int32 // the node of each gate; entry 0 is unused
	// For each node: 1 + its first position among the targets, its gate, and 1 if it has one.
	targetAt, gateAt []int32
	isGate           []uint8
	// The links into target t are links[firstLink[t]:firstLink[t+1]].
	firstLink []int
	links     []link
	// Gate g leads to the slots slots[start[g]:start[g+1]].
	start       []int
	slots       []int32
	linkWeights []float32 // if counts are degree-weighted
	// For each slot.
	slotTarget []int32
	slotStep   []uint32

	scratch struct {
		order         []uint64 // for each slot, its step above its own number
		owner, number []int32  // of each slot
		open          []int32  // for each class, 1 + its latest slot
	}
}

// A link is an entry of the matrix.
type link struct {
	gate, slot int32
	arc        uint32
}

func newTargetIndex(c *counter) *targetIndex {
	nodes := c.schema.NumNodes()
	x := &targetIndex{gates: []int32{0}, targetAt: make([]int32, nodes), gateAt: make([]int32, nodes), isGate: make([]uint8, nodes)}
	x.scratch.open = make([]int32, c.classes)
	return x
}

// aim indexes the targets, unless they are those of the last job.
func (x *targetIndex) aim(c *counter, targets []int32) {
	if slices.Equal(x.targets, targets) {
		return
	}
	for _, node := range x.targets {
		x.targetAt[node] = 0
	}
	for _, node := range x.gates[1:] {
		x.gateAt[node], x.isGate[node] = 0, 0
	}
	x.targets = append(x.targets[:0], targets...)
	for i, node := range slices.Backward(targets) {
		x.targetAt[node] = int32(i + 1)
	}
	x.openGates(c.graph)
	x.listLinks(c)
	x.numberSlots()
	x.sortLinks(c.weights)
}

// openGates numbers the targets' neighbours. Whether one is new is a toss-up, so the loop avoids asking.
func (x *targetIndex) openGates(graph *adjacency) {
	gates, isGate, nodeMask := x.gates[:1], x.isGate, graph.nodeMask()
	for i, node := range x.targets {
		if i+1 < len(x.targets) {
			graph.prefetch(x.targets[i+1])
		}
		n := len(gates)
		gates = resize(gates, n+graph.degree(node))
		for _, word := range graph.wordsOf(node) {
			gate := word & nodeMask
			gates[n] = int32(gate)
			n += 1 - int(isGate[gate])
			isGate[gate] = 1
		}
		gates = gates[:n]
	}
	for gate, node := range gates[1:] {
		x.gateAt[node] = int32(gate + 1)
	}
	x.gates = gates
}

// listLinks numbers the slots, for now, as they come up.
func (x *targetIndex) listLinks(c *counter) {
	s := &x.scratch
	x.firstLink, x.links, s.order, s.owner = append(x.firstLink[:0], 0), x.links[:0], s.order[:0], s.owner[:0]
	clear(s.open)
	for target, node := range x.targets {
		x.link(c, int32(target), node)
		x.firstLink = append(x.firstLink, len(x.links))
	}
}

// link adds the links into a target.
func (x *targetIndex) link(c *counter, target, node int32) {
	s, links := &x.scratch, x.links
	gateAt, setOf, classesOfSet, open := x.gateAt, c.schema.TypeSetOf, c.classesOfSet, s.open
	var current label
	var firstSlot int32 // of the current label
	for k, arc := range c.graph.from(node) {
		if arc.label != current {
			current, firstSlot = arc.label, int32(len(s.owner))
		}
		for _, class := range classesOfSet[setOf[arc.to]] {
			if open[class] <= firstSlot {
				step := c.withLabel(pattern(class), reverse(c.schema, current))
				s.order, s.owner = append(s.order, uint64(step)<<32|uint64(len(s.owner))), append(s.owner, target)
				open[class] = int32(len(s.owner))
			}
			links = append(links, link{gateAt[arc.to], open[class] - 1, uint32(k)})
		}
	}
	x.links = links
}

func (x *targetIndex) numberSlots() {
	s, n := &x.scratch, len(x.scratch.order)
	slices.Sort(s.order)
	s.number, x.slotTarget, x.slotStep = resize(s.number, n), resize(x.slotTarget, n), resize(x.slotStep, n)
	for slot, entry := range s.order {
		s.number[uint32(entry)] = int32(slot)
		x.slotTarget[slot], x.slotStep[slot] = s.owner[uint32(entry)], uint32(entry>>32)
	}
}

// sortLinks gives the links their slots' final numbers, and lists them by gate.
func (x *targetIndex) sortLinks(weights []float32) {
	links, number := x.links, x.scratch.number
	start, slots := resize(x.start, len(x.gates)+2), resize(x.slots, len(links))
	if weights != nil {
		x.linkWeights = resize(x.linkWeights, len(links))
	}
	clear(start)
	for i, l := range links {
		links[i].slot = number[l.slot]
		start[l.gate+2]++
	}
	for gate := range x.gates {
		start[gate+2] += start[gate+1]
	}
	for _, l := range links {
		k := start[l.gate+1]
		start[l.gate+1], slots[k] = k+1, l.slot
		if weights != nil {
			x.linkWeights[k] = weights[l.arc]
		}
	}
	x.start, x.slots = start, slots
}

// linksTo lists the links into the targets that are the node, of which there is at least one.
func (x *targetIndex) linksTo(node int32) []link {
	first := int(x.targetAt[node] - 1)
	end := first + 1
	for end < len(x.targets) && x.targets[end] == node {
		end++
	}
	return x.links[x.firstLink[first]:x.firstLink[end]]
}

// resize gives a slice of n elements, which starts as s does and goes on with whatever its memory held.
func resize[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }
