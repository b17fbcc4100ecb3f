package logistic

import (
	"context"
	"math"
	"slices"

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
	// denseSpeedup is how much cheaper a dense value is than a sparse one.
	denseSpeedup = 8
)

// objective is the loss C·Σ ln(1 + exp(−y·w·x)), without the penalty. It computes in double precision, which badly
// scaled columns need.
//
// Its derivatives are always those at the weights of the latest evaluate. The solvers read them and never write
// them.
type objective struct {
	team     *parallel.Team
	features sdk.Features
	parts    []part
	byColumn []*sdk.CSR // for each part, its transpose if it is sparse
	labels   []uint8
	c        float64
	width    int // with the bias

	// What evaluate leaves: the loss's derivatives by each weight, and by each row's logit.
	derivatives
	slope, curvature []float64

	// logits is nil unless they are summed column by column.
	logits []float64

	segmentRows int
	segments    []segment
	readers     [][]input.Reader // for each worker and part
}

// derivatives are those of the loss by some weights.
type derivatives struct {
	gradient []float64
	// coupling is the Hessian's row of the bias, and diagonal its diagonal.
	coupling, diagonal []float64
}

func newDerivatives(width int) derivatives {
	all := kernel.AllocOf[float64](3 * width)
	return derivatives{all[:width], all[width : 2*width], all[2*width:]}
}

func (d derivatives) of(p part) derivatives {
	return derivatives{p.of(d.gradient), p.of(d.coupling), p.of(d.diagonal)}
}

func (d derivatives) clear() {
	clear(d.gradient)
	clear(d.coupling)
	clear(d.diagonal)
}

func (d derivatives) add(other derivatives) {
	f64.Add(d.gradient, d.gradient, other.gradient)
	f64.Add(d.coupling, d.coupling, other.coupling)
	f64.Add(d.diagonal, d.diagonal, other.diagonal)
}

// segment holds the sums over some rows.
type segment struct {
	loss  float64
	parts []derivatives // empty for sparse parts
	// tile and odds are scratch space, which the kernels would move from the stack to the heap.
	tile, odds [tileRows]float64
}

func newObjective(team *parallel.Team, features sdk.Features, labels []uint8, c float64) *objective {
	rows, width := len(labels), features.Width()+1
	o := &objective{
		team: team, features: features, parts: partsOf(features), labels: labels, c: c, width: width,
		derivatives: newDerivatives(width), slope: make([]float64, rows), curvature: make([]float64, rows),
		segmentRows: max(minSegment, parallel.Count(rows, maxSegments)),
	}
	o.segments = make([]segment, parallel.Count(rows, o.segmentRows))
	o.byColumn = make([]*sdk.CSR, len(o.parts))
	for k := range o.parts {
		p := &o.parts[k]
		p.Block = input.Densify(p.Block, denseSpeedup)
		denseWidth := p.Width()
		if p.Sparse != nil {
			o.byColumn[k] = input.Transpose(p.Sparse, team.Size())
			denseWidth = 0
		}
		for i := range o.segments {
			o.segments[i].parts = append(o.segments[i].parts, newDerivatives(denseWidth))
		}
	}
	if o.hasFewShortRows() {
		o.logits = make([]float64, rows)
	}
	for range team.Size() {
		o.readers = append(o.readers, make([]input.Reader, max(len(o.parts), 1)))
	}
	return o
}

func (o *objective) isDense() bool {
	return !slices.ContainsFunc(o.parts, func(p part) bool { return p.Sparse != nil })
}

func (o *objective) isSparse() bool {
	return !slices.ContainsFunc(o.parts, func(p part) bool { return p.Sparse == nil })
}

// hasFewShortRows reports whether the logits are quicker to sum by column: a loop over a short row costs more to leave
// than to run, and all logits must fit a core's cache.
func (o *objective) hasFewShortRows() bool {
	const mostRows, longestMean = 1 << 14, 32
	rows, stored := len(o.labels), 0
	for _, p := range o.parts {
		stored += input.Stored(p.Block)
	}
	return o.isSparse() && o.width < rows && rows <= mostRows && stored <= longestMean*rows
}

// passCost is the time of evaluate, in units of a dense value.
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
	if o.logits != nil {
		o.sumByColumn(weights)
	}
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

// sumByColumn fills the logits.
func (o *objective) sumByColumn(weights Model) {
	fill(o.logits, weights.Bias())
	for k, p := range o.parts {
		for j, w := range p.of(weights) {
			if w != 0 {
				rows, values := o.byColumn[k].Row(j)
				addSparse(o.logits, w, rows, values)
			}
		}
	}
}

// sumSegment reads each dense row once, for both its logit and its share of the derivatives.
func (o *objective) sumSegment(s *segment, from, to int, weights Model, readers []input.Reader) {
	s.loss = 0
	for _, d := range s.parts {
		d.clear()
	}
	rows := make([][]float32, len(o.parts))
	for ; from < to; from += tileRows {
		logits := s.tile[:min(tileRows, to-from)]
		if o.logits != nil {
			copy(logits, o.logits[from:])
		} else {
			fill(logits, weights.Bias())
			for k, p := range o.parts {
				rows[k] = p.addLogits(logits, from, p.of(weights), &readers[k])
			}
		}
		s.loss += o.differentiate(logits, s.odds[:len(logits)], from)
		for k, p := range o.parts {
			if p.Sparse == nil {
				d := s.parts[k]
				kernel.ColumnMoments(d.gradient, d.coupling, d.diagonal, rows[k], o.slope[from:][:len(logits)],
					o.curvature[from:][:len(logits)])
			}
		}
	}
}

// differentiate sets the slope and the curvature of a tile's rows, and returns their loss.
func (o *objective) differentiate(logits, odds []float64, from int) float64 {
	labels := o.labels[from:][:len(logits)]
	slope := o.slope[from:][:len(logits)]
	curvature := o.curvature[from:][:len(logits)]
	for i, logit := range logits {
		odds[i] = -math.Abs(logit)
	}
	kernel.ExpNegative(odds)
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
	d := o.of(o.parts[k])
	d.clear()
	for _, s := range o.segments {
		d.add(s.parts[k])
	}
}

func (o *objective) sumSparse(ctx context.Context, k int) error {
	d := o.of(o.parts[k])
	return o.team.Chunks(ctx, len(d.gradient), columnChunk, func(_, from, to int) {
		for j := from; j < to; j++ {
			rows, values := o.byColumn[k].Row(j)
			d.gradient[j], d.coupling[j], d.diagonal[j] = sparseMoments(rows, values, o.slope, o.curvature)
		}
	})
}

// sparseMoments is [kernel.ColumnMoments] for one sparse column.
func sparseMoments(rows []int32, values []float32, a, b []float64) (plain, first, second float64) {
	values, b = values[:len(rows)], b[:len(a)]
	e := 0
	for ; e+1 < len(rows); e += 2 { // two at a time, as each sum must wait for the one before
		i, k, x, y := rows[e], rows[e+1], float64(values[e]), float64(values[e+1])
		bx, by := b[i]*x, b[k]*y
		plain, first, second = plain+(a[i]*x+a[k]*y), first+(bx+by), second+(bx*x+by*y)
	}
	if e < len(rows) {
		i, x := rows[e], float64(values[e])
		plain, first, second = plain+a[i]*x, first+b[i]*x, second+b[i]*x*x
	}
	return plain, first, second
}
