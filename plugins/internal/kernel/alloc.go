package kernel

// Alloc is [AllocOf] for float32s.
func Alloc(n int) []float32 { return AllocOf[float32](n) }
