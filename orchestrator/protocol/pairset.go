package protocol

import (
	"fmt"
	"iter"
	"math/bits"
	"math/rand/v2"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// PairSet holds pairs that are too many to list, with a grid for each of some relations in ascending order.
type PairSet []*PairGrid

// PairGrid has a bit for each pair of some ascending heads and tails, head by head.
type PairGrid struct {
	Relation     int32
	Heads, Tails []int32
	Bits         []uint8
}

// mark makes the grid hold the pairs that pass the test.
func (g *PairGrid) mark(test func(graph.Triple) bool) {
	g.Bits = make([]uint8, (len(g.Heads)*len(g.Tails)+7)/8)
	cell := 0
	for _, head := range g.Heads {
		for _, tail := range g.Tails {
			if test(graph.Triple{Head: head, Relation: g.Relation, Tail: tail}) {
				g.Bits[cell/8] |= 1 << (cell % 8)
			}
			cell++
		}
	}
}

// cells yields the positions of the bits that are set.
func (g *PairGrid) cells(yield func(int) bool) {
	for i, set := range g.Bits {
		for ; set != 0; set &= set - 1 {
			if !yield(8*i + bits.TrailingZeros8(set)) {
				return
			}
		}
	}
}

func (g *PairGrid) pair(cell int) graph.Triple {
	return graph.Triple{Head: g.Heads[cell/len(g.Tails)], Relation: g.Relation, Tail: g.Tails[cell%len(g.Tails)]}
}

// Len is the number of pairs.
func (s PairSet) Len() (n int) {
	for _, grid := range s {
		for _, set := range grid.Bits {
			n += bits.OnesCount8(set)
		}
	}
	return n
}

// list takes a random sample of up to n pairs out of the set. The rest is nil if none is left.
func (s PairSet) list(n int, rng *rand.Rand) (listed []graph.Triple, rest PairSet) {
	left := s.Len()
	if left > n {
		rest = s
	}
	for _, grid := range s {
		for cell := range grid.cells {
			if rng.IntN(left) < n-len(listed) {
				listed = append(listed, grid.pair(cell))
				grid.Bits[cell/8] &^= 1 << (cell % 8)
			}
			left--
		}
	}
	return listed, rest
}

// Tiles yields all pairs, sorted, in lists of up to size.
func (s PairSet) Tiles(size int) iter.Seq[graph.Triples] {
	return func(yield func(graph.Triples) bool) {
		var tile graph.Triples
		for _, grid := range s {
			for cell := range grid.cells {
				if tile.Len() == size {
					if !yield(tile) {
						return
					}
					tile = graph.Triples{}
				}
				tile.Append(grid.pair(cell))
			}
		}
		if tile.Len() > 0 {
			yield(tile)
		}
	}
}

const pairSetRelations = "relations"

// Write stores the set in d.
func (s PairSet) Write(d *npy.Dir) {
	var relations []int32
	for _, grid := range s {
		relations = append(relations, grid.Relation)
		npy.Write(d, fmt.Sprint("heads.", grid.Relation), grid.Heads)
		npy.Write(d, fmt.Sprint("tails.", grid.Relation), grid.Tails)
		npy.Write(d, fmt.Sprint("bits.", grid.Relation), grid.Bits)
	}
	npy.Write(d, pairSetRelations, relations)
}

// ReadPairSet maps what [PairSet.Write] stored.
func ReadPairSet(d *npy.Dir) (s PairSet) {
	for _, relation := range npy.Read[int32](d, pairSetRelations) {
		s = append(s, &PairGrid{
			Relation: relation, Heads: npy.Read[int32](d, fmt.Sprint("heads.", relation)),
			Tails: npy.Read[int32](d, fmt.Sprint("tails.", relation)), Bits: npy.Read[uint8](d, fmt.Sprint("bits.", relation)),
		})
	}
	return s
}
