package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestGatherMatchesPlainSums(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		table := randomVector(r, 1+9*GatherWidth)[1:]
		for _, rows := range [][]int32{nil, {8}, {3, 0, 8, 3, 5}} {
			weights, before := randomVector(r, len(rows)), randomVector(r, GatherWidth+2)
			got := slices.Clone(before)
			Gather(got[1:], 0.5, -2, table, rows, weights)
			for j := range got {
				want := float64(before[j])
				if j > 0 && j <= GatherWidth {
					want *= 0.5
					for k, row := range rows {
						want -= 2 * float64(weights[k]) * float64(table[int(row)*GatherWidth+j-1])
					}
				}
				if !near(float64(got[j]), want, 1e-5) {
					t.Errorf("rows %v, element %d: got %v, want %v", rows, j, got[j], want)
				}
			}
		}
	})
}
