package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
)

func TestPicksMatchPlainSums(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for i, rows := range [][]int32{nil, {8}, {3, 0, 8, 3, 5}} {
			width := max(PickStep, (2*i-1)*PickStep)
			table := sdk.Matrix{Rows: 9, Cols: width, Data: randomVector(r, 1+9*width)[1:]}
			x, weights := randomVector(r, width+1), randomVector(r, len(rows)+1)
			dots, sums := slices.Clone(weights), slices.Clone(x)
			PickDots(dots, x, table, rows)
			PickSum(sums, weights, table, rows)
			wantDots, wantSums := slices.Clone(weights), slices.Clone(x)
			clear(wantDots[:len(rows)])
			for k, row := range rows {
				for j, v := range table.Row(int(row)) {
					wantDots[k] += x[j] * v
					wantSums[j] += weights[k] * v
				}
			}
			same := func(a, b float32) bool { return near(float64(a), float64(b), 1e-5) }
			if !slices.EqualFunc(dots, wantDots, same) || !slices.EqualFunc(sums, wantSums, same) {
				t.Errorf("rows %v: got %v and %v, want %v and %v", rows, dots, sums, wantDots, wantSums)
			}
		}
	})
}
