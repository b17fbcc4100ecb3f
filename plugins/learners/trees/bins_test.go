package trees

import (
	"slices"
	"testing"

	"github.com/linklab/linklab/plugins/learners/internal/learnertest"
)

func TestBinsFitAByteAndNarrowTowardsTheEnds(t *testing.T) {
	values := learnertest.Dense(1, 50000, 1).Dense.Data
	values[7] = 0
	c := new(binner).column(0, values, len(values))
	if len(c.cuts) >= maxBins {
		t.Fatalf("%d cuts", len(c.cuts))
	}
	counts := make([]int, len(c.cuts)+1)
	for i, x := range values {
		want, _ := slices.BinarySearch(c.cuts, x)
		if int(c.bins[i]) != want {
			t.Fatalf("%v is in bin %d, want %d", x, c.bins[i], want)
		}
		counts[want]++
	}
	if ends, largest := counts[0]+counts[len(c.cuts)], slices.Max(counts); ends > 20 || largest > 500 {
		t.Errorf("the two outer bins have %d values, and the largest %d", ends, largest)
	}
}
