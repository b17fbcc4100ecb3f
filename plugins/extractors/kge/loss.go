package kge

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
)

// The losses, as a spec names them.
const (
	softmaxLoss     = "softmax"
	marginLoss      = "margin"
	logisticLoss    = "logistic"
	adversarialLoss = "self-adversarial"
)

// excluded is the score of a candidate that is no negative. It adds nothing to any loss.
const excluded = -1e30

// A loss is that of one example. It takes the scores of the negatives with that of the positive
// after them, and overwrites each with its gradient.
type loss struct {
	kind                string
	margin, temperature float32
	scratch             buffer
}

func (l *loss) apply(scores []float32) float32 {
	negatives, positive := scores[:len(scores)-1], &scores[len(scores)-1]
	switch l.kind {
	case softmaxLoss:
		return crossEntropy(scores, len(negatives))
	case marginLoss:
		return l.hinge(negatives, positive)
	default:
		return l.logistic(negatives, positive)
	}
}

// crossEntropy is the softmax loss of the true score, and overwrites the scores with their gradients.
func crossEntropy(scores []float32, truth int) float32 {
	score := scores[truth]
	total := kernel.Softmax(scores, scores)
	scores[truth]--
	return total - score
}

// hinge is the mean of max(0, margin − positive + negative).
func (l *loss) hinge(negatives []float32, positive *float32) (total float32) {
	weights := l.weights(negatives)
	for j, score := range negatives {
		excess := l.margin - *positive + score
		if excess <= 0 {
			weights[j] = 0
		}
		total += weights[j] * excess
	}
	copy(negatives, weights)
	*positive = -kernel.Sum(weights)
	return total
}

// logistic tells positives from negatives by the sign of score + margin.
func (l *loss) logistic(negatives []float32, positive *float32) float32 {
	weights := l.weights(negatives)
	total := softplus(-*positive - l.margin)
	*positive = -float32(1 / (1 + math.Exp(float64(*positive+l.margin))))
	for j := range negatives {
		negatives[j] += l.margin
		total += weights[j] * softplus(negatives[j])
	}
	kernel.Sigmoid(negatives, negatives)
	for j, probability := range negatives {
		if probability < 1e-12 {
			negatives[j] = 0
		}
	}
	kernel.Mul(negatives, negatives, weights)
	return total
}

// weights divides a weight of 1 among the negatives: evenly or, for the self-adversarial loss,
// in favour of those that score high. The gradient takes them as constants.
func (l *loss) weights(negatives []float32) []float32 {
	weights := l.scratch.zeros(1, len(negatives)).Data
	if kernel.Max(negatives) <= excluded {
		return weights
	}
	if l.kind == adversarialLoss {
		kernel.Scale(weights, l.temperature, negatives)
		kernel.Softmax(weights, weights)
		return weights
	}
	for j, score := range negatives {
		if score > excluded {
			weights[j] = 1
		}
	}
	kernel.Scale(weights, 1/kernel.Sum(weights), weights)
	return weights
}

// softplus is ln(1 + e^x).
func softplus(x float32) float32 {
	if x < -12 {
		return 0
	}
	return max(x, 0) + float32(math.Log1p(math.Exp(-math.Abs(float64(x)))))
}
