package logistic

import (
	"context"
	"iter"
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

// hessian estimates the loss's second derivatives from a sample of the rows. The sample grows
// each time, so a problem that stays hard ends with the exact matrix.
type hessian struct {
	data   *objective
	sample int
	padded int // the width of batch and lower
	// rowCost is the mean time that a row takes, in the units of passCost.
	rowCost float64

	batch, lower, matrix []float64
	entries              []entry
}

type entry struct {
	column int
	value  float64
}

func newHessian(data *objective) *hessian {
	rows := len(data.labels)
	h := &hessian{
		data: data, padded: parallel.Count(data.width, kernel.GramStep) * kernel.GramStep, rowCost: math.Inf(1),
	}
	if data.width > maxHessianWidth {
		return h
	}
	step, sum := parallel.Count(rows, 256), 0.0
	for row := 0; row < rows; row += step {
		sum += min(h.sparseCost(row), h.denseCost())
	}
	h.rowCost = sum / float64(parallel.Count(rows, step))
	h.sample = max(rowsPerColumn*data.width, int(data.passCost()/2/h.rowCost))
	return h
}

// denseCost and sparseCost are the times that the two ways to add a row take.
func (h *hessian) denseCost() float64 { return float64(h.padded * (h.padded + 60) / 12) }

func (h *hessian) sparseCost(row int) float64 {
	values := 1
	for _, p := range h.data.parts {
		if p.Sparse != nil {
			values += int(p.Sparse.Start[row+1] - p.Sparse.Start[row])
		} else {
			values += p.Width()
		}
	}
	return float64(values*(values+20)) * 0.7
}

// cost is the time to build and factorize the matrix, in the units of passCost.
func (h *hessian) cost() float64 {
	width := float64(h.data.width)
	return h.rowCost*float64(min(h.sample+1, len(h.data.labels))) + width*width*(width/8+10)
}

// build gives the symmetric matrix at the weights that were evaluated last. It is valid until the next call.
func (h *hessian) build(ctx context.Context) ([]float64, error) {
	if h.lower == nil {
		h.lower, h.matrix = make([]float64, h.padded*h.padded), make([]float64, h.data.width*h.data.width)
	}
	clear(h.lower)
	var long []weightedRow
	for r := range h.draw() {
		if h.sparseCost(r.row) < h.denseCost() {
			h.addSparse(r)
		} else {
			long = append(long, r)
		}
	}
	for rows := range slices.Chunk(long, hessianBatch) {
		if err := h.addDense(ctx, rows); err != nil {
			return nil, err
		}
	}
	h.sample = min(h.sample+h.sample/2, len(h.data.labels))
	h.complete()
	return h.matrix, nil
}

func (h *hessian) addSparse(r weightedRow) {
	entries := h.entries[:0]
	for _, p := range h.data.parts {
		if p.Sparse == nil {
			for j, x := range h.data.readers[0][0].Rows(p.Block, r.row, r.row+1) {
				entries = append(entries, entry{p.offset + j, float64(x)})
			}
			continue
		}
		columns, values := p.Sparse.Row(r.row)
		for k, j := range columns {
			entries = append(entries, entry{p.offset + int(j), float64(values[k])})
		}
	}
	h.entries = append(entries, entry{h.data.width - 1, 1})
	// Short loops cost more to leave than to run, so each serves four rows. It may write above the diagonal.
	for entries = h.entries; len(entries) >= 4; entries = entries[:len(entries)-4] {
		last := entries[len(entries)-4:]
		r0, r1, r2, r3 := h.row(last[0]), h.row(last[1]), h.row(last[2]), h.row(last[3])
		f0, f1 := r.weight*last[0].value, r.weight*last[1].value
		f2, f3 := r.weight*last[2].value, r.weight*last[3].value
		for _, b := range entries {
			r0[b.column] += f0 * b.value
			r1[b.column] += f1 * b.value
			r2[b.column] += f2 * b.value
			r3[b.column] += f3 * b.value
		}
	}
	for _, a := range entries {
		row, factor := h.row(a), r.weight*a.value
		for _, b := range entries {
			row[b.column] += factor * b.value
		}
	}
}

func (h *hessian) row(e entry) []float64 { return h.lower[e.column*h.padded:][:h.padded] }

func (h *hessian) addDense(ctx context.Context, rows []weightedRow) error {
	padded := h.padded
	h.batch = slices.Grow(h.batch[:0], len(rows)*padded)[:len(rows)*padded]
	_ = h.data.team.Chunks(ctx, len(rows), tileRows, func(worker, from, to int) {
		for i := from; i < to; i++ {
			h.readRow(h.batch[i*padded:][:h.data.width], rows[i].row, math.Sqrt(rows[i].weight),
				&h.data.readers[worker][0])
		}
	})
	return h.data.team.Chunks(ctx, padded, kernel.GramStep, func(_, from, to int) {
		for tile := range slices.Chunk(h.batch, tileRows/2*padded) {
			kernel.AddGram(h.lower, tile, padded, padded-to, padded-from) // the longest rows first
		}
	})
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

type weightedRow struct {
	row    int
	weight float64
}

// draw picks rows at even steps of their summed curvature, each weighted to stand for those left out.
func (h *hessian) draw() iter.Seq[weightedRow] {
	curvature := h.data.curvature
	stride := f64.Sum(curvature) / float64(h.sample)
	if h.sample >= len(curvature) {
		stride = 0
	}
	return func(yield func(weightedRow) bool) {
		pending := stride / 2
		for row, c := range curvature {
			if c < stride {
				pending += c
				if pending < stride {
					continue
				}
				pending, c = pending-stride, stride
			}
			if !yield(weightedRow{row, c}) {
				return
			}
		}
	}
}

// complete mirrors the lower triangle, and restores the curvature of columns that the sample missed.
func (h *hessian) complete() {
	width, padded := h.data.width, h.padded
	for j, exact := range h.data.diagonal {
		for k, x := range h.lower[j*padded:][:j+1] {
			h.matrix[j*width+k], h.matrix[k*width+j] = x, x
		}
		if h.matrix[j*width+j] < exact/2 {
			h.matrix[j*width+j] = exact
		}
	}
}
