package parallel

import (
	"math"
	"math/bits"
)

// Rand is a fast stream of random numbers (SplitMix64). A pointer to it is a math/rand/v2 Source.
type Rand struct{ state uint64 }

// Stream is the stream of one work item, which the numbers after the seed name: a purpose, an
// epoch and a chunk, say. Streams with different names are unrelated.
func Stream(seed uint64, item ...int) Rand {
	r := Rand{seed}
	for _, part := range item {
		r.state = r.Uint64() ^ uint64(part)
	}
	return Rand{r.Uint64()}
}

// Uint64 is 64 random bits.
func (r *Rand) Uint64() uint64 {
	r.state += 0x9e3779b97f4a7c15
	z := (r.state ^ r.state>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// IntN is uniform from 0 up to n.
func (r *Rand) IntN(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// Float32 is uniform from 0 up to 1.
func (r *Rand) Float32() float32 { return float32(r.Uint64()>>40) / (1 << 24) }

// Float64 is uniform from 0 up to 1.
func (r *Rand) Float64() float64 { return float64(r.Uint64()>>11) / (1 << 53) }

// Normal has mean 0 and standard deviation 1.
func (r *Rand) Normal() float32 {
	return float32(math.Sqrt(-2*math.Log(1-r.Float64())) * math.Cos(2*math.Pi*r.Float64()))
}

// FillUniform fills dst with numbers between -limit and limit.
func (r *Rand) FillUniform(dst []float32, limit float32) {
	for i := range dst {
		dst[i] = (2*r.Float32() - 1) * limit
	}
}

// FillNormal fills dst with normal numbers of mean 0.
func (r *Rand) FillNormal(dst []float32, deviation float32) {
	for i := range dst {
		dst[i] = r.Normal() * deviation
	}
}

// Shuffle puts items in a random order.
func Shuffle[T any](r *Rand, items []T) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.IntN(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// DrawNext draws item i from those that are left, which follow it, and moves it into its place.
func DrawNext[T any](r *Rand, items []T, i int) T {
	j := i + r.IntN(len(items)-i)
	items[i], items[j] = items[j], items[i]
	return items[i]
}

// Sample moves count random items to the front, or all if there are fewer, and returns them.
func Sample[T any](r *Rand, items []T, count int) []T {
	count = min(count, len(items))
	for i := range count {
		DrawNext(r, items, i)
	}
	return items[:count]
}
