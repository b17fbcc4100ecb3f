//go:build !noasm

package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// accelerated lists NEON, which every arm64 processor has. Kernels without a vector form keep the reference.
func accelerated() []set {
	s := reference
	s.name = "neon"
	s.dot, s.sum = f32.DotProduct, f32.Sum
	s.add, s.sub, s.mul, s.mulAdd = f32.Add, f32.Sub, f32.Mul, f32.MulAdd
	s.axpy, s.sigmoid, s.tanh = f32.AddScaled, f32.Sigmoid, f32.Tanh
	s.scale = func(dst []float32, alpha float32, x []float32) { f32.Scale(dst, x, alpha) }
	s.max, s.expSum, s.adagrad = f32.Max, expSumNEON, adagradNEON
	s.gather = gatherBy(f32.AddScaled)
	s.tileRows, s.tileCols = 4, 16
	s.strips = [terms]stripKernel{productsNEON, absolutesNEON, squaresNEON, squaresNEON}
	return []set{s}
}

func expSumNEON(dst, x []float32, shift, floor float32) float32 {
	f32.AddScalar(dst, x, -shift)
	f32.ExpInPlace(dst)
	least := float32(math.Exp(float64(floor)))
	for i, e := range dst {
		if e < least {
			dst[i] = 0
		}
	}
	return f32.Sum(dst)
}

func adagradNEON(weights, grad, squares []float32, rate float32) {
	whole := len(weights) &^ 3
	if whole > 0 {
		adagradQuads(&weights[0], &grad[0], &squares[0], whole/4, rate, tiny)
	}
	adagradGo(weights[whole:], grad[whole:], squares[whole:], rate)
}

//go:noescape
func adagradQuads(weights, grad, squares *float32, quads int, rate, least float32)

//go:noescape
func productsNEON(
	dst, a, b, weights *float32, dstStep, aRowStep, aColStep, bStep, panelStep, depth, panels int, add bool,
)

//go:noescape
func absolutesNEON(
	dst, a, b, weights *float32, dstStep, aRowStep, aColStep, bStep, panelStep, depth, panels int, add bool,
)

//go:noescape
func squaresNEON(
	dst, a, b, weights *float32, dstStep, aRowStep, aColStep, bStep, panelStep, depth, panels int, add bool,
)
