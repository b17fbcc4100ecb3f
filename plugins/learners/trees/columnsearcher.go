package trees

import (
	"context"
	"math/bits"

	"github.com/linklab/linklab/plugins/internal/parallel"
)

// columnSearcher searches some random columns for each node, or all. Its time follows the node's size and
// not the number of bins, as deep trees need.
type columnSearcher struct {
	*builder
	draws       int
	random      parallel.Rand
	columnOrder []int32 // all columns; a node's are the first few

	ordered []stat        // the stats of the node's rows
	bins    [maxBins]stat // one column's histogram; empty between uses
	// packed is that histogram without its empty bins.
	packed     [maxBins]stat
	packedBins [maxBins]uint8

	// For sparse columns that are read row by row.
	histogram []stat // empty between uses
	marks     []mark
	touched   []int32
}

type mark uint8

const (
	ignored mark = iota
	drawn
	touched
)

func newColumnSearcher(b *builder, draws int) *columnSearcher {
	s := &columnSearcher{
		builder: b, draws: draws, columnOrder: make([]int32, len(b.columns)), ordered: make([]stat, b.rows),
	}
	if len(b.entries) > 0 {
		s.histogram, s.marks = make([]stat, b.totalBins), make([]mark, len(b.columns))
	}
	s.reset(parallel.Rand{})
	return s
}

// reset forgets all earlier trees.
func (s *columnSearcher) reset(random parallel.Rand) {
	s.random = random
	for j := range s.columnOrder {
		s.columnOrder[j] = int32(j)
	}
}

func (s *columnSearcher) search(_ context.Context, _ int32, ids ...int32) {
	for _, id := range ids {
		n := &s.nodes[id]
		k, ok := s.startSearch(n)
		if !ok {
			continue
		}
		if s.dense > 0 {
			for i, row := range s.rowsOf(n) {
				s.ordered[i] = s.stats[row]
			}
		}
		if s.draws < len(s.columnOrder) {
			s.trySome(&k, n)
		} else {
			s.tryAll(&k, n)
		}
		n.split = k.split
	}
}

func (s *columnSearcher) tryAll(k *splitSearch, n *node) {
	for j := range int32(s.dense) {
		s.tryColumn(k, n, j)
	}
	s.tryByRow(k, n, ignored)
}

// trySome goes past its draws if none of them can split the node.
func (s *columnSearcher) trySome(k *splitSearch, n *node) {
	sparse := len(s.columns) - s.dense
	// A column costs its values and a few cache misses; a row only its values.
	byRow := sparse > 0 && n.size()*len(s.entries)/s.rows < s.draws*(len(s.entries)/sparse+searchCost)
	for i := range s.draws {
		if j := parallel.DrawNext(&s.random, s.columnOrder, i); byRow && int(j) >= s.dense {
			s.marks[j] = drawn
		} else {
			s.tryColumn(k, n, j)
		}
	}
	if byRow {
		s.tryByRow(k, n, drawn)
		for _, j := range s.columnOrder[:s.draws] {
			s.marks[j] = ignored
		}
	}
	if k.found {
		return
	}
	rest := s.columnOrder[s.draws:]
	if sparse > 0 {
		rest = s.present(n)
	}
	for i := 0; i < len(rest) && !k.found; i++ {
		s.tryColumn(k, n, parallel.DrawNext(&s.random, rest, i))
	}
}

// present lists the dense columns, and the sparse ones that any of the node's rows has.
func (s *columnSearcher) present(n *node) []int32 {
	s.touched = s.touched[:0]
	for j := range int32(s.dense) {
		s.touched = append(s.touched, j)
	}
	for _, row := range s.rowsOf(n) {
		for _, e := range s.entriesOf(row) {
			if s.marks[e.column] != touched {
				s.marks[e.column] = touched
				s.touched = append(s.touched, e.column)
			}
		}
	}
	for _, j := range s.touched {
		s.marks[j] = ignored
	}
	return s.touched
}

// tryByRow tries the sparse columns that have at least the given mark.
func (s *columnSearcher) tryByRow(k *splitSearch, n *node, least mark) {
	s.touched = s.touched[:0]
	for _, row := range s.rowsOf(n) {
		for _, e := range s.entriesOf(row) {
			if m := s.marks[e.column]; m >= least {
				if m != touched {
					s.marks[e.column] = touched
					s.touched = append(s.touched, e.column)
				}
				s.histogram[e.bin] += s.stats[row]
			}
		}
	}
	for _, j := range s.touched {
		c := &s.columns[j]
		k.tryColumnCuts(j, c, c.in(s.histogram))
		clear(c.in(s.histogram))
		s.marks[j] = ignored
	}
}

func (s *columnSearcher) tryColumn(k *splitSearch, n *node, j int32) {
	c := &s.columns[j]
	switch rows := s.rowsOf(n); {
	case c.rows != nil:
		seen := false
		for row, bin := range s.listed(n, c) {
			s.bins[bin] += s.stats[row]
			seen = true
		}
		if !seen {
			return
		}
	case len(rows) < min(len(c.cuts), fewRows):
		s.tryFewRows(k, rows, j)
		return
	default:
		addColumn(&s.bins, c.bins, rows, s.ordered)
	}
	histogram := s.bins[:len(c.cuts)+1]
	k.tryColumnCuts(j, c, histogram)
	clear(histogram)
}

func addColumn(histogram *[maxBins]stat, bins []uint8, rows []int32, stats []stat) {
	stats = stats[:len(rows)]
	for i, row := range rows {
		histogram[bins[row]] += stats[i]
	}
}

// fewRows bounds the nodes that take tryFewRows.
var fewRows = maxBins

// tryFewRows visits only the bins of a dense column that hold a row.
func (s *columnSearcher) tryFewRows(k *splitSearch, rows []int32, j int32) {
	var occupied [maxBins / 64]uint64
	bins, stats := s.columns[j].bins, s.ordered[:len(rows)]
	for i, row := range rows {
		bin := bins[row]
		s.bins[bin] += stats[i]
		occupied[bin/64] |= 1 << (bin % 64)
	}
	count := 0
	for word, set := range occupied {
		for ; set != 0; set &= set - 1 {
			bin := uint8(word*64 + bits.TrailingZeros64(set))
			s.packed[count], s.packedBins[count] = s.bins[bin], bin
			s.bins[bin] = 0
			count++
		}
	}
	if best, _ := k.tryCuts(s.packed[:count]); best >= 0 {
		k.setSplit(j, int(s.packedBins[best]), int(s.packedBins[best+1]))
	}
}
