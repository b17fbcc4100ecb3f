package paths

import "math/bits"

// product is the work space for multiplying the stems of one pattern with a [targetIndex].
// All of its memory is zero between two patterns. The weights are used for degree-weighted counts only.
type product struct {
	reached                []int32 // the gates at which stems end
	gateCount, slotCount   []int64
	gateWeight, slotWeight []float64
	touched                []uint64 // a bit for each slot
}

func (p *product) fit(x *targetIndex, weighted bool) {
	gates, slots := len(x.gates), len(x.slotTarget)
	p.gateCount, p.slotCount, p.touched = resize(p.gateCount, gates), resize(p.slotCount, slots), resize(p.touched, slots/64+1)
	if weighted {
		p.gateWeight, p.slotWeight = resize(p.gateWeight, gates), resize(p.slotWeight, slots)
	}
}

// complete counts the paths that one more edge makes of the stems, whose pattern is start.
func (w *walker) complete(start pattern, stems []stem) {
	w.retract(stems, false)
	w.retract(stems, true)
	if w.gather(stems); len(w.reached) == 0 {
		return
	}
	if w.weighted() {
		for _, gate := range w.reached {
			w.spreadWeight(w.start[gate], w.start[gate+1], w.gateWeight[gate])
			w.gateWeight[gate] = 0
		}
	}
	// Once a good share of the slots has been hit, it is quicker to look afterwards which ones were.
	reached := w.reached
	for links := 0; len(reached) > 0 && links < len(w.slotCount)/4; reached = reached[1:] {
		gate := reached[0]
		w.spread(w.start[gate], w.start[gate+1], w.gateCount[gate])
		w.gateCount[gate] = 0
		links += w.start[gate+1] - w.start[gate]
	}
	if len(reached) > 0 {
		w.spreadUnmarked(reached)
		markPositive(w.touched, w.slotCount)
	}
	w.collect(start)
}

// gather adds up the stems at their gates. Gate 0 takes those that end elsewhere.
func (w *walker) gather(stems []stem) {
	reached, gateAt, counts, n := resize(w.reached, len(stems)), w.gateAt, w.gateCount, 0
	for i, s := range stems {
		reached[i] = gateAt[s.end]
	}
	if w.weighted() {
		for i, s := range stems {
			w.gateWeight[reached[i]] += float64(s.weight)
		}
		w.gateWeight[0] = 0
	}
	counts[0] = 1
	for _, gate := range reached {
		count := counts[gate]
		counts[gate], reached[n] = count+1, gate
		n += int(uint64(count-1) >> 63) // 1 if the gate is new
	}
	counts[0], w.reached = 0, reached[:n]
}

// retract takes the stems off the slots of the targets that they have passed: they make no simple
// paths to those. Stems that passed the same node follow one another.
func (w *walker) retract(stems []stem, earlier bool) {
	passed := func(s stem) int32 {
		if earlier {
			return s.earlier
		}
		return s.last
	}
	for len(stems) > 0 && passed(stems[0]) != nowhere {
		node, n := passed(stems[0]), 1
		for n < len(stems) && passed(stems[n]) == node {
			n++
		}
		if w.targetAt[node] != 0 {
			w.takeOff(stems[:n], node)
		}
		stems = stems[n:]
	}
}

func (w *walker) takeOff(stems []stem, node int32) {
	w.gather(stems)
	for _, l := range w.linksTo(node) {
		if count := w.gateCount[l.gate]; count != 0 {
			w.slotCount[l.slot] -= count
			if w.weighted() {
				w.slotWeight[l.slot] -= w.gateWeight[l.gate] * w.weightOf(int(l.arc))
				w.touched[l.slot>>6] |= 1 << (l.slot & 63) // to be emptied even if its count is 0
			}
		}
	}
	for _, gate := range w.reached {
		w.gateCount[gate] = 0
		if w.weighted() {
			w.gateWeight[gate] = 0
		}
	}
}

// spread adds count to the slots of a range of links, and marks them as touched.
func (w *walker) spread(from, to int, count int64) {
	counts, touched := w.slotCount, w.touched
	for _, slot := range w.slots[from:to] {
		counts[slot] += count
		touched[slot>>6] |= 1 << (slot & 63)
	}
}

// spreadUnmarked adds the gates' counts to their slots, and empties the gates.
func (w *walker) spreadUnmarked(gates []int32) {
	start, gateCount, counts := w.start, w.gateCount, w.slotCount
	for _, gate := range gates {
		slots, count := w.slots[start[gate]:start[gate+1]], gateCount[gate]
		gateCount[gate] = 0
		for ; len(slots) >= 4; slots = slots[4:] {
			a, b, c, d := slots[0], slots[1], slots[2], slots[3]
			counts[a] += count
			counts[b] += count
			counts[c] += count
			counts[d] += count
		}
		for _, slot := range slots {
			counts[slot] += count
		}
	}
}

func markPositive(marks []uint64, counts []int64) {
	for word := range marks {
		var positive uint64
		some := counts[64*word : min(64*word+64, len(counts))]
		for k := len(some) - 1; k >= 0; k-- {
			positive = 2*positive + uint64(-some[k])>>63
		}
		marks[word] |= positive
	}
}

func (w *walker) spreadWeight(from, to int, weight float64) {
	for k := from; k < to; k++ {
		w.slotWeight[w.slots[k]] += weight * float64(w.linkWeights[k])
	}
}

// collect empties the slots. Those of one step lie together, and make one pattern.
func (w *walker) collect(start pattern) {
	var current pattern
	shifted := start << w.stepBits()
	for word, set := range w.touched {
		for ; set != 0; set &= set - 1 {
			slot := word<<6 | bits.TrailingZeros64(set)
			if p := shifted | pattern(w.slotStep[slot]); p != current {
				w.emit(current)
				current = p
			}
			count, target := w.slotCount[slot], w.slotTarget[slot]
			amount := float64(count)
			w.slotCount[slot] = 0
			if w.weighted() {
				amount, w.slotWeight[slot] = w.slotWeight[slot], 0
			}
			if count > 0 && w.job.covers(target) {
				w.tallies = append(w.tallies, tally{target, amount})
			}
		}
	}
	w.emit(current)
	clear(w.touched)
}

// relieve reweighs the tallies of a pattern as if the edges that state their pairs were not in the
// graph: such an edge counts in the degrees at the two ends of a path.
func (w *walker) relieve(p pattern) {
	for i, t := range w.tallies {
		for _, l := range w.hidden[t.target] {
			if l == 0 {
				continue
			}
			if _, last := w.cutLabel(p); last == l {
				w.tallies[i].amount *= w.graph.relief(w.targets[t.target], reverse(w.schema, l))
			}
			if _, first := w.cutLabel(w.flip(p)); reverse(w.schema, first) == l {
				w.tallies[i].amount *= w.graph.relief(w.job.anchor, l)
			}
		}
	}
}
