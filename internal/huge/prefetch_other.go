//go:build (!amd64 && !arm64) || noasm

package huge

import "unsafe"

func prefetch(unsafe.Pointer, uintptr) {}
