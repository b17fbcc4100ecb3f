package kernel

import "github.com/linklab/linklab/internal/huge"

// Alloc is [AllocOf] for float32s.
func Alloc(n int) []float32 { return AllocOf[float32](n) }

// AllocOf returns n zeros for a table whose rows are visited at random.
func AllocOf[T any](n int) []T { return huge.Make[T](n, n) }
