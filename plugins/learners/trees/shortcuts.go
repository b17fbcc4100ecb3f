package trees

import (
	"slices"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// shortcuts scores wide sparse rows, whose trees are thousands of levels deep, without walking down
// them. A chain is the way that a row of zeros takes from some vertex to a leaf. A row's few values
// say where it first leaves each chain, and it jumps from one such exit to the next.
type shortcuts struct {
	*ensemble
	chainOf []int32 // for each vertex
	ends    []int32 // each chain's leaf
	// The splits by feature: those on feature j are exits[first[j]:first[j+1]].
	first []int32
	exits []exit
}

type exit struct {
	split, chain int32
	threshold    float32
}

func newShortcuts(e *ensemble) *shortcuts {
	s := &shortcuts{ensemble: e, chainOf: make([]int32, len(e.child)), first: make([]int32, e.Width+1)}
	for v := int32(len(e.child)) - 1; v >= 0; v-- {
		if e.child[v] == 0 {
			s.chainOf[v], s.ends = int32(len(s.ends)), append(s.ends, v)
		} else {
			s.chainOf[v] = s.chainOf[e.next(v, 0)]
			s.first[e.feature[v]+1]++
		}
	}
	for j := range e.Width {
		s.first[j+1] += s.first[j]
	}
	s.exits = make([]exit, s.first[e.Width])
	next := slices.Clone(s.first)
	for v, child := range e.child {
		if j := e.feature[v]; child != 0 {
			s.exits[next[j]] = exit{int32(v), s.chainOf[v], e.value[v]}
			next[j]++
		}
	}
	return s
}

func (s *shortcuts) start() func([]float64, sdk.Features, int) {
	stops := slices.Clone(s.ends) // for each chain, where the row leaves it or it ends
	var taken []int32
	return func(sums []float64, features sdk.Features, first int) {
		for i := range sums {
			taken = s.markExits(stops, taken[:0], features, first+i)
			for _, root := range s.Roots {
				sums[i] += float64(s.value[s.leaf(root, stops)])
			}
			for _, chain := range taken {
				stops[chain] = s.ends[chain]
			}
		}
	}
}

// markExits brings the stops forward to the row's first exits, and appends the chains that it changed.
func (s *shortcuts) markExits(stops, taken []int32, features sdk.Features, row int) []int32 {
	first := s.first
	for _, block := range features {
		for j, x := range input.Entries(block, row) {
			for _, e := range s.exits[first[j]:first[j+1]] {
				if (x > e.threshold) != (0 > e.threshold) && e.split < stops[e.chain] {
					stops[e.chain], taken = e.split, append(taken, e.chain)
				}
			}
		}
		first = first[block.Width():]
	}
	return taken
}

func (s *shortcuts) leaf(root int32, stops []int32) int32 {
	v := stops[s.chainOf[root]]
	for s.child[v] != 0 {
		other := 2*s.child[v] + 1 - s.next(v, 0)
		v = stops[s.chainOf[other]]
	}
	return v
}
