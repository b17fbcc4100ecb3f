package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestChooseEqualsItsReference(t *testing.T) {
	eachSet(t, func(t *testing.T) {
		const n = 3 * ChooseStep
		r := rand.New(rand.NewPCG(1, 2))
		for _, lengths := range [][2]int{{1, 1}, {1, n}, {n, 1}, {n, n}} {
			x, below, above := randomVector(r, n), randomVector(r, lengths[0]), randomVector(r, lengths[1])
			got, want := make([]float32, n+2), make([]float32, n+2)
			Choose(got[1:n+1], x, x[5], below, above)
			chooseGo(want[1:n+1], x, x[5], below, above)
			if !slices.Equal(got, want) {
				t.Errorf("lengths %v: got %v, want %v", lengths, got, want)
			}
		}
	})
}
