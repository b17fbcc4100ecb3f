// Package huge makes large arrays on huge pages, where the system has them. Random access to such an
// array misses the address cache far less, and filling it takes far fewer page faults.
package huge

import "unsafe"

// Make is make, with that advice.
func Make[T any](length, capacity int) []T {
	const hugePage = 2 << 20
	array := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(*new(T))); size >= hugePage {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), size))
	}
	return array
}
