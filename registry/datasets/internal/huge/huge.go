// Package huge makes large arrays on huge pages, where the system has them. Random access to such an
// array misses the address cache far less, and filling it takes far fewer page faults.
package huge

import "unsafe"

// Make is make for an array of numbers.
func Make[T ~byte | ~int32 | ~uint64](length, capacity int) []T {
	const worthwhile = 4 << 20
	array := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(T(0))); size >= worthwhile {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), size))
	}
	return array
}
