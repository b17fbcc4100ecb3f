package experiment

import (
	"testing"

	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestLargestSides(t *testing.T) {
	g := sdktest.Graph("a binds x\n a binds y\n b binds y\n b binds z\n a likes b\n b likes c", "likes")
	for _, c := range []struct {
		relations    []int32
		heads, tails int64
	}{{[]int32{0}, 2, 3}, {[]int32{0, 1}, 3, 3}, {nil, 0, 0}} {
		if heads, tails := largestSides(g, c.relations); heads != c.heads || tails != c.tails {
			t.Errorf("relations %v: %d heads and %d tails, not %d and %d", c.relations, heads, tails, c.heads, c.tails)
		}
	}
}
