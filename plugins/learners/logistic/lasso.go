package logistic

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f64"

	"github.com/linklab/linklab/plugins/internal/parallel"
)

const (
	maxSweeps      = 100
	sweepsPerSolve = 16
	// A quadratic is solved once a sweep gains less than this share of what all sweeps have gained.
	sweepTolerance = 1e-2
	// maxMatrixWidth is the width up to which the whole Hessian is quicker than sparse columns.
	maxMatrixWidth = 512
)

// lasso descends under the L1 penalty by proximal Newton steps: coordinate descent minimises the
// penalty plus a quadratic model of the loss.
type lasso struct {
	data  *objective
	model quadratic
	calls int
	// promised is by the previous step, and slow says that this was not far less than by the one before.
	promised float64
	slow     bool
}

// quadratic is the loss's second-order model, at a point that moves one coordinate at a time.
type quadratic interface {
	// reset centres the model on the weights that were evaluated last. slow asks for its best estimate.
	reset(ctx context.Context, weights Model, slow bool) error
	derivatives(j int) (slope, curvature float64)
	move(j int, by float64)
	// solveActiveSet may move all of the point at once, to where coordinate descent would only creep.
	solveActiveSet(point []float64)
}

func newLasso(data *objective) *lasso {
	if data.width <= maxMatrixWidth || data.width <= maxHessianWidth && data.isDense() {
		return &lasso{data: data, model: &matrixModel{hessian: newHessian(data)}}
	}
	return &lasso{data: data, model: newColumnModel(data)}
}

func (*lasso) penalty(weights Model) float64 {
	sum := 0.0
	for _, w := range weights {
		sum += math.Abs(w)
	}
	return sum
}

func (l *lasso) direction(ctx context.Context, step, weights Model, negligible float64) (float64, error) {
	var free []int // the others are zero, and have no reason to leave it
	for j, w := range weights[:len(weights)-1] {
		if w != 0 || math.Abs(l.data.gradient[j]) > 1 {
			free = append(free, j)
		}
	}
	if err := l.model.reset(ctx, weights, l.slow); err != nil {
		return 0, err
	}
	l.calls++
	order := parallel.Stream(0, l.calls)
	point := slices.Clone(weights)
	gained := 0.0
	for sweep := 0; sweep < maxSweeps && ctx.Err() == nil; sweep++ {
		parallel.Shuffle(&order, free)
		gain := l.sweep(point, free)
		gained += gain
		settled := gain <= sweepTolerance*gained && sweep > 1
		if settled || sweep%sweepsPerSolve == sweepsPerSolve-1 {
			l.model.solveActiveSet(point)
		}
		if settled {
			break
		}
		free = slices.DeleteFunc(free, func(j int) bool { return point[j] == 0 && weights[j] == 0 })
	}
	f64.Sub(step, point, weights)
	promised := f64.DotProduct(step, l.data.gradient) + l.penalty(point) - l.penalty(weights)
	l.slow, l.promised = promised < quickProgress*l.promised, promised
	if -promised > negligible {
		return promised, ctx.Err()
	}
	return 0, ctx.Err()
}

// sweep minimises along each column in turn, and returns a lower bound on its gain. The bias follows
// each move, which centres the columns: otherwise it and they would creep against each other.
func (l *lasso) sweep(point []float64, columns []int) float64 {
	bias := len(point) - 1
	gain := l.descend(point, bias)
	for _, j := range columns {
		gain += l.descend(point, j) + l.descend(point, bias)
	}
	return gain
}

func (l *lasso) descend(point []float64, j int) (gain float64) {
	slope, curvature := l.model.derivatives(j)
	curvature = max(curvature, 1e-12)
	pull := point[j]*curvature - slope
	best := math.Copysign(max(math.Abs(pull)-1, 0), pull) / curvature
	by := best - point[j]
	if by != 0 {
		l.model.move(j, by)
		point[j] = best
	}
	return curvature * by * by / 2
}
