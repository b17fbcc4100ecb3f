//go:build !linux

package kernel

// Alloc returns n zeros for a table whose rows are visited at random.
func Alloc(n int) []float32 { return make([]float32, n) }
