// Package huge speeds up large arrays that are visited at random, with hints to the system and to the processor.
package huge

import "unsafe"

// Make is make on huge pages, where the system has them. Such an array misses the address cache far
// less, and filling it takes far fewer page faults.
func Make[T any](length, capacity int) []T {
	const hugePage = 2 << 20
	array := make([]T, length, capacity)
	if size := capacity * int(unsafe.Sizeof(*new(T))); size >= hugePage {
		advise(unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(array))), size))
	}
	return array
}
