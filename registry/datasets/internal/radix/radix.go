// Package radix sorts 64-bit keys in linear time.
package radix

import (
	"math/bits"
	"slices"
)

const (
	widestDigit = 11 // bits: the counters and the heads of their buckets stay in the cache
	fewKeys     = 32
)

// Sorter keeps its scratch space between sorts. The zero value is ready.
type Sorter struct {
	keys   []uint64
	values []int32
}

// Sort orders keys, and moves values along with them unless it is nil. It is stable.
func (s *Sorter) Sort(keys []uint64, values []int32) {
	if len(keys) <= fewKeys {
		insertionSort(keys, values)
		return
	}
	if slices.IsSorted(keys) {
		return
	}
	var differing uint64
	for _, key := range keys {
		differing |= key ^ keys[0]
	}
	s.keys = slices.Grow(s.keys[:0], len(keys))[:len(keys)]
	s.values = slices.Grow(s.values[:0], len(values))[:len(values)]
	from, to, fromValues, toValues := keys, s.keys, values, s.values
	width := min(widestDigit, bits.Len(uint(len(keys))))
	for differing != 0 {
		shift, mask := uint(bits.TrailingZeros64(differing)), uint64(1)<<width-1
		scatter(from, to, fromValues, toValues, shift, mask)
		from, to, fromValues, toValues = to, from, toValues, fromValues
		differing &^= mask << shift
	}
	if &from[0] != &keys[0] {
		copy(keys, from)
		copy(values, fromValues)
	}
}

// scatter is one counting sort by the digit key>>shift&mask.
func scatter(from, to []uint64, fromValues, toValues []int32, shift uint, mask uint64) {
	var next [1 << widestDigit]uint32
	shift, mask = shift&63, mask&(1<<widestDigit-1) // spares the loops their checks
	for _, key := range from {
		next[key>>shift&mask]++
	}
	var start uint32
	for digit, count := range next[:mask+1] {
		next[digit], start = start, start+count
	}
	for i, key := range from {
		at := &next[key>>shift&mask]
		to[*at] = key
		if len(fromValues) > 0 {
			toValues[*at] = fromValues[i]
		}
		*at++
	}
}

func insertionSort(keys []uint64, values []int32) {
	for i := range keys {
		for j := i; j > 0 && keys[j] < keys[j-1]; j-- {
			keys[j], keys[j-1] = keys[j-1], keys[j]
			if values != nil {
				values[j], values[j-1] = values[j-1], values[j]
			}
		}
	}
}
