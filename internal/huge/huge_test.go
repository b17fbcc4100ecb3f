package huge

import (
	"runtime/debug"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

func TestHintsLeaveAnArrayAsItIs(t *testing.T) {
	for _, length := range []int{0, 1, 17, 1 << 20} {
		array := Make[int32](length, length+3)
		Prefetch(array)
		Prefetch(array[length:])
		if !slices.Equal(array, make([]int32, length)) || cap(array) != length+3 {
			t.Errorf("the array of %d zeros has changed", length)
		}
	}
	Prefetch([]byte(nil))
}

// BenchmarkMake scatters numbers over a new array of 128 MB. The intern package measures Prefetch.
func BenchmarkMake(b *testing.B) {
	const bits = 24
	scatter := func(array []uint64) {
		for i := range uint64(len(array)) {
			array[i*0x9e3779b97f4a7c15>>(64-bits)] = i
		}
		debug.FreeOSMemory()
	}
	testkit.Measure(b, "make", func() { scatter(make([]uint64, 1<<bits)) })
	testkit.Measure(b, "Make", func() { scatter(Make[uint64](1<<bits, 1<<bits)) })
}
