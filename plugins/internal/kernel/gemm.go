package kernel

// Gemm is dst = a·b. Either factor may be transposed; dst may not. Each element is summed in the
// order of the inner index, so its bits do not depend on the other rows and columns of the call.
func Gemm(dst, a, b View) {
	tiles(dst, a, b, false, func(x, y float32, _ int) float32 { return x * y })
}

// GemmAdd is dst += a·b.
func GemmAdd(dst, a, b View) {
	tiles(dst, a, b, true, func(x, y float32, _ int) float32 { return x * y })
}

// AbsDistances is dst[i,j] = Σₖ weights[k]·|a[i,k] − b[k,j]|. It takes its shapes as [Gemm] does,
// so pass table.T() for a table of rows. Nil weights are all 1.
func AbsDistances(dst, a, b View, weights []float32) {
	tiles(dst, a, b, false, func(x, y float32, k int) float32 { return weightAt(weights, k) * max(x-y, y-x) })
}

// SquaredDistances is as [AbsDistances], with (a[i,k] − b[k,j])².
func SquaredDistances(dst, a, b View, weights []float32) {
	tiles(dst, a, b, false, func(x, y float32, k int) float32 { return weightAt(weights, k) * (x - y) * (x - y) })
}

func weightAt(weights []float32, k int) float32 {
	if weights == nil {
		return 1
	}
	return weights[k]
}

func tiles(dst, a, b View, add bool, term func(x, y float32, k int) float32) {
	for i := range dst.Rows {
		row := dst.Row(i)
		if !add {
			clear(row)
		}
		for j := range row {
			for k := range a.Cols {
				row[j] += term(a.At(i, k), b.At(k, j), k)
			}
		}
	}
}
