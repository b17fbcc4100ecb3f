package kernel

import "math"

// AdagradStep is squares += grad²; weights −= rate·grad/√(squares + tiny).
func AdagradStep(weights, grad, squares []float32, rate float32) {
	for i := range weights {
		squares[i] += grad[i] * grad[i]
		weights[i] -= rate * grad[i] / sqrt(squares[i]+1e-20)
	}
}

// AdamStep moves mean and squares towards grad and grad², keeping the shares beta1 and beta2 of
// them; then weights −= rate·mean/(√squares + epsilon).
func AdamStep(weights, grad, mean, squares []float32, rate, beta1, beta2, epsilon float32) {
	for i := range weights {
		mean[i] = beta1*mean[i] + (1-beta1)*grad[i]
		squares[i] = beta2*squares[i] + (1-beta2)*grad[i]*grad[i]
		weights[i] -= rate * mean[i] / (sqrt(squares[i]) + epsilon)
	}
}

func sqrt(x float32) float32 { return float32(math.Sqrt(float64(x))) }
