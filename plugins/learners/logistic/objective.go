package logistic

import (
	"context"
	"math"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	// Rows are summed in segments, and the segments in order, so threads leave no trace.
	minSegment  = 2048
	maxSegments = 64
	columnChunk = 2048
	// denseSpeedup is how much cheaper a dense cell is than a sparse one.
	denseSpeedup = 8
)

// objective is the loss C·Σ ln(1 + exp(−y·w·x)), without the penalty. It computes in double
// precision, which badly scaled columns need.
type objective struct {
	team     *parallel.Team
	features sdk.Features
	parts    []part
	byColumn []*sdk.CSR // for each part, its transpose if it is sparse
	labels   []uint8
	c        float64
	width    int // with the bias

	// What evaluate leaves: the loss's derivatives by each weight, and by each row's logit.
	gradient, diagonal []float64
	slope, curvature   []float64

	segmentRows int
	segments    []segment
	readers     [][]input.Reader // for each worker and part
}

// segment holds the sums over some rows; those of the columns only for dense parts.
type segment struct {
	loss               float64
	gradient, diagonal [][]float64
}

func newObjective(team *parallel.Team, features sdk.Features, labels []uint8, c float64) *objective {
	rows, width := len(labels), features.Width()+1
	o := &objective{
		team: team, features: features, parts: partsOf(features), labels: labels, c: c, width: width,
		gradient: make([]float64, width), diagonal: make([]float64, width),
		slope: make([]float64, rows), curvature: make([]float64, rows),
		segmentRows: max(minSegment, parallel.Count(rows, maxSegments)),
	}
	o.segments = make([]segment, parallel.Count(rows, o.segmentRows))
	o.byColumn = make([]*sdk.CSR, len(o.parts))
	for k := range o.parts {
		p := &o.parts[k]
		p.Block = input.Densify(p.Block, denseSpeedup)
		denseWidth := p.Width()
		if p.Sparse != nil {
			o.byColumn[k], denseWidth = p.Sparse.Transpose(), 0
		}
		for i := range o.segments {
			s := &o.segments[i]
			s.gradient, s.diagonal = append(s.gradient, make([]float64, denseWidth)), append(s.diagonal, make([]float64, denseWidth))
		}
	}
	for range team.Size() {
		o.readers = append(o.readers, make([]input.Reader, len(o.parts)))
	}
	return o
}

// passCost is the time of evaluate, in units of a dense cell.
func (o *objective) passCost() float64 {
	const perRow = 100 // an exponential and a division
	cost := perRow * len(o.labels)
	for _, p := range o.parts {
		if p.Sparse != nil {
			cost += denseSpeedup * input.Stored(p.Block)
		} else {
			cost += input.Stored(p.Block)
		}
	}
	return float64(cost)
}

// evaluate gives the loss at some weights, and leaves its derivatives in o.
func (o *objective) evaluate(ctx context.Context, weights Model) (float64, error) {
	err := o.team.Chunks(ctx, len(o.labels), o.segmentRows, func(worker, from, to int) {
		o.sumSegment(&o.segments[from/o.segmentRows], from, to, weights, o.readers[worker])
	})
	for k, p := range o.parts {
		if p.Sparse == nil {
			o.reduceDense(k)
		} else if err == nil {
			err = o.sumSparse(ctx, k)
		}
	}
	o.gradient[o.width-1], o.diagonal[o.width-1] = f64.Sum(o.slope), f64.Sum(o.curvature)
	loss := 0.0
	for _, s := range o.segments {
		loss += s.loss
	}
	return o.c * loss, err
}

// sumSegment reads each dense row once, for both its logit and its share of the derivatives.
func (o *objective) sumSegment(s *segment, from, to int, weights Model, readers []input.Reader) {
	s.loss = 0
	for k := range o.parts {
		clear(s.gradient[k])
		clear(s.diagonal[k])
	}
	var tile [tileRows]float64
	rows := make([][]float32, len(o.parts))
	for ; from < to; from += tileRows {
		logits := tile[:min(tileRows, to-from)]
		fill(logits, weights.Bias())
		for k, p := range o.parts {
			rows[k] = p.addLogits(logits, from, p.of(weights), &readers[k])
		}
		s.loss += o.differentiate(logits, from)
		for k, p := range o.parts {
			if p.Sparse == nil {
				kernel.ColumnMoments(s.gradient[k], s.diagonal[k], rows[k], o.slope[from:][:len(logits)], o.curvature[from:][:len(logits)])
			}
		}
	}
}

// differentiate sets the slope and the curvature of a tile's rows, and returns their loss.
func (o *objective) differentiate(logits []float64, from int) float64 {
	labels, slope, curvature := o.labels[from:][:len(logits)], o.slope[from:][:len(logits)], o.curvature[from:][:len(logits)]
	var odds [tileRows]float64
	for i, logit := range logits {
		odds[i] = -math.Abs(logit)
	}
	kernel.ExpNegative(odds[:len(logits)])
	// The excess of Π(1 + e) over 1 needs one logarithm for all rows, and keeps tiny losses exact.
	var linear, excess float64
	for i, logit := range logits {
		sign := 1 - 2*float64(labels[i])
		wrong, e := sign*logit, odds[i]
		likelier := 1 / (1 + e)
		mistake := [2]float64{likelier, e * likelier}[math.Float64bits(wrong)>>63]
		slope[i], curvature[i] = o.c*sign*mistake, o.c*e*likelier*likelier
		linear += wrong + math.Abs(wrong)
		excess = excess*(1+e) + e
	}
	return linear/2 + math.Log1p(excess)
}

func (o *objective) reduceDense(k int) {
	gradient, diagonal := o.parts[k].of(o.gradient), o.parts[k].of(o.diagonal)
	clear(gradient)
	clear(diagonal)
	for _, s := range o.segments {
		f64.Add(gradient, gradient, s.gradient[k])
		f64.Add(diagonal, diagonal, s.diagonal[k])
	}
}

func (o *objective) sumSparse(ctx context.Context, k int) error {
	gradient, diagonal := o.parts[k].of(o.gradient), o.parts[k].of(o.diagonal)
	return o.team.Chunks(ctx, len(gradient), columnChunk, func(_, from, to int) {
		slope := o.slope
		curvature := o.curvature[:len(slope)]
		for j := from; j < to; j++ {
			rows, values := o.byColumn[k].Row(j)
			var first, second float64
			for e, row := range rows {
				x := float64(values[e])
				first += slope[row] * x
				second += curvature[row] * x * x
			}
			gradient[j], diagonal[j] = first, second
		}
	})
}
