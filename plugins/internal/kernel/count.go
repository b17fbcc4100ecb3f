package kernel

import "github.com/linklab/linklab/internal/number"

//go:generate go run -C gen . -kernels count -pkg kernel -out ../count_amd64.s -stubs ../count_amd64.go

// Count gives the number of elements that are at least low, and of those that are above high. A NaN is neither.
func Count(x []float32, low, high float32) (atLeast, above int) {
	whole := len(x) &^ 15
	first, second := countGo(x[whole:], low, high)
	atLeast, above = int(first), int(second)
	if whole > 0 {
		first, second = active.count(x[:whole], low, high)
		atLeast, above = atLeast+int(first), above+int(second)
	}
	return atLeast, above
}

func countGo(x []float32, low, high float32) (atLeast, above int32) {
	for _, value := range x {
		atLeast += int32(number.OneIf(value >= low))
		above += int32(number.OneIf(value > high))
	}
	return atLeast, above
}
