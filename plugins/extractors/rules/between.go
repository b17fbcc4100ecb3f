package rules

import (
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
)

// joiner finds the paths between two nodes that visit no node twice. It notes the second halves of the paths from
// one end, and then meets them from the other. A path of an odd length has the longer half first.
type joiner struct {
	*adjacency
	maxLength int
	// onPath, unless nil, is told each path's body and nodes.
	onPath func(b body, nodes []int32)

	start, end int32
	halves     []half
	// lastHalf has, for each node, the position from 1 of the last half that starts at it.
	lastHalf []int32
	stack    []int32
	found    bodySet
}

// A half leads to the end in one edge or two.
type half struct {
	body       body
	node       int32
	via        int32 // the node between the two edges, or none
	bits, next int32
}

// none is no node.
const none = -1

func newJoiner(a *adjacency, maxLength int) *joiner {
	return &joiner{adjacency: a, maxLength: maxLength, lastHalf: make([]int32, a.NumNodes())}
}

// bodies lists the distinct bodies of the paths from head to tail. The list holds until the next call.
func (j *joiner) bodies(head, tail int32) []body {
	if head == tail {
		return []body{0}
	}
	if j.reach[head] <= j.reach[tail] {
		return j.search(head, tail)
	}
	found := j.search(tail, head)
	for i, b := range found {
		found[i] = j.flip(b)
	}
	return found
}

func (j *joiner) search(start, end int32) []body {
	j.start, j.end = start, end
	j.found.clear()
	if j.maxLength > 1 {
		j.noteHalves(half{node: end})
	}
	j.stack = append(j.stack[:0], start)
	j.advance(0)
	for _, h := range j.halves {
		j.lastHalf[h.node] = 0
	}
	j.halves = j.halves[:0]
	return j.found.list
}

// noteHalves notes the halves that have one edge more than rest.
func (j *joiner) noteHalves(rest half) {
	isFirst := rest.node == j.end
	for r := range j.runsOf(rest.node) {
		if !isFirst && r.size() > j.hub {
			continue
		}
		h := half{body: body(j.reverse(r.label))<<rest.bits | rest.body, via: none, bits: rest.bits + int32(j.labelBits)}
		if !isFirst {
			h.via = rest.node
		}
		for arc := r.from; arc < r.to; arc++ {
			h.node = j.To[arc]
			if h.node == j.start || h.node == j.end || j.intoHub[arc] {
				continue
			}
			h.next = j.lastHalf[h.node]
			j.halves = append(j.halves, h)
			j.lastHalf[h.node] = int32(len(j.halves))
			if isFirst && j.maxLength >= 4 {
				j.noteHalves(h)
			}
		}
	}
}

// advance goes one edge on from the path on the stack, whose body is b.
func (j *joiner) advance(b body) {
	length := len(j.stack)
	goesOn := 2*length < j.maxLength
	for r := range j.runsOf(j.stack[length-1]) {
		if length > 1 && r.size() > j.hub {
			continue
		}
		longer := j.extend(b, r.label)
		if length == 1 && arcs.Holds(j.ends(r), j.end) {
			j.record(longer, none, none)
		}
		for i, node := range j.ends(r) {
			if j.lastHalf[node] == 0 && !goesOn {
				continue
			}
			if node == j.end || j.intoHub[int(r.from)+i] || slices.Contains(j.stack, node) {
				continue
			}
			j.meet(longer, node)
			if goesOn {
				j.stack = append(j.stack, node)
				j.advance(longer)
				j.stack = j.stack[:length]
			}
		}
	}
}

// meet completes a first half, which leads from the stack to node.
func (j *joiner) meet(b body, node int32) {
	length := len(j.stack)
	for at := j.lastHalf[node]; at != 0; at = j.halves[at-1].next {
		h := &j.halves[at-1]
		if h.via == none && length <= 2 || h.via != none && length >= 2 && !slices.Contains(j.stack, h.via) {
			j.record(b<<h.bits|h.body, node, h.via)
		}
	}
}

func (j *joiner) record(b body, node, via int32) {
	j.found.add(b)
	if j.onPath != nil {
		nodes := slices.Concat(j.stack, []int32{node, via, j.end})
		j.onPath(b, slices.DeleteFunc(nodes, func(node int32) bool { return node == none }))
	}
}
