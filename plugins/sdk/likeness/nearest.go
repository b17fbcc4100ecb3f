package likeness

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Nearest gives the positions of the k largest positive values, the largest first, without those that skip marks.
// skip may be nil. Of equal values the earlier stands, so that nothing but the order of the nodes breaks a tie.
func Nearest(values []float32, k int, skip func(position int) bool) []int32 {
	return nearest(values, k, skip, func(int, int) bool { return false })
}

// nearest is [Nearest] in which, of two equal values, the later stands if overtakes says so.
func nearest(values []float32, k int, skip func(int) bool, overtakes func(later, earlier int) bool) (best []int32) {
	least := float32(0)
	for j, value := range values {
		if !(value >= least && value > 0) || k == 0 || skip != nil && skip(j) {
			continue
		}
		at := len(best)
		for at > 0 && (value > values[best[at-1]] || value == values[best[at-1]] && overtakes(j, int(best[at-1]))) {
			at--
		}
		if at == k {
			continue
		}
		best = slices.Insert(best, at, int32(j))
		if len(best) >= k {
			best = best[:k]
			least = values[best[k-1]]
		}
	}
	return best
}

// pairHash is a fixed random number for a pair of rows.
func pairHash(row, other int) uint64 {
	var mixer rand.PCG
	mixer.Seed(uint64(row), uint64(other))
	mixer.Uint64()
	return mixer.Uint64()
}

// Neighbor is a node, and the likeness of another to it.
type Neighbor struct {
	Node     int32
	Likeness float32
}

// Neighbors lists, for each row of the table, the k other nodes that are most like it, with a likeness above 0.
//
// Ties are broken by a hash of the two rows. Identifiers often tell how well a node is studied, as old accession
// numbers do, and their order would make such nodes the neighbours of many.
func (m *Measure) Neighbors(ctx context.Context, threads, k int) ([][]Neighbor, error) {
	nodes := m.Table.Nodes
	found := make([][]Neighbor, len(nodes))
	keep := func(row int, values []float32, rowAt func(position int) int) {
		overtakes := func(a, b int) bool { return pairHash(row, rowAt(a)) < pairHash(row, rowAt(b)) }
		for _, j := range nearest(values, k, func(j int) bool { return rowAt(j) == row }, overtakes) {
			found[row] = append(found[row], Neighbor{nodes[rowAt(int(j))], values[j]})
		}
	}
	if s := m.Table.Similarity; s != nil && s.Sparse != nil {
		for row := range nodes {
			listed, values := s.Sparse.Row(row)
			keep(row, values, func(j int) int { return int(listed[j]) })
		}
		return found, nil
	}
	all := m.Set(nodes)
	scratch := parallel.PerWorker(threads, func() *sdk.Matrix { return new(sdk.NewMatrix(chunkRows, len(nodes))) })
	return found, parallel.Chunks(ctx, threads, len(nodes), chunkRows, func(worker, from, to int) {
		m.Fill(scratch(worker).Slice(0, to-from), m.Set(nodes[from:to]), all)
		for row := from; row < to; row++ {
			keep(row, scratch(worker).Row(row-from), func(j int) int { return j })
		}
	})
}
