package logistic

import (
	"math"

	"github.com/tphakala/simd/f64"
)

// cholesky is an upper triangle U, where Uᵀ·U is a symmetric matrix.
type cholesky struct {
	upper []float64
	width int
}

// factorize overwrites a positive semidefinite matrix. Unlike LAPACK's routine it goes on where
// columns are collinear, with a pivot at the level of rounding.
func factorize(matrix []float64, width int) *cholesky {
	column, above := make([]float64, width), make([]float64, width)
	for i := range width {
		for k := range i {
			column[k] = matrix[k*width+i]
		}
		// The library is quickest on whole vectors, so the range may start before the diagonal.
		start := max(0, width-(width-i+15)/16*16)
		f64.VecMat(above[start:], column[:i], matrix[start:], width)
		row := matrix[i*width:][i:width]
		pivot := math.Sqrt(max(row[0]-above[i], 1e-13*row[0]))
		f64.Sub(row, row, above[i:])
		f64.Scale(row, row, 1/pivot)
		row[0] = pivot
	}
	return &cholesky{matrix, width}
}

// solve overwrites x with (Uᵀ·U)⁻¹·x.
func (c *cholesky) solve(x []float64) {
	for i := range x {
		row := c.upper[i*c.width:][i:c.width]
		x[i] /= row[0]
		f64.AddScaled(x[i+1:], -x[i], row[1:])
	}
	for i := len(x) - 1; i >= 0; i-- {
		row := c.upper[i*c.width:][i:c.width]
		x[i] = (x[i] - f64.DotProduct(row[1:], x[i+1:])) / row[0]
	}
}
