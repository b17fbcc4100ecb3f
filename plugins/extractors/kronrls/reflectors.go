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

// block is the product of some reflections that follow each other, as I + Vᵀ·T·V. V leaves out the leading columns
// that are zero.
type block struct{ v, t kernel.View }

func (r reflectors) block(from, to int) block {
	v := r.vectors.RowRange(from, to).ColRange(from+r.offset, r.vectors.Cols)
	gram, t := newTable(v.Rows, v.Rows), newTable(v.Rows, v.Rows)
	kernel.Gemm(gram, v, v.T())
	for i, tau := range r.taus[from:to] {
		for k := range i {
			t.Row(k)[i] = -tau * kernel.Dot(t.Row(k)[k:i], gram.Row(i)[k:i])
		}
		t.Row(i)[i] = -tau
	}
	return block{v, t}
}

// orthogonal is the product of its blocks.
type orthogonal []block

// inBlocks gives Q in the form that is quick to multiply by.
func (r reflectors) inBlocks(ctx context.Context, team *parallel.Team) (orthogonal, error) {
	size := 32
	if len(r.taus) >= largeSide {
		size = 128
	}
	q := make(orthogonal, parallel.Count(len(r.taus), size))
	return q, team.Chunks(ctx, len(r.taus), size, func(_, from, to int) { q[from/size] = r.block(from, to) })
}

func (q orthogonal) transposed() (turned orthogonal) {
	for _, b := range slices.Backward(q) {
		turned = append(turned, block{b.v, b.t.T()})
	}
	return turned
}

// apply overwrites a table with Q times it.
func (q orthogonal) apply(ctx context.Context, team *parallel.Team, table kernel.View) error {
	size := 0
	for _, b := range q {
		size = max(size, b.v.Rows)
	}
	first, second := newTable(size, table.Cols), newTable(size, table.Cols)
	for _, b := range slices.Backward(q) {
		changed := table.RowRange(table.Rows-b.v.Cols, table.Rows)
		err := team.Chunks(ctx, table.Cols, productChunk(team, table.Cols), func(_, left, right int) {
			part := changed.ColRange(left, right)
			x, y := first.RowRange(0, b.v.Rows).ColRange(left, right), second.RowRange(0, b.v.Rows).ColRange(left, right)
			kernel.Gemm(x, b.v, part)
			kernel.Gemm(y, b.t, x)
			kernel.GemmAdd(part, b.v.T(), y)
		})
		if err != nil {
			return err
		}
	}
	return nil
}
