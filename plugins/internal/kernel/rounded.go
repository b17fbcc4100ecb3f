package kernel

import (
	"math"
	"slices"
	"unsafe"
)

//go:generate go run -C gen . -kernels rounded -pkg kernel -out ../rounded_amd64.s -stubs ../rounded_amd64.go

// RoundedNorm is the greatest length of a vector that is to be rounded. Its elements then fit in 16 bits, and the
// product of two in 32.
const RoundedNorm = 32_000

// CanRound reports whether this processor has a kernel for [RoundedGemm], which is up to twice as fast as [Gemm].
func CanRound() bool { return active.rounded != nil }

// Rounded holds vectors whose elements are whole numbers, as one factor of [RoundedGemm].
type Rounded struct {
	// values has panels of so many vectors, which take turns with two elements each.
	values       []int16
	panel, pairs int
}

// AsRows makes room for the rows of a left factor.
func (r *Rounded) AsRows(count, width int) { r.reset(count, width, 1, active.tileRows) }

// AsColumns makes room for the columns of a right factor.
func (r *Rounded) AsColumns(count, width int) {
	r.reset(count, width, active.tileCols, active.tileCols)
}

func (r *Rounded) reset(count, width, panel, step int) {
	r.panel, r.pairs = panel, (width+1)/2
	size := roundUp(count, step) * 2 * r.pairs
	r.values = slices.Grow(r.values[:0], size)[:size]
	clear(r.values)
}

func roundUp(n, step int) int { return (n + step - 1) / step * step }

// Set makes vector i the nearest whole numbers to scale·x, which must be no longer than [RoundedNorm].
// It returns their distance from scale·x, which is exact up to a 500th in each element.
func (r *Rounded) Set(i int, scale float32, x []float32) (distance float64) {
	// Adding this rounds to an integer, which is then in the low bits.
	const round = 3 << 22
	values := r.values[2*(i/r.panel*r.panel*r.pairs+i%r.panel):]
	var squares float32
	for k, value := range x {
		exact := float32(scale * value)
		shifted := exact + round
		values[(k&^1)*r.panel+k&1] = int16(math.Float32bits(shifted))
		squares += (shifted - round - exact) * (shifted - round - exact)
	}
	return math.Sqrt(float64(squares))
}

// RoundedStep divides the number of rows and of columns that [RoundedGemm] computes.
const RoundedStep = 32

// RoundedGemm is dst[i,j] = row first+i of a · column j of b, as the nearest float32. It works in whole tiles, so
// first is a multiple of [RoundedStep], and dst has room for its shape rounded up to that.
func RoundedGemm(dst View, a *Rounded, first int, b *Rounded) {
	rows, panels := active.tileRows, roundUp(dst.Cols, b.panel)/b.panel
	if a.pairs != b.pairs || a.panel != 1 || panels*b.panel > dst.RowStep {
		panic("kernel: the shapes of a rounded product do not fit")
	}
	words := func(values []int16) *float32 { return (*float32)(unsafe.Pointer(&values[0])) }
	for i := 0; i < dst.Rows; i += rows {
		// The assembly checks no bounds.
		out, left := dst.Data[i*dst.RowStep:(i+rows)*dst.RowStep], a.values[2*a.pairs*(first+i):2*a.pairs*(first+i+rows)]
		right := b.values[:2*b.pairs*b.panel*panels]
		active.rounded(&out[0], words(left), words(right), nil,
			dst.RowStep, a.pairs, 1, b.panel, b.panel*b.pairs, a.pairs, panels, false)
	}
}
