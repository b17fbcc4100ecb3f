package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// eachSet runs a test with each instruction set that the processor has, and with the reference.
func eachSet(t *testing.T, test func(t *testing.T)) {
	defer func(was set) { active = was }(active)
	for _, active = range append(accelerated(), reference) {
		t.Run(active.name, test)
	}
}

func randomVector(r *rand.Rand, n int) []float32 {
	v := make([]float32, n)
	for i := range v {
		v[i] = float32(r.NormFloat64())
	}
	return v
}

func near(got, want, tolerance float64) bool {
	return math.Abs(got-want) <= tolerance*(1+math.Abs(want))
}

type vectors = [4][]float32

func squared(x []float32) []float32 {
	mulGo(x, x, x)
	return x
}

var reducing = map[string]func(v vectors) float32{
	"Dot":             func(v vectors) float32 { return Dot(v[0], v[1]) },
	"Sum":             func(v vectors) float32 { return Sum(v[0]) },
	"Max":             func(v vectors) float32 { scaleGo(v[0], -1, squared(v[0])); return Max(v[0]) },
	"ExpSum":          func(v vectors) float32 { return ExpSum(v[0], v[1], 0.5) },
	"Softmax":         func(v vectors) float32 { return Softmax(v[0], v[0]) },
	"AbsDistance":     func(v vectors) float32 { return AbsDistance(v[0], v[1]) },
	"SquaredDistance": func(v vectors) float32 { return SquaredDistance(v[0], v[1]) },
	"ModulusDistance": func(v vectors) float32 { return ModulusDistance(v[0], v[1]) },
	"Cubes":           func(v vectors) float32 { return Cubes(v[0], v[1], 0.3) },
	"ModulusCubes":    func(v vectors) float32 { return ModulusCubes(v[0], v[1], 0.3) },
}

var elementwise = map[string]func(v vectors){
	"Axpy":          func(v vectors) { Axpy(v[0], 0.3, v[1]) },
	"Scale":         func(v vectors) { Scale(v[0], 0.3, v[1]) },
	"Add":           func(v vectors) { Add(v[0], v[0], v[1]) },
	"Sub":           func(v vectors) { Sub(v[0], v[1], v[2]) },
	"Mul":           func(v vectors) { Mul(v[0], v[1], v[2]) },
	"MulAdd":        func(v vectors) { MulAdd(v[0], v[1], v[2]) },
	"Sigmoid":       func(v vectors) { Sigmoid(v[0], v[1]) },
	"Tanh":          func(v vectors) { Tanh(v[0], v[1]) },
	"AdagradStep":   func(v vectors) { AdagradStep(v[0], v[1], squared(v[2]), 0.1) },
	"AdamStep":      func(v vectors) { AdamStep(v[0], v[1], v[2], squared(v[3]), 0.1, 0.9, 0.99, 1e-3) },
	"AbsGrad":       func(v vectors) { v[2][0] = v[3][0]; AbsGrad(v[0], v[1], v[2], v[3], -0.3) },
	"SquaredGrad":   func(v vectors) { SquaredGrad(v[0], v[1], v[2], v[3], -0.3) },
	"ModulusGrad":   func(v vectors) { ModulusGrad(v[0], v[1], v[2], v[3], -0.3) },
	"ComplexMulAdd": func(v vectors) { ComplexMulAdd(v[0], v[1], v[2], false); ComplexMulAdd(v[3], v[1], v[2], true) },
}

// outcome is the kernel's result, and all the memory in and around its vectors.
func outcome(s set, kernel func(vectors) float32, n int) []float32 {
	defer func(was set) { active = was }(active)
	active = s
	const margin = 40
	r := rand.New(rand.NewPCG(1, uint64(n)))
	memory := randomVector(r, 4*(n+margin))
	var v vectors
	for i := range v {
		v[i] = memory[i*(n+margin)+1+r.IntN(16):][:n]
	}
	result := kernel(v)
	return append(memory, result)
}

func TestVectorKernelsMatchTheReference(t *testing.T) {
	check := func(t *testing.T, name string, kernel func(vectors) float32) {
		for _, n := range []int{1, 2, 3, 7, 8, 9, 15, 16, 17, 30, 32, 33, 63, 64, 66, 127, 130, 257, 2051} {
			got, want := outcome(active, kernel, n), outcome(reference, kernel, n)
			for i := range want {
				if !near(float64(got[i]), float64(want[i]), 3e-5) {
					t.Fatalf("%s of %d elements: place %d has %v, want %v", name, n, i, got[i], want[i])
				}
			}
		}
	}
	eachSet(t, func(t *testing.T) {
		for name, kernel := range reducing {
			check(t, name, kernel)
		}
		for name, kernel := range elementwise {
			check(t, name, func(v vectors) float32 { kernel(v); return 0 })
		}
	})
}

func TestExponentialsOverTheirRange(t *testing.T) {
	var x []float32
	for v := float32(-86); v < 88; v += 0.37 {
		x = append(x, v)
	}
	eachSet(t, func(t *testing.T) {
		got := make([]float32, len(x))
		Exp(got, x)
		for i, v := range x {
			if want := math.Exp(float64(v)); !near(float64(got[i])/want, 1, 1e-5) {
				t.Fatalf("e^%v = %v, want %v", v, got[i], want)
			}
		}
		extremes := []float32{-1e30, -200, 200, 1e30}
		Sigmoid(got[:4], extremes)
		Tanh(got[4:8], extremes)
		for i, want := range []float64{0, 0, 1, 1, -1, -1, 1, 1} {
			if !near(float64(got[i]), want, 1e-6) {
				t.Errorf("sigmoid and tanh of %v are %v", extremes, got[:8])
			}
		}
		Softmax(got[:4], extremes)
		if !slices.Equal(got[:4], []float32{0, 0, 0, 1}) {
			t.Errorf("softmax of %v is %v", extremes, got[:4])
		}
	})
}

func TestEmptyVectors(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		Axpy(nil, 1, nil)
		if got := Dot(nil, nil) + Sum(nil) + ExpSum(nil, nil, 0); got != 0 {
			t.Errorf("empty sums give %v", got)
		}
	})
}
