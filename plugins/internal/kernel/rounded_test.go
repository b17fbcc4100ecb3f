package kernel

import (
	"math"
	"math/rand/v2"
	"testing"
)

// roundedGo is the plain twin of a cell of [RoundedGemm].
func roundedGo(a, b []float32, scaleA, scaleB float32) float32 {
	var sum int64
	for k := range a {
		sum += int64(math.RoundToEven(float64(scaleA*a[k])) * math.RoundToEven(float64(scaleB*b[k])))
	}
	return float32(sum)
}

func TestRoundedProductsAreExact(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		if !CanRound() {
			t.Skip("this set has no such kernel")
		}
		r := rand.New(rand.NewPCG(1, 2))
		for _, width := range []int{1, 2, 7, 300} {
			const count = RoundedStep + 5
			x := Shape(randomVector(r, count*width), count, width)
			scale := func(i int) float32 { return RoundedNorm / sqrt(dotGo(x.Row(i), x.Row(i))) }
			var a, b Rounded
			a.AsRows(count, width)
			b.AsColumns(count, width)
			for i := range count {
				a.Set(i, scale(i), x.Row(i))
				squares := 0.0
				for _, value := range x.Row(i) {
					squares += math.Pow(math.Remainder(float64(scale(i)*value), 1), 2)
				}
				if got := b.Set(i, scale(i), x.Row(i)); !near(got, math.Sqrt(squares), 1e-4) {
					t.Fatalf("width %d: the distance is %v, want %v", width, got, math.Sqrt(squares))
				}
			}
			dst := View{make([]float32, 2*RoundedStep*RoundedStep), count - RoundedStep, count, 2 * RoundedStep, 1}
			RoundedGemm(dst, &a, RoundedStep, &b)
			for i := RoundedStep; i < count; i++ {
				for j := range count {
					if got, want := dst.At(i-RoundedStep, j), roundedGo(x.Row(i), x.Row(j), scale(i), scale(j)); got != want {
						t.Fatalf("width %d, cell %d, %d: got %v, want %v", width, i, j, got, want)
					}
				}
			}
		}
	})
}

func TestCountEqualsItsReference(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		x := randomVector(rand.New(rand.NewPCG(1, 2)), 70)
		x[3], x[20] = float32(math.NaN()), x[5]
		for n := range len(x) {
			atLeast, above := Count(x[1:][:n], x[5], x[9])
			if first, second := countGo(x[1:][:n], x[5], x[9]); atLeast != int(first) || above != int(second) {
				t.Errorf("length %d: got %d and %d, want %d and %d", n, atLeast, above, first, second)
			}
		}
	})
}
