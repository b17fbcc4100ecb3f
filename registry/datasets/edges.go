package datasets

import (
	"math"
	"runtime/debug"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets/internal/radix"
)

// edgeList is triples with their attributes. An attribute that no triple has is nil.
type edgeList struct {
	sdk.Triples
	weights []float32
	times   []float64
	// marks are bits: the splits of an edge, or the classes of a label.
	marks []uint8
}

func (l *edgeList) weight(i int) float32 { return valueAt(l.weights, i, 1) }
func (l *edgeList) time(i int) float64   { return valueAt(l.times, i, math.NaN()) }
func (l *edgeList) mark(i int) uint8     { return valueAt(l.marks, i, 0) }

func valueAt[T any](values []T, i int, usual T) T {
	if values == nil {
		return usual
	}
	return values[i]
}

// keep drops the other edges, in place, and gives their number.
func (l *edgeList) keep(wanted func(i int) bool) (dropped int) {
	n := 0
	for i := range l.Len() {
		if wanted(i) {
			l.Head[n], l.Relation[n], l.Tail[n] = l.Head[i], l.Relation[i], l.Tail[i]
			move(l.weights, n, i)
			move(l.times, n, i)
			move(l.marks, n, i)
			n++
		}
	}
	dropped = l.Len() - n
	*l = edgeList{l.Slice(0, n), shorten(l.weights, n), shorten(l.times, n), shorten(l.marks, n)}
	return dropped
}

func move[T any](values []T, to, from int) {
	if values != nil {
		values[to] = values[from]
	}
}

func shorten[T any](values []T, n int) []T { return values[:min(n, len(values))] }

// renumber gives nodes and relations new numbers.
func (l *edgeList) renumber(nodes, relations []int32) {
	for i := range l.Head {
		l.Head[i], l.Relation[i], l.Tail[i] = nodes[l.Head[i]], relations[l.Relation[i]], nodes[l.Tail[i]]
	}
}

// merger sorts edges and makes one of each run of equals, in a way that their order has no part in.
type merger struct {
	// symmetric has an entry for each relation.
	symmetric []bool
	// sum adds up the weights of equal edges, which are then whole numbers. Otherwise the largest stands.
	sum     bool
	threads int
}

// merge makes one sorted list of canonical, distinct edges. It empties parts.
func (m merger) merge(parts []edgeList) edgeList {
	starts, keys, attributes := m.byRelation(parts)
	clear(parts)
	releaseMemory(len(keys))
	var origins []int32
	if attributes.weights != nil || attributes.times != nil || attributes.marks != nil {
		origins = make([]int32, len(keys))
		for i := range origins {
			origins[i] = int32(i)
		}
	}
	relations := len(m.symmetric)
	firsts := make([]int, relations+1)
	inParallel(m.threads, relations, func(sorter *radix.Sorter, r int) {
		run := keys[starts[r]:starts[r+1]]
		if origins == nil {
			sorter.Sort(run, nil)
		} else {
			sorter.Sort(run, origins[starts[r]:starts[r+1]])
		}
		firsts[r+1] = countDistinct(run)
	})
	n := accumulate(firsts)
	merged := attributes.blank(n)
	merged.Triples = sdk.Triples{Head: huge.Make[int32](n, n), Relation: huge.Make[int32](n, n), Tail: huge.Make[int32](n, n)}
	inParallel(m.threads, relations, func(_ *struct{}, r int) {
		for at, from, to := firsts[r], starts[r], starts[r]; from < starts[r+1]; at, from = at+1, to {
			for to < starts[r+1] && keys[to] == keys[from] {
				to++
			}
			merged.Head[at], merged.Relation[at], merged.Tail[at] = int32(keys[from]>>32), int32(r), int32(keys[from])
			if origins != nil {
				m.combine(&merged, at, &attributes, origins[from:to])
			}
		}
	})
	return merged
}

// byRelation groups the pairs, as keys, and their attributes. Relation r's are from starts[r] to starts[r+1].
func (m merger) byRelation(parts []edgeList) (starts []int, keys []uint64, attributes edgeList) {
	starts = make([]int, len(m.symmetric)+1)
	for _, part := range parts {
		for _, r := range part.Relation {
			starts[r+1]++
		}
		attributes = edgeList{weights: either(attributes.weights, part.weights), times: either(attributes.times, part.times), marks: either(attributes.marks, part.marks)}
	}
	total := accumulate(starts)
	releaseMemory(total)
	keys, attributes = huge.Make[uint64](total, total), attributes.blank(total)
	next := slices.Clone(starts)
	for _, part := range parts {
		for i, r := range part.Relation {
			head, tail, at := part.Head[i], part.Tail[i], next[r]
			if m.symmetric[r] && head > tail {
				head, tail = tail, head
			}
			keys[at] = uint64(head)<<32 | uint64(tail)
			attributes.set(at, part.weight(i), part.time(i), part.mark(i))
			next[r]++
		}
	}
	return starts, keys, attributes
}

func either[T any](a, b []T) []T {
	if a != nil {
		return a
	}
	return b
}

// blank makes room for n values of each attribute that l has.
func (l *edgeList) blank(n int) edgeList {
	return edgeList{weights: makeLike(l.weights, n), times: makeLike(l.times, n), marks: makeLike(l.marks, n)}
}

func makeLike[T any](model []T, n int) []T {
	if model == nil {
		return nil
	}
	return make([]T, n)
}

func (l *edgeList) set(i int, weight float32, time float64, mark uint8) {
	if l.weights != nil {
		l.weights[i] = weight
	}
	if l.times != nil {
		l.times[i] = time
	}
	if l.marks != nil {
		l.marks[i] = mark
	}
}

// combine gives an edge the attributes of its copies: their weight, the earliest time, and all marks.
func (m merger) combine(merged *edgeList, at int, attributes *edgeList, copies []int32) {
	weight, time, mark := 0.0, math.NaN(), uint8(0)
	for _, i := range copies {
		if w := float64(attributes.weight(int(i))); m.sum {
			weight += w
		} else {
			weight = max(weight, w)
		}
		if t := attributes.time(int(i)); t < time || math.IsNaN(time) {
			time = t
		}
		mark |= attributes.mark(int(i))
	}
	merged.set(at, float32(weight), time, mark)
}

func countDistinct(sorted []uint64) (n int) {
	for i, key := range sorted {
		if i == 0 || key != sorted[i-1] {
			n++
		}
	}
	return n
}

// accumulate turns counts into running totals, and gives the last.
func accumulate(counts []int) (total int) {
	for i, count := range counts {
		total += count
		counts[i] = total
	}
	return total
}

// releaseMemory collects the garbage before the next arrays of a large graph are made. The collector
// would wait until the heap has doubled, and takes only milliseconds for arrays without pointers.
func releaseMemory(edges int) {
	if edges > 2_000_000 {
		debug.FreeOSMemory()
	}
}

// inParallel does n jobs on some threads, each of which has its own scratch space.
func inParallel[Scratch any](threads, n int, do func(scratch *Scratch, job int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(threads, n) {
		group.Go(func() {
			var scratch Scratch
			for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
				do(&scratch, job)
			}
		})
	}
	group.Wait()
}
