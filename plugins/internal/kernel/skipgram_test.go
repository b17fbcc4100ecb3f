package kernel

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
)

// skipGramCase has rows that repeat, and a negative that is the positive.
func skipGramCase(r *rand.Rand, width, inputCount, outputCount int) (s *SkipGram, inputs, outputs []int32) {
	const inputRows, outputRows = 4, 5
	s = &SkipGram{Rows: randomVector(r, (inputRows+outputRows)*width+1)[1:], Width: width}
	scaleGo(s.Rows, 0.4, s.Rows)
	for range inputCount {
		inputs = append(inputs, r.Int32N(inputRows))
	}
	for range outputCount {
		outputs = append(outputs, inputRows+r.Int32N(outputRows))
	}
	return s, inputs, outputs
}

func TestSkipGramClimbsItsObjective(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const width, rate = 32, 1e-4
		for _, size := range [][2]int{{1, 1}, {1, 6}, {11, 6}, {25, 3}, {3, 14}} {
			s, inputs, outputs := skipGramCase(rand.New(rand.NewPCG(1, 2)), width, size[0], size[1])
			before := make([]float64, len(s.Rows))
			for i, x := range s.Rows {
				before[i] = float64(x)
			}
			objective := func(rows []float64) (sum float64) {
				for _, input := range inputs {
					for k, output := range outputs {
						switch dot := floats.Dot(rows[input*width:][:width], rows[output*width:][:width]); {
						case k == 0:
							sum -= math.Log1p(math.Exp(-dot))
						case output != outputs[0]:
							sum -= math.Log1p(math.Exp(dot))
						}
					}
				}
				return sum
			}
			s.Step(inputs, outputs, rate)
			for i, want := range fd.Gradient(nil, objective, before, &fd.Settings{Formula: fd.Central}) {
				if got := (float64(s.Rows[i]) - before[i]) / rate; !near(got, want, 0.01) {
					t.Fatalf("%v: weight %d moved by %g, and its gradient is %g", size, i, got, want)
				}
			}
		}
	})
}

func TestSkipGramEqualsItsReference(t *testing.T) {
	for width := SkipGramAlign; width <= 9*SkipGramAlign; width += SkipGramAlign {
		var results [][]float32
		eachSet(t, func(*testing.T) {
			s, inputs, outputs := skipGramCase(rand.New(rand.NewPCG(3, 4)), width, width/5, width/10)
			s.Step(inputs, outputs, 0.02)
			results = append(results, s.Rows)
		})
		for _, got := range results {
			if !slices.EqualFunc(got, results[len(results)-1], func(a, b float32) bool {
				return near(float64(a), float64(b), 1e-5)
			}) {
				t.Errorf("width %d differs", width)
			}
		}
	}
}

func BenchmarkSkipGram(b *testing.B) {
	s := &SkipGram{Rows: randomVector(rand.New(rand.NewPCG(1, 2)), 32*128), Width: 128}
	inputs, outputs := []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, []int32{11, 12, 13, 14, 15, 16}
	for b.Loop() {
		s.Step(inputs, outputs, 1e-6)
	}
	b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(inputs)), "ns/pair")
}
