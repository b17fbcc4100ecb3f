package rules

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/internal/number"
)

// A branch is a node of a prefix tree of bodies, in which bodies that start alike share their first steps.
type branch struct {
	label label
	// item is the position of the body that ends here, or none.
	item int32
	// height is the most steps that follow.
	height   int
	children []branch
}

// trieOf makes the tree of some distinct bodies.
func (e encoding) trieOf(bodies []body) *branch {
	type entry struct {
		aligned body // with the first label in the same place in all
		item    int32
	}
	entries := make([]entry, len(bodies))
	for i, b := range bodies {
		entries[i] = entry{b << (e.labelBits * (e.room() - e.length(b))), int32(i)}
	}
	slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.aligned, b.aligned) })
	root := &branch{item: none}
	for _, entry := range entries {
		at, b := root, bodies[entry.item]
		for i, length := 0, e.length(b); i < length; i++ {
			at.height = max(at.height, length-i)
			if l := e.labelAt(b, i); len(at.children) == 0 || at.children[len(at.children)-1].label != l {
				at.children = append(at.children, branch{label: l, item: none})
			}
			at = &at.children[len(at.children)-1]
		}
		at.item = entry.item
	}
	return root
}

// A trail is a path from the anchor: its last node, and the inner nodes before that, which it may not visit again.
type trail struct {
	node   int32
	passed [longest - 2]int32
}

// A hop continues a trail along a run.
type hop struct{ trail, from, to int32 }

// walker finds the nodes that each body of a tree joins to an anchor, by a path that visits no node twice.
type walker struct {
	*adjacency
	anchor int32
	visit  func(item int32, nodes []int32)
	// childOf has, for each label, the position from 1 of the child that is being sought.
	childOf []int32
	hops    [longest][][]hop
	trails  [longest + 1][]trail
	reached []int32
	// seen has, for each node, the last step that reached it, and trailOf its trail in that step.
	seen    []uint32
	trailOf []int32
	step    uint32
}

func newWalker(a *adjacency) *walker {
	return &walker{
		adjacency: a, childOf: make([]int32, len(a.having)), reached: make([]int32, 0, a.NumNodes()+1),
		seen: make([]uint32, a.NumNodes()), trailOf: make([]int32, a.NumNodes()),
	}
}

// walk gives visit the distinct nodes that a body reaches, if there are any. The list holds until visit returns.
func (w *walker) walk(anchor int32, root *branch, visit func(item int32, nodes []int32)) {
	w.anchor, w.visit = anchor, visit
	if root.item != none {
		visit(root.item, []int32{anchor})
	}
	w.trails[0] = append(w.trails[0][:0], trail{anchor, [...]int32{none, none, none}})
	w.expand(root, 0)
}

// expand takes each step that follows a branch, from the trails that have so many edges.
func (w *walker) expand(b *branch, depth int) {
	for len(w.hops[depth]) < len(b.children) {
		w.hops[depth] = append(w.hops[depth], nil)
	}
	hops := w.hops[depth]
	for i := range b.children {
		w.childOf[b.children[i].label] = int32(i + 1)
		hops[i] = hops[i][:0]
	}
	for i, t := range w.trails[depth] {
		for r := range w.runsOf(t.node) {
			if child := w.childOf[r.label]; child != 0 && (depth == 0 || r.size() <= w.hub) {
				hops[child-1] = append(hops[child-1], hop{int32(i), r.from, r.to})
			}
		}
	}
	for i := range b.children {
		w.childOf[b.children[i].label] = 0
	}
	for i := range b.children {
		if len(hops[i]) == 0 {
			continue
		}
		child := &b.children[i]
		w.nextStep()
		if child.height == 0 {
			w.finish(hops[i], w.trails[depth])
		} else {
			w.take(hops[i], depth, child.height)
		}
		if child.item != none && len(w.reached) > 0 {
			w.visit(child.item, w.reached)
		}
		if child.height > 0 && len(w.trails[depth+1]) > 0 {
			w.expand(child, depth+1)
		}
	}
}

func (w *walker) nextStep() {
	w.step++
	if w.step == 0 {
		clear(w.seen)
		w.step++
	}
}

// take follows hops of one label, and keeps the trails that the remaining steps need. Before the last step one trail
// stands for all that end at a node, since a further node is barred only if all of them have passed it.
func (w *walker) take(hops []hop, depth, remaining int) {
	seen, step, reached, trails := w.seen, w.step, w.reached[:0], w.trails[depth+1][:0]
	for _, h := range hops {
		longer := w.trails[depth][h.trail]
		if depth > 0 {
			longer.passed[depth-1] = longer.node
		}
		for i, node := range w.To[h.from:h.to] {
			if node == w.anchor || longer.hasPassed(node) {
				continue
			}
			isNew := seen[node] != step
			if isNew {
				seen[node] = step
				reached = append(reached, node)
			}
			switch {
			case w.intoHub[int(h.from)+i]:
			case isNew || remaining > 1:
				longer.node, w.trailOf[node] = node, int32(len(trails))
				trails = append(trails, longer)
			default:
				trails[w.trailOf[node]].keepShared(&longer)
			}
		}
	}
	w.reached, w.trails[depth+1] = reached, trails
}

// finish follows the hops of a last step. Most of the time goes here, and whether a node is new cannot be foreseen, so
// the inner loop does not branch on that.
func (w *walker) finish(hops []hop, trails []trail) {
	seen, step, reached, count := w.seen, w.step, w.reached[:cap(w.reached)], 0
	seen[w.anchor] = step
	for _, h := range hops {
		t := &trails[h.trail]
		first, second, third := t.passed[0], t.passed[1], t.passed[2]
		for _, node := range w.To[h.from:h.to] {
			if node == first || node == second || node == third {
				continue
			}
			reached[count] = node
			count += number.OneIf(seen[node] != step)
			seen[node] = step
		}
	}
	w.reached = reached[:count]
}

func (t *trail) hasPassed(node int32) bool {
	return t.passed[0] == node || t.passed[1] == node || t.passed[2] == node
}

func (t *trail) keepShared(other *trail) {
	for i, node := range t.passed {
		if node != none && !other.hasPassed(node) {
			t.passed[i] = none
		}
	}
}
