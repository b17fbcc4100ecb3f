package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
)

func TestDoubleKernelsEqualTheirReferences(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for width := range 80 {
			count := width % 7
			rows := randomVector(r, count*width+1)[1:]
			// Each kernel gets parts of one vector, of which all else must stay as it is.
			got := make([]float64, 4*(width+count)+1)
			for i := range got {
				got[i] = r.NormFloat64()
			}
			want := slices.Clone(got)
			parts := func(v []float64) (first, second, a, b []float64) {
				return v[1:][:width], v[1+width+count:][:width], v[1+2*(width+count):][:count], v[1+3*(width+count):][:count]
			}
			first, second, a, b := parts(got)
			RowDots(a, rows, first)
			ColumnMoments(first, second, rows, a, b)
			first, second, a, b = parts(want)
			rowDotsGo(a, rows, first)
			columnMomentsGo(first, second, rows, a, b)
			if !floats.EqualApprox(got, want, 1e-12) {
				t.Fatalf("%d rows of %d: got %v, want %v", count, width, got, want)
			}
		}
	})
}

func TestExpNegative(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		x := floats.Span(make([]float64, 2003), -800, 0)
		got := slices.Clone(x)
		ExpNegative(got)
		for i := range x {
			if want := math.Exp(max(x[i], -700)); !near(got[i]/want, 1, 1e-14) {
				t.Fatalf("e^%v is %v, want %v", x[i], got[i], want)
			}
		}
	})
}
