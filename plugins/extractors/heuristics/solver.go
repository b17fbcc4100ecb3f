package heuristics

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
)

// solver is one worker's tables, which have a column for each source of a batch.
type solver struct {
	*system
	// changes holds the residuals before the first sweep, and then what the latest sweep has added to X.
	changes []float32
	// totals holds X for the wanted nodes alone. A node's slot is its place among them, counted from 1.
	totals               []float32
	wanted, slots, queue []int32
}

func (s *system) newSolver() *solver {
	return &solver{system: s, changes: kernel.Alloc(s.Rows() * kernel.GatherWidth), slots: make([]int32, s.Rows())}
}

// want has the next call of solve find a node's row of X.
func (s *solver) want(node int32) {
	if s.slots[node] == 0 {
		s.wanted = append(s.wanted, node)
		s.slots[node] = int32(len(s.wanted))
	}
}

func (s *solver) total(node int32) []float32 { return kernel.State(s.totals, s.slots[node]-1) }

// solve sweeps until read has said of each column that it is done. read gets a bound on the error of all entries of
// restart·X in that column. A column does not depend on the others.
func (s *solver) solve(ctx context.Context, sources []int32, read func(column int, bound float64) (done bool)) {
	// No entry is off by more than the largest residual, and that is at most this multiple of the largest change.
	growth := 1 - 1/s.omega + 1 - s.Restart
	clear(s.changes)
	s.totals = append(s.totals[:0], make([]float32, len(s.wanted)*kernel.GatherWidth)...)
	var open []int
	for column, source := range sources {
		s.push(column, source)
		open = append(open, column)
	}
	for matrix, keep := s.lower, s.omega; len(open) > 0 && ctx.Err() == nil; matrix, keep = s.whole, 1-s.omega {
		peaks := matrix.Sweep(s.changes, float32(keep))
		for _, node := range s.wanted {
			kernel.Add(s.total(node), s.total(node), kernel.State(s.changes, s.rowOf[node]))
		}
		open = slices.DeleteFunc(open, func(column int) bool { return read(column, growth*float64(peaks[column])) })
	}
	for _, node := range s.wanted {
		s.slots[node] = 0
	}
	s.wanted = s.wanted[:0]
}

// push settles the large residuals near a source one by one (Andersen, Chung and Lang). That takes a part of one
// sweep's time, and saves a whole one.
func (s *solver) push(column int, source int32) {
	const large = 0.01
	budget := 64 + len(s.Index)/1024
	residual := func(node int32) *float32 { return &s.changes[int(s.rowOf[node])*kernel.GatherWidth+column] }
	*residual(source) = 1
	s.queue = append(s.queue[:0], source)
	for i := 0; i < len(s.queue); i++ {
		node := s.queue[i]
		neighbors, weights := s.Row(int(node))
		if len(neighbors) > budget {
			continue
		}
		budget -= len(neighbors)
		settled := *residual(node)
		*residual(node) = 0
		if s.slots[node] > 0 {
			s.total(node)[column] += settled
		}
		spread := (1 - s.Restart) * float64(settled)
		for k, other := range neighbors {
			if weights[k] == 0 {
				continue
			}
			at := residual(other)
			before := *at
			*at += float32(spread * float64(weights[k]) / s.strength[other])
			if before <= large && *at > large {
				s.queue = append(s.queue, other)
			}
		}
	}
}
