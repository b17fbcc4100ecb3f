package walks

import (
	"math"
	"math/bits"

	"github.com/linklab/linklab/plugins/internal/parallel"
)

// Alias draws an index in proportion to its weight, in constant time (Walker's method).
type Alias []bucket

// A bucket gives its own index if 32 random bits fall below keep, and otherwise the other one.
type bucket struct {
	keep  uint32
	other int32
}

// NewAlias takes weights of which none is negative and at least one is positive.
func NewAlias(weights []float32) Alias {
	a := make(Alias, len(weights))
	a.fill(weights)
	return a
}

// fill tops up each light bucket from a heavy one, which becomes light in its turn.
func (a Alias) fill(weights []float32) {
	var total float64
	for i, w := range weights {
		total += float64(w)
		a[i] = bucket{math.MaxUint32, int32(i)}
	}
	share := func(i int) float64 { return float64(weights[i]) * float64(len(weights)) / total }
	nextHeavy := func(from int) int {
		for from < len(weights) && share(from) < 1 {
			from++
		}
		return from
	}
	heavy := nextHeavy(0)
	if heavy == len(weights) {
		return
	}
	left := share(heavy)
	for light := range weights {
		if share(light) >= 1 {
			continue
		}
		a[light] = bucket{uint32(share(light) * math.MaxUint32), int32(heavy)}
		left -= 1 - share(light)
		for left < 1 {
			next := nextHeavy(heavy + 1)
			if next == len(weights) {
				left = math.Inf(1) // only rounding is left over
				break
			}
			a[heavy] = bucket{uint32(max(left, 0) * math.MaxUint32), int32(next)}
			heavy, left = next, share(next)-(1-left)
		}
	}
}

// Draw picks an index.
func (a Alias) Draw(r *parallel.Rand) int32 {
	i, fraction := bits.Mul64(r.Uint64(), uint64(len(a)))
	b := a[i]
	// Without a branch, the cache misses of successive draws overlap.
	own := int32((int64(fraction>>32) - int64(b.keep)) >> 63)
	return int32(i)&own | b.other&^own
}
