package kronrls

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// eigen gives the eigenvalues of a symmetric table, and its eigenvectors as columns. It overwrites the table.
func eigen(ctx context.Context, team *parallel.Team, a kernel.View) ([]float64, kernel.View, error) {
	t, r, err := tridiagonalize(ctx, team, a)
	if err != nil {
		return nil, kernel.View{}, err
	}
	q, err := r.inBlocks(ctx, team)
	if err != nil {
		return nil, kernel.View{}, err
	}
	vectors, err := t.diagonalize(ctx, team)
	if err != nil {
		return nil, kernel.View{}, err
	}
	return t.diagonal, vectors, q.apply(ctx, team, padded(vectors))
}

// tridiagonal is a symmetric matrix. Its element (i, i + 1) is beside[i].
type tridiagonal struct{ diagonal, beside []float64 }

// tridiagonalize finds T and Q with A = Q·T·Qᵀ. Each step takes v·wᵀ + w·vᵀ from the later rows, in the same pass
// that multiplies them by the next step's vector.
func tridiagonalize(ctx context.Context, team *parallel.Team, a kernel.View) (tridiagonal, reflectors, error) {
	const vectorLength = 16
	n := a.Rows
	a = padded(a)
	t := tridiagonal{make([]float64, n), make([]float64, n-1)}
	q := reflectors{a.ColRange(0, n), make([]float32, n-1), 1}
	v, w, product := make([]float32, a.Cols), make([]float32, a.Cols), make([]float32, a.Cols)
	for i := 0; ; i++ {
		next := a.Row(i)
		kernel.Axpy(next, -v[i], w)
		kernel.Axpy(next, -w[i], v)
		t.diagonal[i] = float64(next[i])
		if i == n-1 {
			return t, q, nil
		}
		clear(next[:i+1])
		beta, tau := householder(next[i+1 : n])
		t.beside[i], q.taus[i] = float64(beta), tau
		// Whole, aligned vectors are quicker, and next is zero in the columns that they add.
		start := (i + 1) / vectorLength * vectorLength
		clear(product)
		err := team.Chunks(ctx, n-i-1, rowsAtOnce, func(_, from, to int) {
			v0, w0, next0 := v[start:], w[start:], next[start:]
			for r := i + 1 + from; r < i+1+to; r++ {
				product[r] = tau * kernel.UpdateDot(a.Row(r)[start:], -v[r], w0, -w[r], v0, next0)
			}
		})
		if err != nil {
			return t, q, err
		}
		kernel.Axpy(product, -tau/2*kernel.Dot(product, next), next)
		v, w, product = next, product, w
	}
}

// A sweep is the rotations of one step of the QR algorithm, which begin at some row.
type sweep struct {
	first     int
	rotations []float32
}

// diagonalize leaves the eigenvalues on the diagonal, and gives the eigenvectors. They are the product of all
// rotations, which are saved up so that each strip of the vectors stays in the cache while it takes many.
func (t tridiagonal) diagonalize(ctx context.Context, team *parallel.Team) (kernel.View, error) {
	const sweepsAtOnce = 128
	n := len(t.diagonal)
	count := parallel.Count(n, kernel.Lanes)
	strips := kernel.Shape(make([]float32, count*n*kernel.Lanes), count, n*kernel.Lanes)
	for i := range n {
		strips.Row(i / kernel.Lanes)[i*kernel.Lanes+i%kernel.Lanes] = 1
	}
	store, sweeps := make([]float32, sweepsAtOnce*2*n), make([]sweep, 0, sweepsAtOnce)
	floor := 1e-9 * max(slices.Max(t.diagonal), -slices.Min(t.diagonal))
	for last := n - 1; last > 0; {
		for sweeps = sweeps[:0]; last > 0 && len(sweeps) < sweepsAtOnce; {
			first := t.blockStart(last, floor)
			if first == last {
				last--
				continue
			}
			sweeps = append(sweeps, sweep{first, t.step(first, last, store[len(sweeps)*2*n:][:0])})
		}
		err := team.For(ctx, count, func(_, strip int) {
			for _, s := range sweeps {
				kernel.Rotate(strips.Row(strip)[s.first*kernel.Lanes:], s.rotations)
			}
		})
		if err != nil {
			return kernel.View{}, err
		}
	}
	vectors := newTable(n, n)
	for strip := range count {
		rows := vectors.RowRange(strip*kernel.Lanes, min((strip+1)*kernel.Lanes, n))
		kernel.Copy(rows, kernel.Shape(strips.Row(strip), n, kernel.Lanes).ColRange(0, rows.Rows).T())
	}
	return vectors, nil
}

// blockStart is the first row of the block that ends at last and has nothing negligible beside its diagonal.
func (t tridiagonal) blockStart(last int, floor float64) int {
	const precision = 6e-8 // of a float32
	i := last
	for i > 0 && math.Abs(t.beside[i-1]) > floor+precision*(math.Abs(t.diagonal[i-1])+math.Abs(t.diagonal[i])) {
		i--
	}
	return i
}

// step is an implicit QR step on a block, with Wilkinson's shift. It appends each rotation's cosine and sine.
func (t tridiagonal) step(first, last int, rotations []float32) []float32 {
	d, e := t.diagonal, t.beside
	half, corner := (d[last-1]-d[last])/2, e[last-1]
	shift := d[last] - corner*corner/(half+math.Copysign(math.Hypot(half, corner), half))
	x, bulge := d[first]-shift, e[first]
	for k := first; k < last; k++ {
		c, s, length := 1.0, 0.0, math.Sqrt(x*x+bulge*bulge)
		if length > 0 {
			c, s = x/length, bulge/length
		}
		if k > first {
			e[k-1] = length
		}
		mixed := s*(d[k+1]-d[k]) + 2*c*e[k]
		d[k] += s * mixed
		d[k+1] -= s * mixed
		x = c*mixed - e[k]
		e[k] = x
		if k+1 < last {
			bulge = s * e[k+1]
			e[k+1] *= c
		}
		rotations = append(rotations, float32(c), float32(s))
	}
	return rotations
}
