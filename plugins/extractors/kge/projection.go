package kge

import (
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A projection carries nodes into a relation's own space, by its weights p.
type projection interface {
	// width is the number of weights for vectors of dim elements.
	width(dim int) int
	// project sets each row of dst from that row of x.
	project(dst, x sdk.Matrix, p []float32)
	// projectGrad adds to dx and dp their share of grad, the gradient of project's result.
	projectGrad(dx sdk.Matrix, dp []float32, grad, x sdk.Matrix, p []float32)
}

// hyperplane drops the part of x along the unit normal p.
type hyperplane struct{}

func (hyperplane) width(dim int) int { return dim }

func (hyperplane) project(dst, x sdk.Matrix, p []float32) {
	copy(dst.Data, x.Data)
	for i := range dst.Rows {
		dropAlong(dst.Row(i), p)
	}
}

func dropAlong(x, normal []float32) { kernel.Axpy(x, -kernel.Dot(x, normal), normal) }

func (hyperplane) projectGrad(dx sdk.Matrix, dp []float32, grad, x sdk.Matrix, p []float32) {
	kernel.Add(dx.Data, dx.Data, grad.Data)
	for i := range x.Rows {
		along := kernel.Dot(grad.Row(i), p)
		kernel.Axpy(dx.Row(i), -along, p)
		kernel.Axpy(dp, -along, x.Row(i))
		kernel.Axpy(dp, -kernel.Dot(x.Row(i), p), grad.Row(i))
	}
}

// linearMap is the row x times the square matrix p.
type linearMap struct{}

func (linearMap) width(dim int) int { return dim * dim }

func (linearMap) project(dst, x sdk.Matrix, p []float32) {
	kernel.Gemm(kernel.Of(dst), kernel.Of(x), kernel.Shape(p, x.Cols, x.Cols))
}

func (linearMap) projectGrad(dx sdk.Matrix, dp []float32, grad, x sdk.Matrix, p []float32) {
	kernel.GemmAdd(kernel.Of(dx), kernel.Of(grad), kernel.Shape(p, x.Cols, x.Cols).T())
	kernel.GemmAdd(kernel.Shape(dp, x.Cols, x.Cols), kernel.Of(x).T(), kernel.Of(grad))
}
