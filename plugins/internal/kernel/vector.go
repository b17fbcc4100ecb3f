package kernel

import (
	"math"
)

// Dot is Σ a·b.
func Dot(a, b []float32) float32 { return active.dot(a, b[:len(a)]) }

// Sum is Σ x.
func Sum(x []float32) float32 { return active.sum(x) }

// Max is the largest element of x.
func Max(x []float32) float32 { return active.max(x) }

// Axpy is dst += alpha·x.
func Axpy(dst []float32, alpha float32, x []float32) { active.axpy(dst, alpha, x[:len(dst)]) }

// Scale is dst = alpha·x.
func Scale(dst []float32, alpha float32, x []float32) { active.scale(dst, alpha, x[:len(dst)]) }

// Add is dst = a + b.
func Add(dst, a, b []float32) { active.add(dst, a[:len(dst)], b[:len(dst)]) }

// Sub is dst = a − b.
func Sub(dst, a, b []float32) { active.sub(dst, a[:len(dst)], b[:len(dst)]) }

// Mul is dst = a·b.
func Mul(dst, a, b []float32) { active.mul(dst, a[:len(dst)], b[:len(dst)]) }

// MulAdd is dst += a·b.
func MulAdd(dst, a, b []float32) { active.mulAdd(dst, a[:len(dst)], b[:len(dst)]) }

// Exp is dst = e^x, for x up to 88.
func Exp(dst, x []float32) { ExpSum(dst, x, 0) }

// ExpSum is dst = e^(x − shift), and returns Σ dst.
func ExpSum(dst, x []float32, shift float32) float32 {
	const smallestNormal = -87
	return active.expSum(dst, x[:len(dst)], shift, smallestNormal)
}

// Sigmoid is dst = 1/(1 + e^−x).
func Sigmoid(dst, x []float32) { active.sigmoid(dst, x[:len(dst)]) }

// Tanh is dst = tanh x.
func Tanh(dst, x []float32) { active.tanh(dst, x[:len(dst)]) }

// Softmax is dst = e^x / Σ e^x, and returns ln Σ e^x. x must not be empty.
func Softmax(dst, x []float32) float32 {
	// Smaller shares become 0: their products would be subnormal, which some processors are slow at.
	const negligible = -40
	top := Max(x[:len(dst)])
	sum := active.expSum(dst, x[:len(dst)], top, negligible)
	Scale(dst, 1/sum, dst)
	return top + float32(math.Log(float64(sum)))
}

// AdagradStep is squares += grad²; weights −= rate·grad/√squares.
func AdagradStep(weights, grad, squares []float32, rate float32) {
	active.adagrad(weights, grad[:len(weights)], squares[:len(weights)], rate)
}

// AdamStep moves mean and squares towards grad and grad², keeping the shares beta1 and beta2 of
// them; then weights −= rate·mean/(√squares + epsilon).
func AdamStep(weights, grad, mean, squares []float32, rate, beta1, beta2, epsilon float32) {
	n := len(weights)
	active.adam(weights, grad[:n], mean[:n], squares[:n], rate, beta1, beta2, epsilon)
}
