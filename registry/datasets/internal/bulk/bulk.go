// Package bulk has helpers for the large arrays of a dataset.
package bulk

import (
	"runtime/debug"
	"sync"
	"sync/atomic"
)

// ValueOr is values[i], or usual if the array is nil.
func ValueOr[T any](values []T, i int, usual T) T {
	if values == nil {
		return usual
	}
	return values[i]
}

// Count is how often a value occurs.
func Count[T comparable](values []T, value T) (n int) {
	for _, v := range values {
		if v == value {
			n++
		}
	}
	return n
}

// ReleaseMemory collects the garbage before the next arrays of a large graph are made. The collector
// would wait until the heap has doubled, and takes only milliseconds for arrays without pointers.
func ReleaseMemory(edges int) {
	if edges > 2_000_000 {
		debug.FreeOSMemory()
	}
}

// InParallel does n jobs on some threads, each of which has its own scratch space.
func InParallel[Scratch any](threads, n int, do func(scratch *Scratch, job int)) {
	var next atomic.Int64
	var group sync.WaitGroup
	for range min(threads, n) {
		group.Go(func() {
			var scratch Scratch
			for job := int(next.Add(1)) - 1; job < n; job = int(next.Add(1)) - 1 {
				do(&scratch, job)
			}
		})
	}
	group.Wait()
}
