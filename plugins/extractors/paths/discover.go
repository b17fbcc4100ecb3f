package paths

import (
	"context"
	"errors"
	"maps"
	"math/bits"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/edsrzf/mmap-go"

	"github.com/linklab/linklab/internal/huge"
	"github.com/linklab/linklab/plugins/sdk"
)

// discover lists, in ascending order, all patterns that join at least support pairs, and a few that do not.
//
// A large graph has far more rare patterns than memory could hold. So patterns share a fixed number
// of counters, which can only overstate their support, and are stored once their counter is high enough.
func (c *counter) discover(ctx context.Context, q *sdk.Query, jobs []job, support int) ([]pattern, error) {
	// Mapped memory costs nothing until it is touched, and a graph with few patterns touches little.
	hashBits := c.counterBits(jobs)
	memory, err := mmap.MapRegion(nil, 8<<hashBits, mmap.RDWR, mmap.ANON, 0)
	if err != nil {
		return nil, err
	}
	counters := unsafe.Slice((*atomic.Uint64)(unsafe.Pointer(&memory[0])), 1<<hashBits)
	filters, err := run(ctx, c, q, jobs, func(b *budget) *supportFilter {
		return &supportFilter{
			counters: counters, hashBits: hashBits, support: uint64(support), budget: b,
			frequent: map[pattern]struct{}{}, room: bufferedCounts,
		}
	})
	var patterns []pattern
	for _, s := range filters {
		patterns = slices.AppendSeq(patterns, maps.Keys(s.frequent))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), errors.Join(err, memory.Unmap())
}

const mostCounterBits = 25

// lookupBatch is how many patterns wait together for their counters, which the cache cannot hold.
var lookupBatch = 32

// counterBits sizes the counters by the work: a pair has hardly more patterns than a walk from its anchor has steps.
func (c *counter) counterBits(jobs []job) int {
	steps := 0.0
	for i := 0; i < len(jobs) && steps < 1<<mostCounterBits; i++ {
		steps += c.anchorCost(jobs[i].anchor) * float64(len(jobs[i].targets))
	}
	return min(bits.Len(uint(steps)), mostCounterBits)
}

// supportFilter is the sink that keeps the patterns that may be frequent.
type supportFilter struct {
	// All workers share the counters. One that is high enough gives way to the mark of a stored pattern.
	counters []atomic.Uint64
	hashBits int
	support  uint64
	budget   *budget
	frequent map[pattern]struct{}
	pending  []occurrence // whose counters are on their way from memory
	buffer   countBuffer  // of the current job
	room     int          // counts that may still be buffered
}

type occurrence struct {
	pattern pattern
	rows    uint64
}

func (s *supportFilter) wants(pattern, bool) bool { return true }

func (s *supportFilter) add(p pattern, pathCounts []pathCount) {
	huge.Prefetch(s.counters[p.hash(s.hashBits):][:1])
	s.pending = append(s.pending, occurrence{p, uint64(len(pathCounts))})
	if len(s.pending) == lookupBatch {
		s.flush()
	}
	s.room -= len(pathCounts)
	if s.room >= 0 {
		s.buffer.record(p, pathCounts)
	}
}

func (s *supportFilter) flush() {
	const bytesPerPattern = 200 // in this map, among the columns, and as a name
	known := len(s.frequent)
	for _, seen := range s.pending {
		if s.count(seen) {
			s.frequent[seen.pattern] = struct{}{}
		}
	}
	s.pending = s.pending[:0]
	if added := len(s.frequent) - known; added > 0 {
		s.budget.spend(added * bytesPerPattern)
	}
}

// count adds an occurrence to its counter, and says whether the pattern must be stored.
func (s *supportFilter) count(seen occurrence) bool {
	counter, mark := &s.counters[seen.pattern.hash(s.hashBits)], 1<<patternBits|uint64(seen.pattern)
	for {
		count := counter.Load()
		switch {
		case count == mark:
			return false
		case count >= s.support || count+seen.rows >= s.support:
			counter.Store(mark)
			return true
		case counter.CompareAndSwap(count, count+seen.rows):
			return false
		}
	}
}

func (s *supportFilter) finish(j *job) {
	s.flush()
	if s.room >= 0 {
		j.buffer = &countBuffer{
			slices.Clone(s.buffer.patterns), slices.Clone(s.buffer.ends), slices.Clone(s.buffer.pathCounts),
		}
	}
	s.buffer = countBuffer{s.buffer.patterns[:0], s.buffer.ends[:0], s.buffer.pathCounts[:0]}
}

// dropRare removes the columns that fewer than support rows have, and gives the patterns of the rest.
func dropRare(table *sdk.CSR, patterns []pattern, support int) []pattern {
	rows := make([]int, len(patterns))
	for _, column := range table.Index {
		rows[column]++
	}
	var kept []pattern
	renumbered := make([]int32, len(patterns))
	for column, p := range patterns {
		if rows[column] >= support {
			renumbered[column] = int32(len(kept))
			kept = append(kept, p)
		}
	}
	if len(kept) == len(patterns) {
		return patterns
	}
	var n, k int64
	for row := range table.Rows() {
		for ; k < table.Start[row+1]; k++ {
			if column := table.Index[k]; rows[column] >= support {
				table.Index[n], table.Value[n] = renumbered[column], table.Value[k]
				n++
			}
		}
		table.Start[row+1] = n
	}
	table.Cols, table.Index, table.Value = len(kept), table.Index[:n], table.Value[:n]
	return kept
}
