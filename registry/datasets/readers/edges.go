package readers

import (
	"slices"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/internal/radix"
)

// edgeList is triples with their attributes.
type edgeList struct {
	sdk.Triples
	attributes
	// rows are those that were merged into the edges, if they may be needed as mentions.
	// Edge i has the rows from starts[i] up to starts[i+1].
	rows   attributes
	starts []int64
}

// keep drops the other edges, in place, and gives their number.
func (l *edgeList) keep(wanted func(i int) bool) (dropped int) {
	n, rows := 0, 0
	for i := range l.Len() {
		if !wanted(i) {
			continue
		}
		l.Head[n], l.Relation[n], l.Tail[n] = l.Head[i], l.Relation[i], l.Tail[i]
		l.set(n, l.row(i))
		if l.starts != nil {
			from, to := int(l.starts[i]), int(l.starts[i+1])
			l.starts[n] = int64(rows)
			for ; from < to; from++ {
				l.rows.set(rows, l.rows.row(from))
				rows++
			}
		}
		n++
	}
	dropped = l.Len() - n
	l.Triples = l.Slice(0, n)
	l.shorten(n)
	if l.starts != nil {
		l.starts = append(l.starts[:n], int64(rows))
		l.rows.shorten(rows)
	}
	return dropped
}

// unmerged has a triple for each row, if the list has kept its rows.
func (l *edgeList) unmerged() edgeList {
	if l.starts == nil {
		return *l
	}
	rows := edgeList{attributes: l.rows}
	for i := range l.Len() {
		for range l.starts[i+1] - l.starts[i] {
			rows.Append(l.At(i))
		}
	}
	return rows
}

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
	weighing  datasets.Weighing
	threads   int
}

// merge makes one sorted list of canonical, distinct edges. It empties parts.
func (m merger) merge(parts []edgeList) edgeList {
	starts, keys, rows := m.byRelation(parts)
	clear(parts)
	bulk.ReleaseMemory(len(keys))
	var origins []int32
	if rows.any() {
		origins = make([]int32, len(keys))
		for i := range origins {
			origins[i] = int32(i)
		}
	}
	relations := len(m.symmetric)
	firsts := make([]int, relations+1)
	bulk.InParallel(m.threads, relations, func(sorter *radix.Sorter, r int) {
		run := keys[starts[r]:starts[r+1]]
		if origins == nil {
			sorter.Sort(run, nil)
		} else {
			sorter.Sort(run, origins[starts[r]:starts[r+1]])
		}
		firsts[r+1] = countDistinct(run)
	})
	merged := blankEdges(accumulate(firsts), rows, len(keys))
	bulk.InParallel(m.threads, relations, func(copies *[]row, r int) {
		for at, from, to := firsts[r], starts[r], starts[r]; from < starts[r+1]; at, from = at+1, to {
			for to < starts[r+1] && keys[to] == keys[from] {
				to++
			}
			merged.Head[at] = int32(keys[from] >> 32)
			merged.Relation[at] = int32(r)
			merged.Tail[at] = int32(keys[from])
			if origins == nil {
				continue
			}
			*copies = (*copies)[:0]
			for _, origin := range origins[from:to] {
				*copies = append(*copies, rows.row(int(origin)))
			}
			if merged.starts != nil {
				slices.SortFunc(*copies, row.compare)
				merged.starts[at+1] = int64(to)
				for i, own := range *copies {
					merged.rows.set(from+i, own)
				}
			}
			merged.set(at, m.combine(*copies))
		}
	})
	return merged
}

// blankEdges makes room for the n edges of some rows. It does for the rows too if they have documents,
// or if an edge's weight can change with time.
func blankEdges(n int, rows attributes, rowCount int) (l edgeList) {
	l.Head, l.Relation, l.Tail = huge.Make[int32](n, n), huge.Make[int32](n, n), huge.Make[int32](n, n)
	if rows.documents != nil || rows.times != nil && rows.weights != nil && n < rowCount {
		l.starts = make([]int64, n+1)
		l.rows.widen(&rows, rowCount)
	}
	rows.documents = nil
	l.widen(&rows, n)
	return l
}

// byRelation groups the pairs, as keys, and their attributes. Relation r's are from starts[r] to starts[r+1].
func (m merger) byRelation(parts []edgeList) (starts []int, keys []uint64, rows attributes) {
	starts = make([]int, len(m.symmetric)+1)
	for _, part := range parts {
		for _, r := range part.Relation {
			starts[r+1]++
		}
	}
	total := accumulate(starts)
	bulk.ReleaseMemory(total)
	keys = huge.Make[uint64](total, total)
	for _, part := range parts {
		rows.widen(&part.attributes, total)
	}
	next, attributed := slices.Clone(starts), rows.any()
	for _, part := range parts {
		for i, r := range part.Relation {
			head, tail, at := part.Head[i], part.Tail[i], next[r]
			if m.symmetric[r] && head > tail {
				head, tail = tail, head
			}
			keys[at] = uint64(head)<<32 | uint64(tail)
			if attributed {
				rows.set(at, part.row(i))
			}
			next[r]++
		}
	}
	return starts, keys, rows
}

// combine gives an edge its weight, the time from which it exists, and the marks under which it does.
// Copies with weights come in the order of their times.
func (m merger) combine(copies []row) row {
	edge, weight := marked(0), datasets.EdgeWeight{Weighing: m.weighing}
	for _, own := range copies {
		weight.Add(own.weight, own.mark)
		if own.time >= edge.time {
			continue
		}
		if _, splits := weight.Result(); splits != 0 {
			edge.time = own.time
		}
	}
	edge.weight, edge.mark = weight.Result()
	return edge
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
