package huge

import (
	"slices"
	"testing"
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
