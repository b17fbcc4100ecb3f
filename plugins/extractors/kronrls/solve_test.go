package kronrls

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// system is what smooth takes.
type system struct{ y, rows, columns kernel.View }

// randomSystem has Gaussian kernels over random points, of which some coincide. diagonal is added to theirs.
func randomSystem(n, m int, diagonal float32) system {
	const dim = 6
	r := parallel.Stream(1, n, m)
	gaussian := func(n int) kernel.View {
		points, k := kernel.Shape(make([]float32, n*dim), n, dim), newTable(n, n)
		r.FillNormal(points.Data, 0.4)
		copy(points.Row(n/2), points.Row(0))
		kernel.SquaredDistances(k, points, points.T(), nil)
		kernel.Scale(k.Data, -1, k.Data)
		for i := range n {
			kernel.Exp(k.Row(i), k.Row(i))
			k.Row(i)[i] += diagonal
		}
		return k
	}
	s := system{newTable(n, m), gaussian(n), gaussian(m)}
	for range 2 * n {
		s.y.Row(r.IntN(n))[r.IntN(m)] = 1
	}
	return s
}

func (s system) smooth(t testing.TB, threads int, sigma float64) kernel.View {
	team := parallel.NewTeam(threads)
	defer team.Close()
	if err := smooth(t.Context(), team, s.y, s.rows, s.columns, sigma); err != nil {
		t.Fatal(err)
	}
	return s.y
}

func dense(v kernel.View) *mat.Dense {
	d := mat.NewDense(v.Rows, v.Cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(v.At(i, j)) }, d)
	return d
}

// definite adds to a kernel's diagonal what removes its negative eigenvalues.
func definite(k *mat.Dense) *mat.Dense {
	n, _ := k.Dims()
	var e mat.EigenSym
	e.Factorize(mat.NewSymDense(n, k.RawMatrix().Data), false)
	shift := max(-slices.Min(e.Values(nil)), 0)
	for i := range n {
		k.Set(i, i, k.At(i, i)+shift)
	}
	return k
}

// directSolve builds the Kronecker product, and solves its system as any other.
func directSolve(t *testing.T, y, rows, columns *mat.Dense, sigma float64) *mat.Dense {
	n, m := y.Dims()
	var k mat.Dense
	k.Kronecker(definite(rows), definite(columns))
	regularized := mat.DenseCopyOf(&k)
	for i := range n * m {
		regularized.Set(i, i, k.At(i, i)+sigma)
	}
	var a, fitted mat.VecDense
	if err := a.SolveVec(regularized, mat.NewVecDense(n*m, y.RawMatrix().Data)); err != nil {
		t.Fatal(err)
	}
	fitted.MulVec(&k, &a)
	return mat.NewDense(n, m, fitted.RawVector().Data)
}

func largestDifference(a, b mat.Matrix) float64 {
	var d mat.Dense
	d.Sub(a, b)
	if math.IsNaN(mat.Sum(&d)) {
		return math.Inf(1)
	}
	return max(mat.Max(&d), -mat.Min(&d))
}

func TestSmoothEqualsADirectSolve(t *testing.T) {
	for _, size := range [][2]int{{1, 1}, {2, 2}, {7, 1}, {16, 3}, {17, 5}, {18, 17}, {50, 6}, {6, 35}} {
		for _, diagonal := range []float32{0.2, 0, -0.5} {
			s := randomSystem(size[0], size[1], diagonal)
			want := directSolve(t, dense(s.y), dense(s.rows), dense(s.columns), 0.7)
			if off := largestDifference(dense(s.smooth(t, 1, 0.7)), want); off > 1e-3 {
				t.Errorf("%v with %v on the diagonal: off by %v", size, diagonal, off)
			}
		}
	}
}

// The fitted values F meet Krows·(Y − F)·Kcolumns = σ·F, which can be checked where a direct solve is too slow.
func TestLargeSystemsMeetTheirEquationOnAnyThreads(t *testing.T) {
	for _, size := range [][2]int{{300, 270}, {largeSide + 45, 40}} {
		s := randomSystem(size[0], size[1], 0.1)
		residual, rows, columns := dense(s.y), dense(s.rows), dense(s.columns)
		got := s.smooth(t, 1, 1)
		residual.Sub(residual, dense(got))
		var want mat.Dense
		want.Product(rows, residual, columns)
		if off := largestDifference(dense(got), &want); off > 1e-3 {
			t.Errorf("%v: off by %v", size, off)
		}
		if !slices.Equal(got.Data, randomSystem(size[0], size[1], 0.1).smooth(t, 3, 1).Data) {
			t.Errorf("%v: three threads give other bits", size)
		}
	}
}

func BenchmarkSmooth(b *testing.B) {
	for _, size := range [][2]int{{210, 204}, {2500, 1000}} {
		b.Run(fmt.Sprint(size[0]), func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				s := randomSystem(size[0], size[1], 0.1)
				b.StartTimer()
				s.smooth(b, 1, 1)
			}
		})
	}
}
