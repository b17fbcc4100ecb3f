package optim

import (
	"math"
	"testing"
)

func TestStepsFollowTheTextbookRules(t *testing.T) {
	const rate = 0.1
	for _, method := range []Method{SGD, Adagrad, Adam} {
		whole, byRow := []float32{1, 1}, []float32{1, 1, 1}
		dense, sparse := New(method, rate, whole), New(method, rate, byRow)
		want, mean, squares := 1.0, 0.0, 0.0
		for i, g := range []float64{0.5, -2, 1e-3, 0, 3} {
			switch step := float64(i + 1); method {
			case SGD:
				want -= rate * g
			case Adagrad:
				squares += g * g
				want -= rate * g / math.Sqrt(squares)
			case Adam:
				mean, squares = 0.9*mean+0.1*g, 0.999*squares+0.001*g*g
				want -= rate * mean / (1 - math.Pow(0.9, step)) / (math.Sqrt(squares/(1-math.Pow(0.999, step))) + 1e-8)
			}
			dense.Step([]float32{float32(g), 0})
			sparse.Begin()
			sparse.Update(1, []float32{float32(g)})
		}
		if math.Abs(float64(whole[0])-want) > 1e-5 || byRow[1] != whole[0] {
			t.Errorf("%s gives %v, and %v by row; want %v", method, whole[0], byRow[1], want)
		}
		if whole[1] != 1 || byRow[0] != 1 || byRow[2] != 1 {
			t.Errorf("%s moved weights without a gradient: %v, %v", method, whole, byRow)
		}
	}
}
