package logistic

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
)

const (
	maxHessianWidth = 2048
	rowsPerColumn   = 4   // in the first sample
	hessianBatch    = 256 // sampled rows that are multiplied at a time
)

// hessian estimates the loss's second derivatives from a sample of the rows. The sample doubles
// each time, so a problem that stays hard ends with the exact matrix.
type hessian struct {
	data   *objective
	sample int

	batch, lower, matrix []float64
}

func newHessian(data *objective) *hessian {
	return &hessian{data: data, sample: max(rowsPerColumn*data.width, len(data.labels)/32)}
}

// cost is the time to build and factorize the matrix, in the units of passCost.
func (h *hessian) cost() float64 {
	if h.data.width > maxHessianWidth {
		return math.Inf(1)
	}
	width, rows := float64(h.data.width), float64(min(h.sample, len(h.data.labels)))
	return width*width*(rows+width)/20 + 3*width*rows
}

// build gives the symmetric matrix at the weights that were evaluated last. It is valid until the next call.
func (h *hessian) build(ctx context.Context) ([]float64, error) {
	rows, scales := h.draw()
	h.sample = min(2*h.sample, math.MaxInt32)
	width := h.data.width
	padded := parallel.Count(width, kernel.GramStep) * kernel.GramStep
	if h.lower == nil {
		h.lower, h.matrix = make([]float64, padded*padded), make([]float64, width*width)
		h.batch = make([]float64, min(hessianBatch, len(h.data.labels))*padded)
	}
	clear(h.lower)
	for from := 0; from < len(rows) && ctx.Err() == nil; from += hessianBatch {
		batch := h.batch[:min(hessianBatch, len(rows)-from)*padded]
		_ = h.data.team.Chunks(ctx, len(batch)/padded, tileRows, func(worker, first, end int) {
			for i := first; i < end; i++ {
				h.readRow(batch[i*padded:][:width], rows[from+i], scales[from+i], &h.data.readers[worker][0])
			}
		})
		_ = h.data.team.Chunks(ctx, padded, kernel.GramStep, func(_, first, end int) {
			for tile := range slices.Chunk(batch, tileRows*padded) {
				kernel.AddGram(h.lower, tile, padded, padded-end, padded-first) // the longest rows first
			}
		})
	}
	h.complete(padded)
	return h.matrix, ctx.Err()
}

func (h *hessian) readRow(dst []float64, row int, scale float64, reader *input.Reader) {
	for _, p := range h.data.parts {
		values := reader.Rows(p.Block, row, row+1)
		dst := dst[p.offset:][:len(values)]
		for j, x := range values {
			dst[j] = float64(x) * scale
		}
	}
	dst[len(dst)-1] = scale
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
func (h *hessian) complete(padded int) {
	width := h.data.width
	for j, exact := range h.data.diagonal {
		for k, x := range h.lower[j*padded:][:j+1] {
			h.matrix[j*width+k], h.matrix[k*width+j] = x, x
		}
		if h.matrix[j*width+j] < exact/2 {
			h.matrix[j*width+j] = exact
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
