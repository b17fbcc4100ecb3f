//go:build !linux

package kernel

// AllocOf returns n zeros for a table whose rows are visited at random.
func AllocOf[T any](n int) []T { return make([]T, n) }
