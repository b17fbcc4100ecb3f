//go:build (amd64 || arm64) && !noasm

package huge

import "unsafe"

//go:noescape
func prefetch(start unsafe.Pointer, size uintptr)
