// Package kernel holds the float32 loops that the built-in plugins spend their time in.
//
// Kernels run on the calling thread. The first slice of a call sets the length, and dst may be
// one of the inputs of an elementwise kernel.
package kernel

import (
	"math"

	"github.com/tphakala/simd/f32"
)

// Dot is Σ a·b.
func Dot(a, b []float32) float32 { return f32.DotProduct(a, b[:len(a)]) }

// Sum is Σ x.
func Sum(x []float32) float32 { return f32.Sum(x) }

// Max is the largest element of x.
func Max(x []float32) float32 { return f32.Max(x) }

// Axpy is dst += alpha·x.
func Axpy(dst []float32, alpha float32, x []float32) { f32.AddScaled(dst, alpha, x[:len(dst)]) }

// Scale is dst = alpha·x.
func Scale(dst []float32, alpha float32, x []float32) { f32.Scale(dst, x[:len(dst)], alpha) }

// Add is dst = a + b.
func Add(dst, a, b []float32) { f32.Add(dst, a[:len(dst)], b[:len(dst)]) }

// Sub is dst = a − b.
func Sub(dst, a, b []float32) { f32.Sub(dst, a[:len(dst)], b[:len(dst)]) }

// Mul is dst = a·b.
func Mul(dst, a, b []float32) { f32.Mul(dst, a[:len(dst)], b[:len(dst)]) }

// MulAdd is dst += a·b.
func MulAdd(dst, a, b []float32) { f32.MulAdd(dst, a[:len(dst)], b[:len(dst)]) }

// Exp is dst = e^x.
func Exp(dst, x []float32) { ExpSum(dst, x, 0) }

// ExpSum is dst = e^(x − shift), and returns Σ dst.
func ExpSum(dst, x []float32, shift float32) float32 {
	f32.AddScalar(dst, x[:len(dst)], -shift)
	f32.ExpInPlace(dst)
	return Sum(dst)
}

// Sigmoid is dst = 1/(1 + e^−x).
func Sigmoid(dst, x []float32) { f32.Sigmoid(dst, x[:len(dst)]) }

// Tanh is dst = tanh x.
func Tanh(dst, x []float32) { f32.Tanh(dst, x[:len(dst)]) }

// Softmax is dst = e^x / Σ e^x, and returns ln Σ e^x. x must not be empty.
func Softmax(dst, x []float32) float32 {
	top := Max(x[:len(dst)])
	sum := ExpSum(dst, x, top)
	Scale(dst, 1/sum, dst)
	return top + float32(math.Log(float64(sum)))
}

// LogSumExp is ln Σ e^x. x must not be empty.
func LogSumExp(x []float32) float32 {
	var scratch [512]float32
	top, sum := Max(x), 0.0
	for len(x) > 0 {
		n := min(len(x), len(scratch))
		sum += float64(ExpSum(scratch[:n], x, top))
		x = x[n:]
	}
	return top + float32(math.Log(sum))
}
