package kronrls

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

const widestBand = 32

// band is a symmetric matrix that is zero further than width from its diagonal.
type band struct {
	width int
	// Row i has the columns from i − width to i.
	rows kernel.View
	// shift, added to the diagonal, makes the matrix positive definite.
	shift float32
}

// toBand finds B and Q with A = Q·B·Qᵀ, and overwrites A. Unlike the way to a tridiagonal matrix, nearly all of
// this one is products of matrices.
func toBand(ctx context.Context, team *parallel.Team, a kernel.View) (band, orthogonal, error) {
	n, width := a.Rows, 8
	if n >= largeSide {
		width = widestBand
	}
	b := band{width: width, rows: newTable(n, width+1)}
	q := reflectors{a, make([]float32, max(n-width, 0)), width}
	scratch := newTable(n, 4*width)
	for from := 0; from < n; from += width {
		to := min(from+width, n)
		for i := from; i < to; i++ {
			b.takeRow(q, i, to)
		}
		if to < n {
			if err := q.block(from, min(to, len(q.taus))).reflectBothSides(ctx, team, a, scratch); err != nil {
				return b, nil, err
			}
		}
	}
	b.shift = newShifted(b).leastShift()
	blocks, err := q.inBlocks(ctx, team)
	return b, blocks, err
}

// takeRow moves row i into the band, leaves its reflection's vector in its place, and reflects the rows up to end.
func (b band) takeRow(q reflectors, i, end int) {
	row, lead := q.vectors.Row(i), i+b.width
	for j := i; j < min(lead, len(row)); j++ {
		b.rows.Row(j)[lead-j] = row[j]
	}
	if lead >= len(row) {
		return
	}
	clear(row[:lead])
	v := row[lead:]
	b.rows.Row(lead)[0], q.taus[i] = householder(v)
	for k := i + 1; k < end; k++ {
		other := q.vectors.Row(k)[lead:]
		kernel.Axpy(other, -q.taus[i]*kernel.Dot(other, v), v)
	}
}

// reflectBothSides replaces the last rows and columns of A by Qᵀ·A·Q, where Q = I + Vᵀ·T·V. That is
// A + W·V + Vᵀ·Wᵀ, where U = Vᵀ·T and W = A·U + Vᵀ·Uᵀ·A·U/2. A is kept in the tiles on and above its diagonal.
func (q block) reflectBothSides(ctx context.Context, team *parallel.Team, a, scratch kernel.View) error {
	const tile = 256
	n, start, k := a.Rows, a.Rows-q.v.Cols, q.v.Rows
	eachTileRow := func(work func(from, to int)) error {
		skipped := start / tile
		return team.For(ctx, parallel.Count(n, tile)-skipped, func(_, i int) {
			work(max((skipped+i)*tile, start), min((skipped+i+1)*tile, n))
		})
	}
	// With Vᵀ on both sides of W, one product adds both terms.
	left, right := scratch.ColRange(0, 2*k), scratch.ColRange(k, 3*k)
	vt, w, u := scratch.ColRange(0, k), scratch.ColRange(k, 2*k), scratch.ColRange(3*k, 4*k)
	err := eachTileRow(func(from, to int) {
		kernel.Copy(vt.RowRange(from, to), q.v.ColRange(from-start, to-start).T())
		kernel.Copy(right.RowRange(from, to).ColRange(k, 2*k), vt.RowRange(from, to))
		kernel.Gemm(u.RowRange(from, to), vt.RowRange(from, to), q.t)
	})
	if err != nil {
		return err
	}
	err = eachTileRow(func(from, to int) {
		kernel.Gemm(w.RowRange(from, to), a.RowRange(from, to).ColRange(from, n), u.RowRange(from, n))
		kernel.GemmAdd(w.RowRange(from, to), a.RowRange(start, from).ColRange(from, to).T(), u.RowRange(start, from))
	})
	if err != nil {
		return err
	}
	half := newTable(k, k)
	kernel.Gemm(half, u.RowRange(start, n).T(), w.RowRange(start, n))
	kernel.Scale(half.Data, 0.5, half.Data)
	kernel.GemmAdd(w.RowRange(start, n), vt.RowRange(start, n), half)
	return eachTileRow(func(from, to int) {
		kernel.GemmAdd(a.RowRange(from, to).ColRange(from, n), left.RowRange(from, to), right.RowRange(from, n).T())
	})
}
