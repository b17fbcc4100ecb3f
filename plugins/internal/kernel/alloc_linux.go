package kernel

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// AllocOf returns n zeros for a table whose rows are visited at random. It asks for huge pages,
// which spare most of those visits a walk through the page tables.
func AllocOf[T any](n int) []T {
	const hugePage = 2 << 20
	table := make([]T, n)
	if size := n * int(unsafe.Sizeof(*new(T))); size >= hugePage {
		// Only a hint: the table works without it.
		_ = unix.Madvise(unsafe.Slice((*byte)(unsafe.Pointer(&table[0])), size), unix.MADV_HUGEPAGE)
	}
	return table
}
