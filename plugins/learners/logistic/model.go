package logistic

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	tileRows       = 64   // dense rows that stay in cache from one kernel to the next
	scoreRows      = 4096 // rows of a list that a worker takes at a time
	gridCandidates = 256  // candidates of a grid that a worker takes at a time
)

// Model is a weight for each column, and then the bias.
type Model []float64

// Columns is a copy of the weights without the bias.
func (m Model) Columns() []float64 { return slices.Clone(m[:len(m)-1]) }

// Bias is the logit of a row of zeros.
func (m Model) Bias() float64 { return m[len(m)-1] }

// Terms multiplies each weight by its value in the first row, so that all add up to that row's logit.
func (m Model) Terms(features sdk.Features) Model {
	row := make([]float32, features.Width())
	features.Row(0, row)
	terms := slices.Clone(m)
	for j, x := range row {
		terms[j] *= float64(x)
	}
	return terms
}

// Score gives the logits of the rows.
func (m Model) Score(ctx context.Context, threads int, features sdk.Features, rows int) ([]float32, error) {
	scores := make([]float32, rows)
	var listed, grids []part
	for _, p := range partsOf(features) {
		if p.Factored != nil && p.Factored.Grid {
			grids = append(grids, p)
		} else {
			listed = append(listed, p)
		}
	}
	readers := make([]input.Reader, max(threads, 1))
	err := parallel.Chunks(ctx, threads, rows, scoreRows, func(worker, from, to int) {
		m.scoreList(scores[from:to], from, listed, &readers[worker])
	})
	for _, p := range grids {
		if err == nil {
			err = addGrid(ctx, threads, scores, p.Factored, p.of(m))
		}
	}
	if err == nil && !input.AllFinite(scores) {
		err = notFinite(features)
	}
	return scores, err
}

// notFinite explains a result that is infinite or NaN.
func notFinite(features sdk.Features) error {
	return cmp.Or(input.CheckFinite(features),
		errors.New("the features are too large to compute with; scale them down"))
}

func (m Model) scoreList(scores []float32, first int, parts []part, reader *input.Reader) {
	if len(parts) == 0 {
		fill(scores, float32(m.Bias()))
		return
	}
	var tile [tileRows]float64
	for from := 0; from < len(scores); from += tileRows {
		logits := tile[:min(tileRows, len(scores)-from)]
		fill(logits, m.Bias())
		for _, p := range parts {
			p.addLogits(logits, first+from, p.of(m), reader)
		}
		for i, logit := range logits {
			scores[from+i] = float32(logit)
		}
	}
}

// part is a block and its place among the columns.
type part struct {
	sdk.Block
	offset int
}

func partsOf(features sdk.Features) []part {
	var parts []part
	offset := 0
	for _, block := range features {
		if block.Width() > 0 {
			parts = append(parts, part{block, offset})
		}
		offset += block.Width()
	}
	return parts
}

// of is the part's share of a vector that has an element for each column.
func (p part) of(vector []float64) []float64 { return vector[p.offset:][:p.Width()] }

// addLogits adds the part's terms to the logits of the rows that start at from.
// It returns these rows, unless they are sparse.
func (p part) addLogits(logits []float64, from int, weights []float64, reader *input.Reader) []float32 {
	if p.Sparse == nil {
		rows := reader.Rows(p.Block, from, from+len(logits))
		kernel.RowDots(logits, rows, weights)
		return rows
	}
	for i := range logits {
		columns, values := p.Sparse.Row(from + i)
		logits[i] += sparseDot(columns, values, weights)
	}
	return nil
}

func sparseDot[T float32 | float64](index []int32, values []float32, vector []T) T {
	values = values[:len(index)]
	var even, odd T
	k := 0
	for ; k+1 < len(index); k += 2 {
		even += T(values[k]) * vector[index[k]]
		odd += T(values[k+1]) * vector[index[k+1]]
	}
	if k < len(index) {
		even += T(values[k]) * vector[index[k]]
	}
	return even + odd
}

func fill[T any](dst []T, value T) {
	for i := range dst {
		dst[i] = value
	}
}
