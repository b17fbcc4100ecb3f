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
	if !w.gather(stems) {
		return
	}
	w.retract(stems)
	links := 0
	for _, gate := range w.reached {
		links += w.start[gate+1] - w.start[gate]
	}
	// With more links than slots, it is quicker to look afterwards which slots were touched.
	isDense := links > len(w.slotCount)
	for _, gate := range w.reached {
		from, to := w.start[gate], w.start[gate+1]
		if isDense {
			addAt(w.slotCount, w.slots[from:to], w.gateCount[gate])
		} else {
			w.spread(from, to, w.gateCount[gate])
		}
		w.gateCount[gate] = 0
		if w.weighted() {
			w.spreadWeight(from, to, w.gateWeight[gate])
			w.gateWeight[gate] = 0
		}
	}
	if isDense {
		markPositive(w.touched, w.slotCount)
	}
	w.collect(start)
}

// gather adds up the stems at their gates, and says whether there are any. Gate 0 takes the other stems.
func (w *walker) gather(stems []stem) bool {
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
	return n > 0
}

// retract takes each stem off the slots of the targets that it has passed: it makes no simple path to them.
func (w *walker) retract(stems []stem) {
	takeOff := func(s stem, passed int32) {
		from, to := w.linksTo(w.gateAt[s.end], passed)
		w.spread(from, to, -1)
		if w.weighted() {
			w.spreadWeight(from, to, -float64(s.weight))
		}
	}
	targetAt := w.targetAt
	for _, s := range stems {
		if s.last != nowhere && targetAt[s.last] != 0 {
			takeOff(s, s.last)
		}
		if s.earlier != nowhere && targetAt[s.earlier] != 0 {
			takeOff(s, s.earlier)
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

func addAt(counts []int64, slots []int32, count int64) {
	for _, slot := range slots {
		counts[slot] += count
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
