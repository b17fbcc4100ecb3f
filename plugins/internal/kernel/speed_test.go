package kernel

import (
	"math/rand/v2"
	"testing"

	"github.com/linklab/linklab/plugins/internal/benchtest"
	"github.com/linklab/linklab/plugins/sdk"
)

func BenchmarkSpeedup(b *testing.B) {
	const n = 128
	r := rand.New(rand.NewPCG(1, 2))
	x, y, dst := randomVector(r, n*n), randomVector(r, n*n), make([]float32, n*n)
	doubles, rows := make([]float64, n), make([]int32, n)
	for name, run := range map[string]func(){
		"vector": func() { Axpy(dst, Dot(x, y), x) },
		"pair":   func() { SquaredGrad(dst, dst, x, y, 1) },
		"tile":   func() { Gemm(Shape(dst, n, n), Shape(x, n, n), Shape(y, n, n).T()) },
		"count":  func() { Count(x, 0, 0) },
		"double": func() { RowDots(make([]float64, n), x, doubles) },
		"gather": func() { Gather(dst, 0, 1, x, rows, y) },
	} {
		b.Run(name, func(b *testing.B) {
			benchtest.Toggle(b, &active, reference, func() {
				for range 20 {
					run()
				}
			})
		})
	}
	// Under another name, a set keeps its vector kernels and has no fused ones.
	b.Run("fused softmax", func(b *testing.B) {
		keys, mixes := sdk.Matrix{Rows: 1000, Cols: 10, Data: x[:10_000]}, sdk.NewMatrix(1000, 10)
		benchtest.Toggle(b, &active.name, "", func() { ExpMix(mixes, keys, keys) })
	})
	b.Run("fused skip-gram", func(b *testing.B) {
		s := SkipGram{Rows: y, Width: n}
		benchtest.Toggle(b, &active.name, "", func() {
			for range 100 {
				s.Step([]int32{0, 1, 2, 3, 4, 5}, []int32{6, 7, 8, 9, 10, 11}, 1e-6)
			}
		})
	})
}
