package logistic

import (
	"context"
	"math"

	"github.com/tphakala/simd/f64"
)

const (
	maxHessianWidth = 2048
	rowsPerColumn   = 4  // in the first sample
	hessianBatch    = 32 // sampled rows that are multiplied at a time
)

// hessian estimates the loss's second derivatives from a sample of the rows. The sample doubles
// each time, so a problem that stays hard ends with the exact matrix.
type hessian struct {
	data   *objective
	sample int
}

func newHessian(data *objective) *hessian {
	return &hessian{data, max(rowsPerColumn*data.width, len(data.labels)/32)}
}

// cost is the time to build and factorize the matrix, in the units of passCost.
func (h *hessian) cost() float64 {
	if h.data.width > maxHessianWidth {
		return math.Inf(1)
	}
	width, rows := float64(h.data.width), float64(min(h.sample, len(h.data.labels)))
	return width * width * (rows + width/3) / 8
}

// build gives the symmetric matrix at the weights that were evaluated last.
func (h *hessian) build(ctx context.Context) ([]float64, error) {
	width := h.data.width
	rows, scales := h.draw()
	h.sample = min(2*h.sample, math.MaxInt32)
	matrix, batch, row := make([]float64, width*width), make([]float64, hessianBatch*width), make([]float32, width)
	row[width-1] = 1
	products := make([]float64, h.data.team.Size()*width)
	for from := 0; from < len(rows); from += hessianBatch {
		count := min(hessianBatch, len(rows)-from)
		for i := range count {
			for _, p := range h.data.parts {
				p.Row(rows[from+i], row[p.offset:][:p.Width()])
			}
			for j, x := range row {
				batch[i*width+j] = float64(x) * scales[from+i]
			}
		}
		err := h.data.team.Chunks(ctx, width, 16, func(worker, first, end int) {
			for j := first; j < end; j++ {
				addColumnProducts(matrix[j*width:][:j+1], products[worker*width:][:j+1], batch[:count*width], width)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	h.complete(matrix)
	return matrix, nil
}

// addColumnProducts adds to dst the products of the batch's column len(dst)−1 with those up to it.
func addColumnProducts(dst, scratch, batch []float64, width int) {
	var buffer [hessianBatch]float64
	column := buffer[:len(batch)/width]
	for i := range column {
		column[i] = batch[i*width+len(dst)-1]
	}
	f64.VecMat(scratch, column, batch, width)
	f64.Add(dst, dst, scratch)
}

// draw picks rows at even steps of their summed curvature, and gives the factor of each.
func (h *hessian) draw() (rows []int, scales []float64) {
	curvature := h.data.curvature
	stride := f64.Sum(curvature) / float64(h.sample)
	if h.sample >= len(curvature) {
		stride = 0
	}
	pending := stride / 2
	for i, c := range curvature {
		if c < stride {
			if pending += c; pending < stride {
				continue
			}
			pending, c = pending-stride, stride
		}
		rows, scales = append(rows, i), append(scales, math.Sqrt(c))
	}
	return rows, scales
}

// complete mirrors the lower triangle, and restores the curvature of columns that the sample missed.
func (h *hessian) complete(matrix []float64) {
	width := h.data.width
	for j, exact := range h.data.diagonal {
		if matrix[j*width+j] < exact/2 {
			matrix[j*width+j] = exact
		}
		for k := range j {
			matrix[k*width+j] = matrix[j*width+k]
		}
	}
}

// cholesky is a lower triangle L, where L·Lᵀ is a symmetric matrix.
type cholesky struct {
	lower []float64
	width int
}

// factorize overwrites a positive semidefinite matrix. Unlike LAPACK's routine it goes on where
// columns are collinear, with a pivot at the level of rounding.
func factorize(matrix []float64, width int) *cholesky {
	for i := range width {
		row := matrix[i*width:][:i+1]
		for j := range i {
			above := matrix[j*width:][:j+1]
			row[j] = (row[j] - f64.DotProduct(row[:j], above[:j])) / above[j]
		}
		row[i] = math.Sqrt(max(row[i]-f64.SumOfSquares(row[:i]), 1e-13*row[i]))
	}
	return &cholesky{matrix, width}
}

// solve overwrites x with (L·Lᵀ)⁻¹·x.
func (c *cholesky) solve(x []float64) {
	for i := range x {
		row := c.lower[i*c.width:]
		x[i] = (x[i] - f64.DotProduct(row[:i], x[:i])) / row[i]
	}
	for i := len(x) - 1; i >= 0; i-- {
		row := c.lower[i*c.width:]
		x[i] /= row[i]
		f64.AddScaled(x[:i], -x[i], row[:i])
	}
}
