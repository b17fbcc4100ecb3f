package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// The plain kernels are held to finite differences by the tests of pathnet.
func TestMessageKernelsMatchThePlainOnes(t *testing.T) {
	rows, others := []int32{3, 0, 8, 3, 5}, []int32{1, 1, 7, 2, 0}
	calls := map[string]func(v [][]float32){
		"RowProducts":  func(v [][]float32) { RowProducts(v[0][:7], v[1], v[2]) },
		"Scatter":      func(v [][]float32) { Scatter(v[0], rows, v[1], v[2]) },
		"Send":         func(v [][]float32) { Send(v[0], v[1], v[2], rows, others) },
		"SendBack":     func(v [][]float32) { SendBack(v[0], v[1], v[2], v[3], v[4], rows, others) },
		"Join":         func(v [][]float32) { Join(v[0], v[1], v[2], rows, v[3]) },
		"JoinBack":     func(v [][]float32) { JoinBack(v[0], v[1], v[2], rows, v[3]) },
		"Activate":     func(v [][]float32) { Activate(v[0], v[1], rows, v[2], v[3], v[4]) },
		"ActivateBack": func(v [][]float32) { ActivateBack(v[0], v[1], rows, v[2], v[3], v[4], v[5]) },
	}
	run := func(call func([][]float32)) []float32 {
		r, arrays := rand.New(rand.NewPCG(1, 2)), make([][]float32, 6)
		for i := range arrays {
			arrays[i] = randomVector(r, 1+11*StateWidth)[1:]
		}
		call(arrays)
		return slices.Concat(arrays...)
	}
	eachSet(t, func(t *testing.T) {
		tested := active
		for name, call := range calls {
			got := run(call)
			active = reference
			want := run(call)
			active = tested
			for i := range want {
				if !near(float64(got[i]), float64(want[i]), 1e-5) {
					t.Fatalf("%s, element %d: got %v, want %v", name, i, got[i], want[i])
				}
			}
		}
	})
}
