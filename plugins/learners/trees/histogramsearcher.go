package trees

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

const (
	rowChunk = 2048
	// scanChunk is about the number of bins that a worker scans at a time.
	scanChunk = 4096
	// maxKeptBytes bounds the histograms that wait for their nodes to be split.
	maxKeptBytes = 256 << 20
)

// histogramSearcher searches with histograms of all columns, on all threads. It sums the rows of the smaller
// of two siblings only: the larger has what remains of their parent's histogram.
type histogramSearcher struct {
	*builder
	team *parallel.Team
	// candidates are the columns that the next tree may use.
	candidates []int32

	strips  int
	byRow   [][strip]uint8 // the dense bins: strips for each row
	workers []partialHistogram
	kept    map[int32]searchState // by node
	free    [][]stat
}

// searchState is what a node's search leaves to that of its children.
type searchState struct {
	histogram []stat  // nil if there was no room to keep it
	columns   []int32 // those that can still split
}

// partialHistogram is a worker's share of a histogram.
type partialHistogram struct {
	histogram []stat
	used      bool
	bins      [][strip]uint8
	stats     [rowChunk]stat
}

// sibling is a node whose search is under way.
type sibling struct {
	id        int32
	open      bool
	search    splitSearch
	histogram []stat
}

func newHistogramSearcher(ctx context.Context, b *builder, team *parallel.Team) (*histogramSearcher, error) {
	s := &histogramSearcher{
		builder: b, team: team, strips: parallel.Count(b.dense, strip), workers: make([]partialHistogram, team.Size()),
		kept: map[int32]searchState{},
	}
	s.byRow = kernel.AllocOf[[strip]uint8](b.rows * s.strips)
	return s, team.Chunks(ctx, b.rows, rowChunk/8, func(_, from, to int) {
		for j, c := range b.columns[:b.dense] {
			for i, bin := range c.bins[from:to] {
				s.byRow[(from+i)*s.strips+j/strip][j%strip] = bin
			}
		}
	})
}

func (s *histogramSearcher) search(ctx context.Context, parent int32, ids ...int32) {
	inherited := s.inherit(parent)
	siblings := make([]sibling, len(ids))
	for i, id := range ids {
		siblings[i].id = id
		siblings[i].search, siblings[i].open = s.startSearch(&s.nodes[id])
	}
	if !siblings[0].open && !siblings[len(ids)-1].open {
		s.release(inherited.histogram)
		return
	}
	slices.SortStableFunc(siblings, func(a, b sibling) int { return s.nodes[a.id].size() - s.nodes[b.id].size() })
	for i := range siblings {
		if i == 0 || inherited.histogram == nil {
			siblings[i].histogram = s.sum(ctx, &s.nodes[siblings[i].id])
		} else {
			siblings[i].histogram = inherited.histogram
		}
	}
	s.scan(ctx, siblings, inherited)
}

func (s *histogramSearcher) inherit(parent int32) searchState {
	if parent >= 0 {
		defer delete(s.kept, parent)
		return s.kept[parent]
	}
	for _, left := range s.kept {
		s.release(left.histogram)
	}
	clear(s.kept)
	return searchState{columns: s.candidates}
}

func (s *histogramSearcher) release(histogram []stat) {
	if histogram != nil {
		s.free = append(s.free, histogram)
	}
}

// sum builds the histogram of a node's rows.
func (s *histogramSearcher) sum(ctx context.Context, n *node) []stat {
	if len(s.free) == 0 {
		s.release(kernel.AllocOf[stat](s.totalBins))
	}
	first := &s.workers[0]
	first.histogram, first.used = s.free[len(s.free)-1], true
	s.free = s.free[:len(s.free)-1]
	clear(first.histogram)
	rows := s.rowsOf(n)
	_ = s.team.Chunks(ctx, len(rows), rowChunk, func(worker, from, to int) {
		s.addRows(&s.workers[worker], rows[from:to])
	})
	for i := 1; i < len(s.workers); i++ {
		if w := &s.workers[i]; w.used {
			total := first.histogram[:len(w.histogram)]
			for bin, share := range w.histogram {
				total[bin] += share
			}
			w.used = false
		}
	}
	return first.histogram
}

func (s *histogramSearcher) addRows(w *partialHistogram, rows []int32) {
	if !w.used {
		w.histogram, w.used = slices.Grow(w.histogram[:0], s.totalBins)[:s.totalBins], true
		clear(w.histogram)
	}
	stats := w.stats[:len(rows)]
	for i, row := range rows {
		stats[i] = s.stats[row]
	}
	if s.dense > 0 {
		bins := s.gather(w, rows)
		for k := range s.strips {
			addStrip((*[strip * maxBins]stat)(w.histogram[k*strip*maxBins:]), bins[k*len(rows):], stats)
		}
	}
	if len(s.entries) > 0 {
		histogram := w.histogram
		for i, row := range rows {
			for _, e := range s.entriesOf(row) {
				histogram[e.bin] += stats[i]
			}
		}
	}
}

// gather copies the rows' dense bins together, by strip.
func (s *histogramSearcher) gather(w *partialHistogram, rows []int32) [][strip]uint8 {
	const batch = 128
	w.bins = slices.Grow(w.bins[:0], len(rows)*s.strips)[:len(rows)*s.strips]
	bins, byRow, strips := w.bins, s.byRow, s.strips
	// The loop that meets a cache line first does so little that it keeps many loads in flight.
	for first := 0; first < len(rows); first += batch {
		for k := range strips {
			dst := bins[k*len(rows)+first:]
			for i, row := range rows[first:min(first+batch, len(rows))] {
				dst[i] = byRow[int(row)*strips+k]
			}
		}
	}
	return bins
}

// addStrip adds each row's stat to its bin in each of a strip's histograms.
func addStrip(h *[strip * maxBins]stat, bins [][strip]uint8, stats []stat) {
	bins = bins[:len(stats)]
	for i, s := range stats {
		b := &bins[i]
		h[0*maxBins+int(b[0])] += s
		h[1*maxBins+int(b[1])] += s
		h[2*maxBins+int(b[2])] += s
		h[3*maxBins+int(b[3])] += s
		h[4*maxBins+int(b[4])] += s
		h[5*maxBins+int(b[5])] += s
		h[6*maxBins+int(b[6])] += s
		h[7*maxBins+int(b[7])] += s
		h[8*maxBins+int(b[8])] += s
		h[9*maxBins+int(b[9])] += s
		h[10*maxBins+int(b[10])] += s
		h[11*maxBins+int(b[11])] += s
		h[12*maxBins+int(b[12])] += s
		h[13*maxBins+int(b[13])] += s
		h[14*maxBins+int(b[14])] += s
		h[15*maxBins+int(b[15])] += s
	}
}

// partialSearch is the outcome of some columns for one node.
type partialSearch struct {
	splitSearch
	columns []int32
}

// scan finds the siblings' splits among their parent's columns.
func (s *histogramSearcher) scan(ctx context.Context, siblings []sibling, parent searchState) {
	size := max(1, scanChunk*len(s.columns)/max(s.totalBins, 1))
	partials := make([][2]partialSearch, parallel.Count(len(parent.columns), size))
	_ = s.team.Chunks(ctx, len(parent.columns), size, func(_, from, to int) {
		columns := parent.columns[from:to]
		if parent.histogram != nil {
			s.subtract(parent.histogram, siblings[0].histogram, columns)
		}
		for i := range siblings {
			if siblings[i].open {
				partials[from/size][i] = s.examine(&siblings[i], columns)
			}
		}
	})
	for i, sibling := range siblings {
		n, result := &s.nodes[sibling.id], searchState{}
		for _, chunk := range partials {
			f := &chunk[i]
			if f.found && (!n.found || f.score > n.score) {
				n.split = f.split
			}
			result.columns = append(result.columns, f.columns...)
		}
		if n.found && (len(s.kept)+1)*s.totalBins*8 <= maxKeptBytes {
			result.histogram = sibling.histogram
		} else {
			s.release(sibling.histogram)
		}
		if n.found {
			s.kept[sibling.id] = result
		}
	}
}

func (s *histogramSearcher) subtract(dst, part []stat, columns []int32) {
	for _, j := range columns {
		c := &s.columns[j]
		bins := c.in(dst)
		for bin, share := range c.in(part)[:len(bins)] {
			bins[bin] -= share
		}
	}
}

func (s *histogramSearcher) examine(node *sibling, columns []int32) partialSearch {
	f := partialSearch{node.search, make([]int32, 0, len(columns))}
	for _, j := range columns {
		if c := &s.columns[j]; f.tryColumnCuts(j, c, c.in(node.histogram)) {
			f.columns = append(f.columns, j)
		}
	}
	return f
}
