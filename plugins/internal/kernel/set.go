// Package kernel holds the float32 loops that the built-in plugins spend their time in.
//
// Kernels run on the calling thread. The first slice of a call sets the length, and dst may be
// one of the inputs of an elementwise kernel. Each has a plain Go reference, which the build tag
// noasm selects; otherwise the processor's widest instruction set is chosen at start.
package kernel

//go:generate go run -C gen . -kernels vector -pkg kernel -out ../vector_amd64.s -stubs ../vector_amd64.go
//go:generate go run -C gen . -kernels pair -pkg kernel -out ../pair_amd64.s -stubs ../pair_amd64.go
//go:generate go run -C gen . -kernels tile -pkg kernel -out ../tile_amd64.s -stubs ../tile_amd64.go
//go:generate go run -C gen . -kernels double -pkg kernel -out ../double_amd64.s -stubs ../double_amd64.go
//go:generate go run -C gen . -kernels choose -pkg kernel -out ../choose_amd64.s -stubs ../choose_amd64.go
//go:generate go run -C gen . -kernels gather -pkg kernel -out ../gather_amd64.s -stubs ../gather_amd64.go

// A set is the kernels for one instruction set. They do not check lengths.
type set struct {
	name string

	dot           func(a, b []float32) float32
	sum, max      func(x []float32) float32
	axpy, scale   func(dst []float32, alpha float32, x []float32)
	add, sub, mul func(dst, a, b []float32)
	mulAdd        func(dst, a, b []float32)
	expSum        func(dst, x []float32, shift, floor float32) float32
	sigmoid, tanh func(dst, x []float32)
	adagrad       func(weights, grad, squares []float32, rate float32)
	adam          func(weights, grad, mean, squares []float32, rate, beta1, beta2, epsilon float32)

	absDistance, squaredDistance, modulusDistance func(a, b []float32) float32
	absGrad, squaredGrad, modulusGrad             func(da, db, a, b []float32, weight float32)
	cubes, modulusCubes                           func(grad, x []float32, weight float32) float32
	complexMulAdd                                 func(dst, a, b []float32, sign float32)

	rowDots       func(dst []float64, rows []float32, weights []float64)
	columnMoments func(plain, first, second []float64, rows []float32, a, b []float64)
	gramRows      func(dst, rows []float64, count, width, first int)
	expNegative   func(x []float64)

	choose      func(dst, x []float32, threshold float32, below, above []float32)
	chooseLanes int

	gather func(dst []float32, keep, share float32, table []float32, rows []int32, weights []float32)

	updateDot func(row []float32, alpha float32, x []float32, beta float32, y, z []float32) float32
	rotate    func(rows, rotations []float32)
	laneDots  func(dst []float32, start float32, a, b []float32, step int)

	messages messageKernels

	tileRows, tileCols int
	strips             [terms]stripKernel
	// rounded, if there is one, is faster than the product. It takes each element as two int16s, and cannot add.
	rounded stripKernel
	count   func(x []float32, low, high float32) (atLeast, above int32)
	// transpose, if there is one, turns 8 rows of 4·quads elements into columns.
	transpose func(dst, src *float32, dstStep, srcStep, quads int)
}

// active is the fastest set that this processor runs.
var active = append(accelerated(), reference)[0]

// tiny keeps a root, and what is divided by it, away from 0.
const tiny = 1e-20
