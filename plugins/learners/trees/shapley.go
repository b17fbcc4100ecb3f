package trees

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f64"
	"gonum.org/v1/gonum/integrate/quad"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk"
)

// maxPoints integrate exactly for trees of twice that depth. Deeper trees split few rows off at
// most levels, which keeps the integrand as smooth.
const maxPoints = 64

// explainer computes the Shapley values of path-dependent TreeSHAP (Lundberg et al. 2020) as
// integrals, which stays accurate and linear in time however deep a tree is.
//
// A feature that is unknown lets a share z of the training rows through its splits on the way to a
// leaf; known, it lets the row through (o = 1) or not (o = 0). With f(t) = z + (o − z)·t, the leaf adds
//
//	value · ∫₀¹ (o − z)/f(t) · Π f(t) dt
//
// to the feature's Shapley value, the product being over all features.
type explainer struct {
	*ensemble
	row             []float32
	points, weights []float64
	pathFractions   []fractions // for each feature, on the way to the current node
	buffers         [][]float64
	result          sdk.Weights
}

type fractions struct{ z, o float64 }

func (p fractions) at(t float64) float64 { return p.z + (p.o-p.z)*t }

func (e *ensemble) shapley(ctx context.Context, row []float32) (sdk.Weights, error) {
	depth := e.depth()
	count := min(depth/2+1, maxPoints)
	x := &explainer{
		ensemble: e, row: row, points: make([]float64, count), weights: make([]float64, count),
		pathFractions: slices.Repeat([]fractions{{1, 1}}, e.Width),
		result:        sdk.Weights{Columns: make([]float64, e.Width), Bias: e.Bias},
	}
	quad.Legendre{}.FixedLocations(x.points, x.weights, 0, 1)
	for range depth + 1 {
		x.buffers = append(x.buffers, make([]float64, 2*count))
	}
	for _, root := range e.Roots {
		if err := ctx.Err(); err != nil {
			return sdk.Weights{}, err
		}
		copy(x.buffers[0], x.weights)
		x.visit(root, 0, 1)
	}
	return x.result, nil
}

// visit finds the product of the way to v at each point in the first half of its depth's buffer. It
// returns the sum over the leaves below of their values times their products. Of the training rows,
// the given share reaches v.
func (x *explainer) visit(v int32, depth int, share float64) []float64 {
	product, sum := x.buffers[depth][:len(x.points)], x.buffers[depth][len(x.points):]
	if x.child[v] == 0 {
		value := x.Scale * float64(x.value[v])
		x.result.Bias += share * value
		f64.Scale(sum, product, value)
		return sum
	}
	clear(sum)
	feature := x.feature[v]
	before := x.pathFractions[feature]
	for child := x.child[v]; child <= x.child[v]+1; child++ {
		through := float64(x.rows[child]) / float64(x.rows[v])
		after := fractions{before.z * through, before.o * float64(number.OneIf(child == x.next(v, x.row[feature])))}
		for k, t := range x.points {
			x.buffers[depth+1][k] = product[k] * after.at(t) / before.at(t)
		}
		x.pathFractions[feature] = after
		// An earlier split on the feature credits these leaves too, with what this one replaces.
		for k, below := range x.visit(child, depth+1, share*through) {
			t := x.points[k]
			x.result.Columns[feature] += below * ((after.o-after.z)/after.at(t) - (before.o-before.z)/before.at(t))
			sum[k] += below
		}
	}
	x.pathFractions[feature] = before
	return sum
}

// depth is the most splits on the way to any leaf.
func (e *ensemble) depth() int {
	depths := make([]int32, len(e.child))
	for v, child := range e.child {
		if child != 0 {
			depths[child], depths[child+1] = depths[v]+1, depths[v]+1
		}
	}
	return int(slices.Max(depths))
}
