package paths

import (
	"context"
	"maps"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/sdk"
)

// discover lists, in ascending order, all patterns that join at least support pairs, and a few that do not.
//
// A large graph has far more rare patterns than memory could hold. So patterns share a fixed number
// of counters, which can only overstate their support, and are stored once their counter is high enough.
func (c *counter) discover(ctx context.Context, q *sdk.Query, jobs []job, support int) ([]pattern, error) {
	const countersPerPair, mostBits = 1024, 26
	hashBits := 0
	if support > 1 {
		hashBits = min(bits.Len(uint(q.Pairs.Len()*countersPerPair)), c.labelBits+(c.MaxLength-1)*c.stepBits(), mostBits)
	}
	counters := make([]atomic.Uint32, 1<<hashBits)
	sieves, err := run(ctx, c, q, jobs, func() *sieve {
		return &sieve{counters: counters, shift: 64 - hashBits, support: support, frequent: map[pattern]struct{}{}, room: tapeRoom}
	})
	var patterns []pattern
	for _, s := range sieves {
		patterns = slices.AppendSeq(patterns, maps.Keys(s.frequent))
	}
	slices.Sort(patterns)
	return slices.Compact(patterns), err
}

// sieve is the sink that keeps the patterns that may be frequent.
type sieve struct {
	counters       []atomic.Uint32 // shared by all workers
	shift, support int
	frequent       map[pattern]struct{}
	tape           tape // of the current job
	room           int  // tallies that may still go on tape
}

func (s *sieve) wants(pattern, bool) bool { return true }

func (s *sieve) add(p pattern, tallies []tally) {
	const golden = 0x9e3779b97f4a7c15
	counter := &s.counters[p*golden>>s.shift]
	if int(counter.Load()) >= s.support || int(counter.Add(uint32(len(tallies)))) >= s.support {
		s.frequent[p] = struct{}{}
	}
	if s.room -= len(tallies); s.room >= 0 {
		s.tape.record(p, tallies)
	}
}

func (s *sieve) finish(j *job) {
	if s.room >= 0 {
		j.tape = &tape{slices.Clone(s.tape.patterns), slices.Clone(s.tape.ends), slices.Clone(s.tape.tallies)}
	}
	s.tape = tape{s.tape.patterns[:0], s.tape.ends[:0], s.tape.tallies[:0]}
}

// tapeRoom bounds the tallies that a worker keeps, so that small calls need not walk twice.
const tapeRoom = 1 << 20

// tape is a recording of what a sink was given.
type tape struct {
	patterns []pattern
	ends     []int32 // of each pattern's tallies
	tallies  []tally
}

func (t *tape) record(p pattern, tallies []tally) {
	t.tallies = append(t.tallies, tallies...)
	t.patterns, t.ends = append(t.patterns, p), append(t.ends, int32(len(t.tallies)))
}

func (t *tape) play(out sink) {
	var from int32
	for i, to := range t.ends {
		out.add(t.patterns[i], t.tallies[from:to])
		from = to
	}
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
