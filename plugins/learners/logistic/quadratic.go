package logistic

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// matrixModel is the quadratic of a narrow problem. It holds the Hessian, so a move costs no pass
// over the rows.
type matrixModel struct {
	hessian       *hessian
	matrix, slope []float64
}

func (m *matrixModel) reset(ctx context.Context) (err error) {
	m.slope = append(m.slope[:0], m.hessian.data.gradient...)
	m.matrix, err = m.hessian.build(ctx)
	return err
}

func (m *matrixModel) row(j int) []float64 { return m.matrix[j*len(m.slope):][:len(m.slope)] }

func (m *matrixModel) derivatives(j int) (slope, curvature float64) { return m.slope[j], m.row(j)[j] }

func (m *matrixModel) move(j int, by float64) { f64.AddScaled(m.slope, by, m.row(j)) }

// leap solves for the weights that are not zero, and goes as far as they keep their signs.
func (m *matrixModel) leap(point []float64) {
	var support []int
	var step []float64
	for j, w := range point {
		if w != 0 {
			support, step = append(support, j), append(step, -m.slope[j]-math.Copysign(1, w))
		}
	}
	matrix := make([]float64, 0, len(support)*len(support))
	for _, j := range support {
		for _, k := range support {
			matrix = append(matrix, m.row(j)[k])
		}
	}
	factorize(matrix, len(support)).solve(step)
	if !input.IsFinite(f64.Sum(step)) {
		return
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
}

// columnModel is the quadratic of a wide problem. It holds the slope of each row, so a move costs
// as much as its column has values.
type columnModel struct {
	data     *objective
	byColumn []*sdk.CSR // for each part, and then for the bias
	offsets  []int
	slope    []float64
}

func newColumnModel(data *objective) *columnModel {
	m := &columnModel{data: data}
	ones := sdk.NewMatrix(len(data.labels), 1)
	fill(ones.Data, 1)
	for k, p := range append(slices.Clone(data.parts), part{sdk.Block{Dense: &ones}, data.width - 1}) {
		if p.Sparse != nil {
			m.byColumn = append(m.byColumn, data.byColumn[k])
		} else {
			m.byColumn = append(m.byColumn, sparseRows(p.Block).Transpose())
		}
		m.offsets = append(m.offsets, p.offset)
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

func (m *columnModel) reset(context.Context) error {
	m.slope = append(m.slope[:0], m.data.slope...)
	return nil
}

func (m *columnModel) column(j int) ([]int32, []float32) {
	after, _ := slices.BinarySearch(m.offsets, j+1)
	return m.byColumn[after-1].Row(j - m.offsets[after-1])
}

func (m *columnModel) derivatives(j int) (slope, curvature float64) {
	rows, values := m.column(j)
	return sparseDot(rows, values, m.slope), m.data.diagonal[j]
}

func (m *columnModel) move(j int, by float64) {
	rows, values := m.column(j)
	for e, row := range rows {
		m.slope[row] += by * float64(values[e]) * m.data.curvature[row]
	}
}

func (*columnModel) leap([]float64) {}
