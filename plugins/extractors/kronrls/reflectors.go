package kronrls

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// reflectors are an orthogonal matrix Q = H₀·H₁·…, where Hᵢ = I − τᵢ·vᵢ·vᵢᵀ is a Householder reflection.
type reflectors struct {
	// Row i is vᵢ, which is zero before the column i + offset.
	vectors kernel.View
	taus    []float32
	offset  int
}

// householder overwrites x with the vector of the reflection that takes x to (beta, 0, 0, …).
func householder(x []float32) (beta, tau float32) {
	// The square of less would lose its digits to underflow.
	const negligible = 1e-30
	first, rest := x[0], kernel.Dot(x[1:], x[1:])
	if rest < negligible {
		clear(x)
		return first, 0
	}
	beta = -float32(math.Copysign(math.Sqrt(float64(first*first+rest)), float64(first)))
	kernel.Scale(x, 1/(first-beta), x)
	x[0] = 1
	return beta, (beta - first) / beta
}

// block gives V and T, where the product of the reflections from one up to another is I + Vᵀ·T·V.
// V leaves out the leading columns that are zero.
func (r reflectors) block(from, to int) (v, t kernel.View) {
	v = r.vectors.RowRange(from, to).ColRange(from+r.offset, r.vectors.Cols)
	gram, t := newTable(v.Rows, v.Rows), newTable(v.Rows, v.Rows)
	kernel.Gemm(gram, v, v.T())
	for i, tau := range r.taus[from:to] {
		for k := range i {
			t.Row(k)[i] = -tau * kernel.Dot(t.Row(k)[k:i], gram.Row(i)[k:i])
		}
		t.Row(i)[i] = -tau
	}
	return v, t
}

// apply overwrites a table with Q times it, or with Qᵀ times it.
func (r reflectors) apply(ctx context.Context, team *parallel.Team, table kernel.View, transposed bool) error {
	size := 32
	if table.Rows >= largeSide {
		size = 128
	}
	var starts []int
	for from := 0; from < len(r.taus); from += size {
		starts = append(starts, from)
	}
	if !transposed {
		slices.Reverse(starts)
	}
	weighted, products := newTable(table.Rows, size), newTable(size, table.Cols)
	for _, from := range starts {
		v, t := r.block(from, min(from+size, len(r.taus)))
		if transposed {
			t = t.T()
		}
		u := weighted.RowRange(0, v.Cols).ColRange(0, v.Rows)
		kernel.Gemm(u, v.T(), t)
		changed := table.RowRange(table.Rows-v.Cols, table.Rows)
		err := team.Chunks(ctx, table.Cols, productChunk(team, table.Cols), func(_, left, right int) {
			part, product := changed.ColRange(left, right), products.RowRange(0, v.Rows).ColRange(left, right)
			kernel.Gemm(product, v, part)
			kernel.GemmAdd(part, u, product)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
