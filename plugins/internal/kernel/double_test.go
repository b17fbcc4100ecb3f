package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"
)

func TestDoubleKernelsEqualTheirReferences(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for width := range 80 {
			count := width % 7
			rows := randomVector(r, count*width+1)[1:]
			// Each kernel gets parts of one vector, of which all else must stay as it is.
			room := width + count + 1
			got := make([]float64, 5*room)
			for i := range got {
				got[i] = r.NormFloat64()
			}
			want := slices.Clone(got)
			RowDots(got[3*room:][:count], rows, got[:width])
			ColumnMoments(got[:width], got[room:], got[2*room:], rows, got[3*room:][:count], got[4*room:])
			rowDotsGo(want[3*room:][:count], rows, want[:width])
			columnMomentsGo(want[:width], want[room:][:width], want[2*room:], rows,
				want[3*room:][:count], want[4*room:])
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

func TestAddGram(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const count, width = 5, 3 * GramStep
		rows := mat.NewDense(count, width, nil)
		rows.Apply(func(i, j int, _ float64) float64 { return math.Sin(float64(i*width + j)) }, rows)
		var want mat.Dense
		want.Mul(rows.T(), rows)
		got := slices.Repeat([]float64{1}, width*width)
		AddGram(got, rows.RawMatrix().Data, width, 0, GramStep)
		AddGram(got, rows.RawMatrix().Data, width, GramStep, width)
		for j := range width {
			for k := range j + 1 {
				if !near(got[j*width+k], 1+want.At(j, k), 1e-13) {
					t.Fatalf("element %d, %d is %v, want %v", j, k, got[j*width+k], 1+want.At(j, k))
				}
			}
		}
	})
}
