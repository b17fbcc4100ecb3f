package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

func TestSweepMatchesPlainSums(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const rows, keep = 11, -0.3
		r := rand.New(rand.NewPCG(1, 2))
		padded := randomVector(r, 2+rows*GatherWidth)
		want := make([]float64, len(padded))
		for i, x := range padded {
			want[i] = float64(x)
		}
		m := NewRelaxation(rows, 0)
		var wantPeaks [GatherWidth]float64
		for row := range rows {
			columns, values := make([]int32, row), randomVector(r, row)
			for k := range columns {
				columns[k] = r.Int32N(rows)
			}
			m.Append(columns, values)
			for j := range GatherWidth {
				sum := keep * want[1+row*GatherWidth+j]
				for k, column := range columns {
					sum += float64(values[k]) * want[1+int(column)*GatherWidth+j]
				}
				want[1+row*GatherWidth+j], wantPeaks[j] = sum, max(wantPeaks[j], math.Abs(sum))
			}
		}
		for j, got := range m.Sweep(padded[1:], keep) {
			if !near(float64(got), wantPeaks[j], 1e-4) {
				t.Errorf("the peak of column %d is %v, not %v", j, got, wantPeaks[j])
			}
		}
		for i, got := range padded {
			if !near(float64(got), want[i], 1e-4) {
				t.Errorf("element %d is %v, not %v", i, got, want[i])
			}
		}
	})
}
