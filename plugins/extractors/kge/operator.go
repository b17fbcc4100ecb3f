package kge

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A relationOperator maps a head's vector to the predicted tail by the relation's vector r: h + r (TransE), h∘r
// (DistMult, ComplEx) or a rotation (RotatE). With back it maps a tail to the predicted head, so that the triple's
// score is the same.
type relationOperator interface {
	// apply sets each row of dst from that row of x.
	apply(dst, x sdk.Matrix, r []float32, back bool)
	// applyGrad adds to dx and dr their share of grad, the gradient of apply's result.
	applyGrad(dx sdk.Matrix, dr []float32, grad, x sdk.Matrix, r []float32, back bool)
	// symmetrize makes r the nearest vector that acts the same way forth and back.
	symmetrize(r []float32)
}

// translation is x + r.
type translation struct{}

func direction(back bool) float32 {
	if back {
		return -1
	}
	return 1
}

func (translation) apply(dst, x sdk.Matrix, r []float32, back bool) {
	copy(dst.Data, x.Data)
	for i := range x.Rows {
		kernel.Axpy(dst.Row(i), direction(back), r)
	}
}

func (translation) applyGrad(dx sdk.Matrix, dr []float32, grad, _ sdk.Matrix, _ []float32, back bool) {
	kernel.Add(dx.Data, dx.Data, grad.Data)
	for i := range grad.Rows {
		kernel.Axpy(dr, direction(back), grad.Row(i))
	}
}

func (translation) symmetrize(r []float32) { clear(r) }

// scaling is x·r, element by element.
type scaling struct{}

func (scaling) apply(dst, x sdk.Matrix, r []float32, _ bool) {
	for i := range x.Rows {
		kernel.Mul(dst.Row(i), x.Row(i), r)
	}
}

func (scaling) applyGrad(dx sdk.Matrix, dr []float32, grad, x sdk.Matrix, r []float32, _ bool) {
	for i := range x.Rows {
		kernel.MulAdd(dx.Row(i), grad.Row(i), r)
		kernel.MulAdd(dr, grad.Row(i), x.Row(i))
	}
}

func (scaling) symmetrize([]float32) {}

// complexScaling is x·r for complex vectors.
type complexScaling struct{}

func (complexScaling) apply(dst, x sdk.Matrix, r []float32, back bool) {
	clear(dst.Data)
	for i := range x.Rows {
		kernel.ComplexMulAdd(dst.Row(i), x.Row(i), r, back)
	}
}

func (complexScaling) applyGrad(dx sdk.Matrix, dr []float32, grad, x sdk.Matrix, r []float32, back bool) {
	for i := range x.Rows {
		kernel.ComplexMulAdd(dx.Row(i), grad.Row(i), r, !back)
		if back {
			kernel.ComplexMulAdd(dr, x.Row(i), grad.Row(i), true)
		} else {
			kernel.ComplexMulAdd(dr, grad.Row(i), x.Row(i), true)
		}
	}
}

func (complexScaling) symmetrize(r []float32) { clear(r[len(r)/2:]) }

// rotation turns each complex element of x by an angle of r.
type rotation struct{}

func onUnitCircle(angles []float32) []float32 {
	z := make([]float32, 2*len(angles))
	for k, angle := range angles {
		sin, cos := math.Sincos(float64(angle))
		z[k], z[len(angles)+k] = float32(cos), float32(sin)
	}
	return z
}

func (rotation) apply(dst, x sdk.Matrix, r []float32, back bool) {
	complexScaling{}.apply(dst, x, onUnitCircle(r), back)
}

func (rotation) applyGrad(dx sdk.Matrix, dr []float32, grad, x sdk.Matrix, r []float32, back bool) {
	n := len(r)
	z := onUnitCircle(r)
	dz := make([]float32, 2*n)
	complexScaling{}.applyGrad(dx, dz, grad, x, z, back)
	for k := range dr {
		dr[k] += dz[n+k]*z[k] - dz[k]*z[n+k]
	}
}

func (rotation) symmetrize(r []float32) {
	for k, angle := range r {
		r[k] = float32(math.Pi * math.Round(float64(angle)/math.Pi))
	}
}
