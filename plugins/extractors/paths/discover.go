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
	sieves, err := run(ctx, c, q, jobs, func(b *budget) *sieve {
		return &sieve{counters: counters, hashBits: hashBits, support: uint64(support), budget: b, frequent: map[pattern]struct{}{}, room: tapeRoom}
	})
	var patterns []pattern
	for _, s := range sieves {
		patterns = slices.AppendSeq(patterns, maps.Keys(s.frequent))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), errors.Join(err, memory.Unmap())
}

const mostCounterBits = 25

// counterBits sizes the counters by the work, since a pair has hardly more patterns than a walk from its anchor has steps.
func (c *counter) counterBits(jobs []job) int {
	steps := 0.0
	for i := 0; i < len(jobs) && steps < 1<<mostCounterBits; i++ {
		steps += c.anchorCost(jobs[i].anchor) * float64(len(jobs[i].targets))
	}
	return min(bits.Len(uint(steps)), mostCounterBits)
}

// sieve is the sink that keeps the patterns that may be frequent.
type sieve struct {
	// All workers share the counters. One that is high enough gives way to the mark of a stored pattern.
	counters []atomic.Uint64
	hashBits int
	support  uint64
	budget   *budget
	frequent map[pattern]struct{}
	pending  []sighting // whose counters are on their way from memory
	tape     tape       // of the current job
	room     int        // tallies that may still go on tape
}

type sighting struct {
	pattern pattern
	rows    uint64
}

func (s *sieve) wants(pattern, bool) bool { return true }

func (s *sieve) add(p pattern, tallies []tally) {
	huge.Prefetch(s.counters[p.hash(s.hashBits):][:1])
	if s.pending = append(s.pending, sighting{p, uint64(len(tallies))}); len(s.pending) == lookupBatch {
		s.sift()
	}
	if s.room -= len(tallies); s.room >= 0 {
		s.tape.record(p, tallies)
	}
}

func (s *sieve) sift() {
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

// count adds a sighting to its counter, and says whether the pattern must be stored.
func (s *sieve) count(seen sighting) bool {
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

func (s *sieve) finish(j *job) {
	if s.sift(); s.room >= 0 {
		j.tape = &tape{slices.Clone(s.tape.patterns), slices.Clone(s.tape.ends), slices.Clone(s.tape.tallies)}
	}
	s.tape = tape{s.tape.patterns[:0], s.tape.ends[:0], s.tape.tallies[:0]}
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
			renumbered[column], kept = int32(len(kept)), append(kept, p)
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
