package logistic

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// mostDrift is the share by which the rows' curvatures may change before the Hessian is built again.
const mostDrift = 0.5

// matrixModel is the quadratic of a narrow problem. It holds the Hessian, so a move costs no pass
// over the rows. As that is costly to build, it is only corrected by each step for as long as that serves.
type matrixModel struct {
	hessian                *hessian
	matrix, slope, scratch []float64
	// builtAt has the rows' curvatures when the matrix was built.
	builtAt []float64
	// weights and gradient are those of the latest reset.
	weights, gradient []float64
}

func (m *matrixModel) reset(ctx context.Context, weights Model, slow bool) (err error) {
	data := m.hessian.data
	if m.matrix == nil || slow || floats.Distance(m.builtAt, data.curvature, 1) > mostDrift*f64.Sum(data.curvature) {
		m.matrix, err = m.hessian.build(ctx)
		m.builtAt = append(m.builtAt[:0], data.curvature...)
	} else {
		f64.Sub(m.weights, weights, m.weights)
		f64.Sub(m.gradient, data.gradient, m.gradient)
		m.correct(m.weights, m.gradient)
	}
	m.slope = append(m.slope[:0], data.gradient...)
	m.weights, m.gradient = append(m.weights[:0], weights...), append(m.gradient[:0], data.gradient...)
	return err
}

// correct is the BFGS update: the matrix then gives the change of the gradient that a step has made.
func (m *matrixModel) correct(step, change []float64) {
	expected := make([]float64, len(step))
	for j := range expected {
		expected[j] = f64.DotProduct(m.row(j), step)
	}
	assumed, found := f64.DotProduct(step, expected), f64.DotProduct(step, change)
	if !(assumed > 0 && found > 0) {
		return
	}
	for j := range expected {
		f64.AddScaled(m.row(j), change[j]/found, change)
		f64.AddScaled(m.row(j), -expected[j]/assumed, expected)
	}
}

func (m *matrixModel) row(j int) []float64 { return m.matrix[j*len(m.slope):][:len(m.slope)] }

func (m *matrixModel) derivatives(j int) (slope, curvature float64) { return m.slope[j], m.row(j)[j] }

func (m *matrixModel) move(j int, by float64) { f64.AddScaled(m.slope, by, m.row(j)) }

func (m *matrixModel) solveActiveSet(point []float64) {
	const attempts = 4
	for range attempts {
		if blocked := m.solve(point); !blocked {
			return
		}
	}
}

// solve moves the weights that are not zero towards their minimum, until one of them is.
func (m *matrixModel) solve(point []float64) (blocked bool) {
	var support []int
	var step []float64
	for j, w := range point {
		if w != 0 {
			support, step = append(support, j), append(step, -m.slope[j]-math.Copysign(1, w))
		}
	}
	m.scratch = slices.Grow(m.scratch[:0], len(m.matrix))[:len(support)*len(support)]
	for i, j := range support {
		row, picked := m.row(j), m.scratch[i*len(support):][:len(support)]
		for at, k := range support {
			picked[at] = row[k]
		}
	}
	factorize(m.scratch, len(support)).solve(step)
	if !input.IsFinite(f64.Sum(step)) {
		return false
	}
	length, blocker := 1.0, -1
	for i, j := range support {
		if toZero := -point[j] / step[i]; toZero > 0 && toZero < length {
			length, blocker = toZero, j
		}
	}
	for i, j := range support {
		by := length * step[i]
		if j == blocker {
			by = -point[j]
		}
		m.move(j, by)
		point[j] += by
	}
	return blocker >= 0
}

// columnModel is the quadratic of a wide problem. It holds the slope of each row, so a move costs
// as much as its column has values. Moves of the bias are only noted, and cost nothing.
type columnModel struct {
	data     *objective
	byColumn []*sdk.CSR // for each part
	slope    []float64  // for each row, as if the bias had not moved

	biasMoved, biasSlope float64
}

func newColumnModel(data *objective) *columnModel {
	m := &columnModel{data: data, byColumn: slices.Clone(data.byColumn)}
	for k, p := range data.parts {
		if p.Sparse == nil {
			m.byColumn[k] = input.Transpose(sparseRows(p.Block), data.team.Size())
		}
	}
	return m
}

func sparseRows(block sdk.Block) *sdk.CSR {
	m := &sdk.CSR{Cols: block.Width(), Start: []int64{0}}
	var reader input.Reader
	for i := range block.Rows() {
		for j, x := range reader.Rows(block, i, i+1) {
			if x != 0 {
				m.Index, m.Value = append(m.Index, int32(j)), append(m.Value, x)
			}
		}
		m.Start = append(m.Start, int64(len(m.Index)))
	}
	return m
}

func (m *columnModel) reset(context.Context, Model, bool) error {
	m.slope = append(m.slope[:0], m.data.slope...)
	m.biasMoved, m.biasSlope = 0, m.data.gradient[m.data.width-1]
	return nil
}

func (m *columnModel) column(j int) ([]int32, []float32) {
	k := len(m.byColumn) - 1
	for m.data.parts[k].offset > j {
		k--
	}
	return m.byColumn[k].Row(j - m.data.parts[k].offset)
}

func (m *columnModel) derivatives(j int) (slope, curvature float64) {
	if j == m.data.width-1 {
		return m.biasSlope, m.data.diagonal[j]
	}
	rows, values := m.column(j)
	return sparseDot(rows, values, m.slope) + m.biasMoved*m.data.coupling[j], m.data.diagonal[j]
}

func (m *columnModel) move(j int, by float64) {
	if j == m.data.width-1 {
		m.biasMoved, m.biasSlope = m.biasMoved+by, m.biasSlope+by*m.data.diagonal[j]
		return
	}
	m.biasSlope += by * m.data.coupling[j]
	rows, values := m.column(j)
	slope, curvature := m.slope, m.data.curvature[:len(m.slope)]
	for e, row := range rows {
		slope[row] += by * float64(values[e]) * curvature[row]
	}
}

func (*columnModel) solveActiveSet([]float64) {}
