package kernel

import (
	"math"

	"github.com/tphakala/simd/f64"
)

// RowDots is dst[i] += Σⱼ rows[i,j]·weights[j], in double precision. A row has len(weights)
// elements, and its bits do not depend on the other rows.
func RowDots(dst []float64, rows []float32, weights []float64) {
	if len(dst) > 0 {
		active.rowDots(dst, rows[:len(dst)*len(weights)], weights)
	}
}

// ColumnMoments is plain[j] += Σᵢ a[i]·x, first[j] += Σᵢ b[i]·x and second[j] += Σᵢ b[i]·x², where
// x = rows[i,j], in double precision. A row has len(plain) elements.
func ColumnMoments(plain, first, second []float64, rows []float32, a, b []float64) {
	if len(a) > 0 {
		width := len(plain)
		active.columnMoments(plain, first[:width], second[:width], rows[:len(a)*width], a, b[:len(a)])
	}
}

// GramStep divides the width and the range that [AddGram] takes.
const GramStep = 16

// AddGram is dst[j,k] += Σᵢ rows[i,j]·rows[i,k] for j from one up to another and k ≤ j. It may also
// do so for some k > j. Both tables have the given width.
func AddGram(dst, rows []float64, width, from, to int) {
	if width%GramStep != 0 || from%GramStep != 0 || to%GramStep != 0 || to > width {
		panic("kernel: a Gram matrix is not padded")
	}
	for j := from; j < to && len(rows) >= width; j += 4 {
		active.gramRows(dst[j*width:(j+4)*width], rows, len(rows)/width, width, j)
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

func columnMomentsGo(plain, first, second []float64, rows []float32, a, b []float64) {
	for i := range a {
		for j, x := range rows[i*len(first):][:len(first)] {
			plain[j] += a[i] * float64(x)
			first[j] += b[i] * float64(x)
			second[j] += b[i] * float64(x) * float64(x)
		}
	}
}

// gramRowsGo is AddGram for four values of j, whose rows dst holds.
func gramRowsGo(dst, rows []float64, count, width, first int) {
	for j := first; j < first+4; j++ {
		for i := range count {
			f64.AddScaled(dst[(j-first)*width:][:j+1], rows[i*width+j], rows[i*width:][:j+1])
		}
	}
}

func expNegativeGo(x []float64) {
	for i := range x {
		x[i] = math.Exp(max(x[i], -700))
	}
}
