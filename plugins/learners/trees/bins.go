package trees

import (
	"math"
	"math/bits"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/linklab/linklab/internal/number"
)

const (
	maxBins = 256
	// quantiles leaves room for the bin of zero, which may divide another.
	quantiles = maxBins - 2
	// maxSample is the number of a column's values that its cuts are taken from.
	maxSample = 32 * maxBins
)

// levels are the quantiles at which to cut, and then 1. They are densest at both ends: where no drawn
// column is of use, a forest can then shave a few rows off a node, instead of halving it at random.
var levels = func() (levels [quantiles]float64) {
	for k := range levels {
		levels[k] = (1 - math.Cos(math.Pi*float64(k+1)/quantiles)) / 2
	}
	return levels
}()

// binner finds the cuts between a column's bins. Each worker needs its own.
type binner struct{ sample []float32 }

// cuts gives each distinct value a bin if there are few, and else cuts at quantiles.
// Zero has a bin of its own if some of the rows lack a value, or are zero.
func (b *binner) cuts(values []float32, rows int) []float32 {
	sample, hasZero := b.sortedSample(values, rows)
	if len(sample) == 0 {
		return nil
	}
	few := distinct(sample) <= quantiles
	if hasZero {
		at, _ := slices.BinarySearch(sample, 0)
		sample = slices.Insert(sample, at, 0)
	}
	var cuts []float32
	passed := 0
	for i := 1; i < len(sample); i++ {
		below, above := sample[i-1], sample[i]
		if below == above {
			continue
		}
		due := few || below == 0 || above == 0
		for ; !few && levels[passed]*float64(len(sample)) <= float64(i); passed++ {
			due = true
		}
		if due {
			cuts = append(cuts, between(below, above))
		}
	}
	return cuts
}

// sortedSample leaves zeros out, so that a rare feature keeps all of its values, and has both extremes.
func (b *binner) sortedSample(values []float32, rows int) (sample []float32, hasZero bool) {
	sample = slices.Grow(b.sample[:0], len(values)+3)
	for _, x := range values {
		if x != 0 {
			sample = append(sample, x)
		}
	}
	b.sample = sample
	hasZero = len(sample) < rows
	if all := len(sample); all > maxSample {
		low := f32.Min(sample)
		high := f32.Max(sample)
		for i := range maxSample {
			sample[i] = sample[i*all/maxSample]
		}
		sample = append(sample[:maxSample], low, high)
	}
	slices.Sort(sample)
	return sample, hasZero
}

func distinct(sorted []float32) int {
	count := 1
	for i := 1; i < len(sorted); i++ {
		count += number.OneIf(sorted[i] != sorted[i-1])
	}
	return count
}

// between is halfway from low to high, and below high even if they are neighbouring numbers.
func between(low, high float32) float32 {
	if middle := float32((float64(low) + float64(high)) / 2); middle < high {
		return middle
	}
	return low
}

// batchedValues is the length from which a column is searched in batches.
var batchedValues = maxBins

// assignBins sets each bin to the number of cuts below its value.
func assignBins(bins []uint8, values, cuts []float32) {
	if len(values) < batchedValues {
		for i, x := range values {
			bin, _ := slices.BinarySearch(cuts, x)
			bins[i] = uint8(bin)
		}
		return
	}
	var padded [maxBins]float32
	for i := copy(padded[:], cuts); i < maxBins; i++ {
		padded[i] = float32(math.Inf(1))
	}
	// All values take each step of the search together, so that none waits for its last load.
	const batch = 1024
	for from := 0; from < len(values); from += batch {
		values := values[from:min(from+batch, len(values))]
		bins := bins[from:][:len(values)]
		clear(bins)
		for step := uint8(1 << (bits.Len(uint(len(cuts))) - 1)); step > 0; step /= 2 {
			for i, x := range values {
				bins[i] += step & -uint8(number.OneIf(x > padded[bins[i]+step-1]))
			}
		}
	}
}
