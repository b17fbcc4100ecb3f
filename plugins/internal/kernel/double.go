package kernel

import "math"

// RowDots is dst[i] += Σⱼ rows[i,j]·weights[j], in double precision. A row has len(weights)
// elements, and its bits do not depend on the other rows.
func RowDots(dst []float64, rows []float32, weights []float64) {
	if len(dst) > 0 {
		active.rowDots(dst, rows[:len(dst)*len(weights)], weights)
	}
}

// ColumnMoments is first[j] += Σᵢ a[i]·rows[i,j] and second[j] += Σᵢ b[i]·rows[i,j]², in double
// precision. A row has len(first) elements.
func ColumnMoments(first, second []float64, rows []float32, a, b []float64) {
	if len(a) > 0 {
		active.columnMoments(first, second[:len(first)], rows[:len(a)*len(first)], a, b[:len(a)])
	}
}

// ExpNegative is x = e^max(x, −700) for x ≤ 0, in double precision.
func ExpNegative(x []float64) { active.expNegative(x) }

func rowDotsGo(dst []float64, rows []float32, weights []float64) {
	for i := range dst {
		sum := 0.0
		for j, x := range rows[i*len(weights):][:len(weights)] {
			sum += float64(x) * weights[j]
		}
		dst[i] += sum
	}
}

func columnMomentsGo(first, second []float64, rows []float32, a, b []float64) {
	for i := range a {
		for j, x := range rows[i*len(first):][:len(first)] {
			first[j] += a[i] * float64(x)
			second[j] += b[i] * float64(x) * float64(x)
		}
	}
}

func expNegativeGo(x []float64) {
	for i := range x {
		x[i] = math.Exp(max(x[i], -700))
	}
}
