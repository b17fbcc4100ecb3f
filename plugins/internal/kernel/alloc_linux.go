package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// Alloc returns n zeros for a table whose rows are visited at random. It asks for huge pages,
// which spare most of those visits a walk through the page tables.
func Alloc(n int) []float32 {
	const hugePage = 2 << 20
	table := make([]float32, n)
	if 4*n >= hugePage {
		// Only a hint: the table works without it.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), 4*n), unix.MADV_HUGEPAGE)
	}
	return table
}
