package huge

import "unsafe"

// Prefetch asks the processor to bring x into its cache, and does not wait.
func Prefetch[T any](x []T) {
	prefetch(unsafe.Pointer(unsafe.SliceData(x)), uintptr(len(x))*unsafe.Sizeof(x[0]))
}
