//go:build !noasm

package kernel

func pickDots(dst, x, table []float32, rows []int32) {
	switch active.name {
	case "avx512":
		pickDotsAVX512(dst, x, table, rows)
	case "avx2":
		pickDotsAVX2(dst, x, table, rows)
	default:
		pickDotsUnfused(dst, x, table, rows)
	}
}

func pickSum(dst, weights, table []float32, rows []int32) {
	switch active.name {
	case "avx512":
		pickSumAVX512(dst, weights, table, rows)
	case "avx2":
		pickSumAVX2(dst, weights, table, rows)
	default:
		pickSumUnfused(dst, weights, table, rows)
	}
}
