package kge

import (
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A similarity scores a query, which is an anchor after its relation's operator, against a key, which is a candidate.
// The gradient methods add to dq and dk, given the gradients of the scores.
type similarity interface {
	pair(q, k []float32) float32
	pairGrad(dq, dk, q, k []float32, grad float32)
	// grid scores each row of q against each row of k.
	grid(scores kernel.View, q, k sdk.Matrix)
	// gridGrad may overwrite grads.
	gridGrad(dq, dk, q, k sdk.Matrix, grads kernel.View)
	// operator gives the terms whose sum the score rises or falls with.
	operator() sdk.Operator
}

type dotProduct struct{}

func (dotProduct) operator() sdk.Operator { return sdk.Product }

func (dotProduct) pair(q, k []float32) float32 { return kernel.Dot(q, k) }

func (dotProduct) pairGrad(dq, dk, q, k []float32, grad float32) {
	kernel.Axpy(dq, grad, k)
	kernel.Axpy(dk, grad, q)
}

func (dotProduct) grid(scores kernel.View, q, k sdk.Matrix) {
	kernel.Gemm(scores, kernel.Of(q), kernel.Of(k).T())
}

func (dotProduct) gridGrad(dq, dk, q, k sdk.Matrix, grads kernel.View) {
	kernel.GemmAdd(kernel.Of(dq), grads, kernel.Of(k))
	kernel.GemmAdd(kernel.Of(dk), grads.T(), kernel.Of(q))
}

// euclidean is minus the squared L2 distance.
type euclidean struct{}

func (euclidean) operator() sdk.Operator { return sdk.SquaredDifference }

func (euclidean) pair(q, k []float32) float32 { return -kernel.SquaredDistance(q, k) }

func (euclidean) pairGrad(dq, dk, q, k []float32, grad float32) {
	kernel.SquaredGrad(dq, dk, q, k, -grad)
}

func (euclidean) grid(scores kernel.View, q, k sdk.Matrix) {
	kernel.SquaredDistances(scores, kernel.Of(q), kernel.Of(k).T(), nil)
	negate(scores)
}

func negate(scores kernel.View) {
	for i := range scores.Rows {
		kernel.Scale(scores.Row(i), -1, scores.Row(i))
	}
}

// gridGrad takes the score as 2q·k − q·q − k·k, whose first term makes matrix products.
func (euclidean) gridGrad(dq, dk, q, k sdk.Matrix, grads kernel.View) {
	columnSums := make([]float32, k.Rows)
	for i := range grads.Rows {
		row := grads.Row(i)
		kernel.Scale(row, 2, row)
		kernel.Axpy(dq.Row(i), -kernel.Sum(row), q.Row(i))
		kernel.Add(columnSums, columnSums, row)
	}
	for j, sum := range columnSums {
		kernel.Axpy(dk.Row(j), -sum, k.Row(j))
	}
	dotProduct{}.gridGrad(dq, dk, q, k, grads)
}

// manhattan is minus the L1 distance.
type manhattan struct{}

func (manhattan) operator() sdk.Operator { return sdk.AbsDifference }

func (manhattan) pair(q, k []float32) float32 { return -kernel.AbsDistance(q, k) }

func (manhattan) pairGrad(dq, dk, q, k []float32, grad float32) { kernel.AbsGrad(dq, dk, q, k, -grad) }

func (manhattan) grid(scores kernel.View, q, k sdk.Matrix) {
	kernel.AbsDistances(scores, kernel.Of(q), kernel.Of(k).T(), nil)
	negate(scores)
}

func (m manhattan) gridGrad(dq, dk, q, k sdk.Matrix, grads kernel.View) {
	pairByPair(m, dq, dk, q, k, grads)
}

// complexManhattan is minus the sum of the moduli of a complex difference.
type complexManhattan struct{}

func (complexManhattan) operator() sdk.Operator { return sdk.AbsDifference }

func (complexManhattan) pair(q, k []float32) float32 { return -kernel.ModulusDistance(q, k) }

func (complexManhattan) pairGrad(dq, dk, q, k []float32, grad float32) {
	kernel.ModulusGrad(dq, dk, q, k, -grad)
}

func (m complexManhattan) grid(scores kernel.View, q, k sdk.Matrix) {
	for i := range q.Rows {
		for j := range k.Rows {
			scores.Row(i)[j] = m.pair(q.Row(i), k.Row(j))
		}
	}
}

func (m complexManhattan) gridGrad(dq, dk, q, k sdk.Matrix, grads kernel.View) {
	pairByPair(m, dq, dk, q, k, grads)
}

// pairByPair is gridGrad for a similarity whose gradient is no matrix product. Most negatives are
// easy, and it skips those whose share of a positive's gradient is too small to matter.
func pairByPair(m similarity, dq, dk, q, k sdk.Matrix, grads kernel.View) {
	negligible := 1e-2 / float32(k.Rows)
	for i := range q.Rows {
		for j, grad := range grads.Row(i) {
			if grad > negligible {
				m.pairGrad(dq.Row(i), dk.Row(j), q.Row(i), k.Row(j), grad)
			}
		}
	}
}
