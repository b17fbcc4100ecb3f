package paths

import (
	"context"
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// nowhere stands for no node.
const nowhere = -1

// A prefix is a simple path from the anchor that one more edge may complete.
type prefix struct {
	end int32
	// The inner nodes, as far as there are any. As plain fields they stay in registers.
	last, earlier int32
	weight        float32
}

// walker does one job after another. Between jobs all its counts are zero.
type walker struct {
	*counter
	*targetIndex
	product
	levels []level // for the prefixes of each length

	job        *job
	sink       sink
	pathCounts []pathCount
	// hidden has, for each target, the labels from the anchor of the edges that state the pair itself.
	hidden [][2]label
}

// level sorts the prefixes of one length by their last label, and those of one label by their end's class.
type level struct{ byLabel, byClass buckets }

func newWalker(c *counter) *walker {
	w := &walker{counter: c, targetIndex: newTargetIndex(c), levels: make([]level, c.MaxLength-1)}
	for i := range w.levels {
		w.levels[i] = level{newBuckets(relations.LabelLimit(c.schema)), newBuckets(c.classes)}
	}
	return w
}

func (w *walker) walk(ctx context.Context, pairs sdk.Pairs, j *job, out sink) {
	w.job, w.sink = j, out
	if w.graph.degree(j.anchor) > 0 {
		w.indexTargets(w.counter, j.targets)
		w.fit(w.targetIndex, w.weighted())
		w.countEdges(pairs)
		if w.MaxLength > 1 && len(w.neighbors) > 1 {
			w.extend(ctx, 0, []prefix{{j.anchor, nowhere, nowhere, 1}}, 0)
		}
	}
	w.job, w.sink = nil, nil
}

// countEdges finds the paths of one edge, and notes which edges state a pair itself.
func (w *walker) countEdges(pairs sdk.Pairs) {
	w.hidden = resize(w.hidden, len(w.targets))
	clear(w.hidden)
	var current label
	for k, arc := range w.graph.from(w.job.anchor) {
		if arc.label != current {
			w.emit(pattern(current))
			current = arc.label
		}
		for t := w.targetAt[arc.to] - 1; t >= 0 && int(t) < len(w.targets) && w.targets[t] == arc.to; t++ {
			fromHead := arc.label
			if w.job.fromTail {
				fromHead = relations.Reverse(w.schema, arc.label)
			}
			if i := slices.Index(w.ownLabels[pairs.At(w.job.row(t)).Relation][:], fromHead); i >= 0 {
				w.hidden[t][i] = arc.label
			} else if w.job.covers(t) {
				w.pathCounts = append(w.pathCounts, pathCount{t, w.weightOf(k)})
			}
		}
	}
	w.emit(pattern(current))
}

// emit hands the counts of a pattern, which reads from the anchor, to the sink.
func (w *walker) emit(p pattern) {
	if len(w.pathCounts) == 0 {
		return
	}
	if w.Value == dwpc {
		w.correctDegrees(p)
	}
	if w.job.fromTail {
		p = w.flip(p)
	}
	w.sink.add(p, w.pathCounts)
	w.pathCounts = w.pathCounts[:0]
}

// extend counts all paths that go on from the prefixes, which share a pattern and have the given length.
func (w *walker) extend(ctx context.Context, start pattern, prefixes []prefix, length int) {
	next, isLast := &w.levels[length], length+1 == len(w.levels)
	for _, s := range prefixes {
		w.branch(s, &next.byLabel, isLast)
	}
	for l, prefixes := range next.byLabel.drain {
		start := w.withLabel(start, label(l))
		if !w.sink.wants(start, w.job.fromTail) {
			continue
		}
		w.complete(start, prefixes)
		if isLast {
			continue
		}
		for _, s := range prefixes {
			for _, class := range w.classesOf(s.end) {
				next.byClass.add(class, s)
			}
		}
		for class, prefixes := range next.byClass.drain {
			if start := w.withClass(start, class); w.sink.wants(start, w.job.fromTail) && ctx.Err() == nil {
				w.extend(ctx, start, prefixes, length+1)
			}
		}
	}
}

// branch lengthens a prefix by each of its end's arcs or, with onlyNeighbors, by those to a target's neighbor.
func (w *walker) branch(s prefix, out *buckets, onlyNeighbors bool) {
	anchor, last := w.job.anchor, s.end
	if last == anchor {
		last = nowhere
	}
	graph, weights, end := w.graph, w.weights, w.graph.start[s.end+1]
	for from := graph.start[s.end]; from < end; from += 64 {
		words := graph.words[from:min(from+64, end)]
		chosen := ^uint64(0) >> (64 - len(words))
		if onlyNeighbors {
			chosen = arcsInto(w.isNeighbor, words, graph.nodeMask())
		}
		for ; chosen != 0; chosen &= chosen - 1 {
			k := from + bits.TrailingZeros64(chosen)
			arc, weight := graph.at(k), s.weight
			if weights != nil {
				weight *= weights[k]
			}
			if arc.to != anchor && arc.to != s.last {
				out.add(int32(arc.label), prefix{arc.to, last, s.last, weight})
			}
		}
	}
}

// arcsInto has a bit for each of up to 64 arcs that leads into a set of nodes. Most arcs of a walk
// are only seen here, so the loop neither branches nor stores.
func arcsInto(set []uint8, words []uint32, nodeMask uint32) (chosen uint64) {
	has := func(word uint32) uint64 { return uint64(set[word&nodeMask]) }
	for ; len(words) >= 4; words = words[:len(words)-4] {
		four := words[len(words)-4:]
		chosen = chosen<<4 | (2*has(four[3])+has(four[2]))<<2 | (2*has(four[1]) + has(four[0]))
	}
	for k := len(words) - 1; k >= 0; k-- {
		chosen = 2*chosen + has(words[k])
	}
	return chosen
}

// buckets groups prefixes by a small number.
type buckets struct {
	prefixes [][]prefix
	used     []int32
}

func newBuckets(keys int) buckets { return buckets{prefixes: make([][]prefix, keys)} }

func (b *buckets) add(key int32, s prefix) {
	prefixes := &b.prefixes[key]
	if len(*prefixes) == 0 {
		b.used = append(b.used, key)
	}
	*prefixes = append(*prefixes, s)
}

// drain visits the buckets that hold prefixes, and empties them. A loop over it must not break.
func (b *buckets) drain(visit func(key int32, prefixes []prefix) bool) {
	for _, key := range b.used {
		visit(key, b.prefixes[key])
		b.prefixes[key] = b.prefixes[key][:0]
	}
	b.used = b.used[:0]
}
