package radix

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

// BenchmarkSort sorts a million pairs of nodes.
func BenchmarkSort(b *testing.B) {
	keys := make([]uint64, 1<<20)
	for i := range keys {
		keys[i] = rand.Uint64N(1<<20)<<32 | rand.Uint64N(1<<20)
	}
	var sorter Sorter
	testkit.Measure(b, "slices", func() { slices.Sort(slices.Clone(keys)) })
	testkit.Measure(b, "radix", func() { sorter.Sort(slices.Clone(keys), nil) })
}
