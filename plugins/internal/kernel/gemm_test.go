package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// randomView lies at an odd place within a wider table.
func randomView(r *rand.Rand, rows, cols int, transposed bool) View {
	if transposed {
		return randomView(r, cols, rows, false).T()
	}
	left := r.IntN(4)
	width := left + cols + r.IntN(3)
	return Shape(randomVector(r, (rows+1)*width), rows+1, width).RowRange(0, rows).ColRange(left, left+cols)
}

var tileKernels = []struct {
	name string
	run  func(dst, a, b View, weights []float32)
	term func(a, b, weight float64) float64
}{
	{"Gemm", func(dst, a, b View, _ []float32) { Gemm(dst, a, b) }, func(a, b, _ float64) float64 { return a * b }},
	{"GemmAdd", func(dst, a, b View, _ []float32) { GemmAdd(dst, a, b) }, func(a, b, _ float64) float64 {
		return a * b
	}},
	{"AbsDistances", AbsDistances, func(a, b, w float64) float64 { return w * math.Abs(a-b) }},
	{"SquaredDistances", SquaredDistances, func(a, b, w float64) float64 { return w * (a - b) * (a - b) }},
}

func TestTilesMatchPlainSums(t *testing.T) {
	shapes := [][3]int{
		{1, 1, 1}, {3, 0, 5}, {0, 4, 4}, {8, 9, 32}, {13, 40, 70}, {9, 300, 33}, {5, 260, 290}, {100, 7, 64},
		{17, 3, 2100}, {20, 31, 1},
	}
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(1, 2))
		for _, kernel := range tileKernels {
			for variant := range 4 * len(shapes) {
				m, k, n := shapes[variant/4][0], shapes[variant/4][1], shapes[variant/4][2]
				a := randomView(r, m, k, variant&1 > 0)
				b := randomView(r, k, n, variant&2 > 0)
				dst := randomView(r, m, n, false)
				weights := [][]float32{nil, randomVector(r, k)}[r.IntN(2)]
				want := slices.Clone(dst.Data)
				for i := range m * n {
					place, sum := i/n*dst.RowStep+i%n, 0.0
					if kernel.name == "GemmAdd" {
						sum = float64(want[place])
					}
					for inner := range k {
						weight := 1.0
						if weights != nil {
							weight = float64(weights[inner])
						}
						sum += kernel.term(float64(a.At(i/n, inner)), float64(b.At(inner, i%n)), weight)
					}
					want[place] = float32(sum)
				}
				kernel.run(dst, a, b, weights)
				if !slices.EqualFunc(dst.Data, want, func(x, y float32) bool {
					return near(float64(x), float64(y), 2e-4)
				}) {
					t.Fatalf("%s of %d×%d by %d×%d, variant %d, is wrong", kernel.name, m, k, k, n, variant%4)
				}
			}
		}
	})
}

func TestAnElementDoesNotDependOnItsCall(t *testing.T) {
	const m, k, n = 101, 270, 70
	eachSet(t, func(t *testing.T) {
		r := rand.New(rand.NewPCG(3, 4))
		a, b := randomView(r, m, k, false), randomView(r, k, n, false)
		for _, kernel := range tileKernels {
			whole, pieces := Shape(make([]float32, m*n), m, n), Shape(make([]float32, m*n), m, n)
			kernel.run(whole, a, b, nil)
			for _, rows := range [][2]int{{0, 1}, {1, 12}, {12, m}} {
				for _, cols := range [][2]int{{0, 3}, {3, 35}, {35, n}} {
					kernel.run(pieces.RowRange(rows[0], rows[1]).ColRange(cols[0], cols[1]),
						a.RowRange(rows[0], rows[1]), b.ColRange(cols[0], cols[1]), nil)
				}
			}
			if !slices.Equal(whole.Data, pieces.Data) {
				t.Errorf("%s gives other bits in pieces", kernel.name)
			}
		}
	})
}

func BenchmarkGemm(b *testing.B) {
	defer func(was set) { active = was }(active)
	r := rand.New(rand.NewPCG(1, 1))
	for _, active = range accelerated() {
		for _, shape := range [][3]int{{1000, 200, 14541}, {64, 256, 128}, {64, 9, 2810}, {128, 40, 2810}} {
			m, k, n := shape[0], shape[1], shape[2]
			dst := Shape(make([]float32, m*n), m, n)
			x := Shape(randomVector(r, m*k), m, k)
			y := Shape(randomVector(r, n*k), n, k)
			b.Run(fmt.Sprint(active.name, shape), func(b *testing.B) {
				for b.Loop() {
					Gemm(dst, x, y.T())
				}
				b.ReportMetric(2e-9*float64(m*k*n*b.N)/b.Elapsed().Seconds(), "GFLOP/s")
			})
		}
	}
}
