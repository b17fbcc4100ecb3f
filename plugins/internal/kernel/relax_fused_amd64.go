//go:build !noasm

package kernel

func relax(x, peaks []float32, keep float32, ends []int64, index []int32, value []float32) {
	switch active.name {
	case "avx512":
		relaxAVX512(x, peaks, keep, ends, index, value)
	case "avx2":
		relaxAVX2(x, peaks, keep, ends, index, value)
	default:
		relaxUnfused(x, peaks, keep, ends, index, value)
	}
}
