package paths

import (
	"math/bits"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
)

// product is the work space for multiplying the prefixes of one pattern with a [targetIndex].
// All of its memory is zero between two patterns. The weights are used for weighted counts only.
type product struct {
	reached                      []int32 // the neighbors at which prefixes end
	neighborCount, endingCount   []int64
	neighborWeight, endingWeight []float64
	touched                      []uint64 // a bit for each ending
}

func (p *product) fit(x *targetIndex, weighted bool) {
	neighbors, endings := len(x.neighbors), len(x.endingTarget)
	p.neighborCount = resize(p.neighborCount, neighbors)
	p.endingCount = resize(p.endingCount, endings)
	p.touched = resize(p.touched, endings/64+1)
	if weighted {
		p.neighborWeight, p.endingWeight = resize(p.neighborWeight, neighbors), resize(p.endingWeight, endings)
	}
}

// complete counts the paths that one more edge makes of the prefixes, whose pattern is start.
func (w *walker) complete(start pattern, prefixes []prefix) {
	w.subtractNonSimple(prefixes, false)
	w.subtractNonSimple(prefixes, true)
	w.gather(prefixes)
	if len(w.reached) == 0 {
		return
	}
	if w.weighted() {
		for _, neighbor := range w.reached {
			w.scatterWeight(w.start[neighbor], w.start[neighbor+1], w.neighborWeight[neighbor])
			w.neighborWeight[neighbor] = 0
		}
	}
	for _, neighbor := range w.reached {
		w.scatter(w.start[neighbor], w.start[neighbor+1], w.neighborCount[neighbor])
		w.neighborCount[neighbor] = 0
	}
	w.collect(start)
}

// gather adds up the prefixes at their neighbors. Neighbor 0 takes those that end elsewhere.
func (w *walker) gather(prefixes []prefix) {
	reached := resize(w.reached, len(prefixes))
	neighborAt, counts, n := w.neighborAt, w.neighborCount, 0
	for i, s := range prefixes {
		reached[i] = neighborAt[s.end]
	}
	if w.weighted() {
		for i, s := range prefixes {
			w.neighborWeight[reached[i]] += float64(s.weight)
		}
		w.neighborWeight[0] = 0
	}
	counts[0] = 1
	for _, neighbor := range reached {
		count := counts[neighbor]
		counts[neighbor] = count + 1
		reached[n] = neighbor
		n += int(uint64(count-1) >> 63) // 1 if the neighbor is new
	}
	counts[0] = 0
	w.reached = reached[:n]
}

// subtractNonSimple takes the prefixes off the endings of the targets that they have passed: they make no simple
// paths to those. Prefixes that passed the same node follow one another.
func (w *walker) subtractNonSimple(prefixes []prefix, earlier bool) {
	passed := func(s prefix) int32 {
		if earlier {
			return s.earlier
		}
		return s.last
	}
	for len(prefixes) > 0 && passed(prefixes[0]) != nowhere {
		node, n := passed(prefixes[0]), 1
		for n < len(prefixes) && passed(prefixes[n]) == node {
			n++
		}
		if w.targetAt[node] != 0 {
			w.subtractAt(prefixes[:n], node)
		}
		prefixes = prefixes[n:]
	}
}

func (w *walker) subtractAt(prefixes []prefix, node int32) {
	w.gather(prefixes)
	for _, l := range w.edgesTo(node) {
		if count := w.neighborCount[l.neighbor]; count != 0 {
			w.endingCount[l.ending] -= count
			if w.weighted() {
				w.endingWeight[l.ending] -= w.neighborWeight[l.neighbor] * w.weightOf(int(l.arc))
				w.touched[l.ending>>6] |= 1 << (l.ending & 63) // to be emptied even if its count is 0
			}
		}
	}
	for _, neighbor := range w.reached {
		w.neighborCount[neighbor] = 0
		if w.weighted() {
			w.neighborWeight[neighbor] = 0
		}
	}
}

// scatter adds count to the endings of a range of last edges, and marks them as touched.
func (w *walker) scatter(from, to int, count int64) {
	counts, touched := w.endingCount, w.touched
	for _, ending := range w.endings[from:to] {
		counts[ending] += count
		touched[ending>>6] |= 1 << (ending & 63)
	}
}

func (w *walker) scatterWeight(from, to int, weight float64) {
	for k := from; k < to; k++ {
		w.endingWeight[w.endings[k]] += weight * float64(w.edgeWeights[k])
	}
}

// collect empties the endings. Those of one step lie together, and make one pattern.
func (w *walker) collect(start pattern) {
	var current pattern
	shifted := start << w.stepBits()
	for word, set := range w.touched {
		for ; set != 0; set &= set - 1 {
			ending := word<<6 | bits.TrailingZeros64(set)
			if p := shifted | pattern(w.endingStep[ending]); p != current {
				w.emit(current)
				current = p
			}
			count, target := w.endingCount[ending], w.endingTarget[ending]
			amount := float64(count)
			w.endingCount[ending] = 0
			if w.weighted() {
				amount = max(w.endingWeight[ending], 0) // what was taken off may leave a rounding error
				w.endingWeight[ending] = 0
			}
			if count > 0 && w.job.covers(target) {
				w.pathCounts = append(w.pathCounts, pathCount{target, amount})
			}
		}
	}
	w.emit(current)
	clear(w.touched)
}

// correctDegrees reweighs the counts of a pattern as if the edges that state their pairs were not in the
// graph: such an edge counts in the degrees at the two ends of a path.
func (w *walker) correctDegrees(p pattern) {
	for i, t := range w.pathCounts {
		for _, l := range w.hidden[t.target] {
			if l == 0 {
				continue
			}
			if _, last := w.cutLabel(p); last == l {
				w.pathCounts[i].amount *= w.graph.degreeCorrection(w.targets[t.target], relations.Reverse(w.schema, l))
			}
			if _, first := w.cutLabel(w.flip(p)); relations.Reverse(w.schema, first) == l {
				w.pathCounts[i].amount *= w.graph.degreeCorrection(w.job.anchor, l)
			}
		}
	}
}
