package decimal

import (
	"math"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
)

// spellings writes numbers of all sizes in all usual ways, and those at and next to the middle of two float32 values.
func spellings(random *rand.Rand) []string {
	low := math.Float32frombits(random.Uint32N(0x7f000000))
	if random.IntN(2) == 0 {
		low = 10 * random.Float32()
	}
	middle := (float64(low) + float64(math.Nextafter32(low, math.MaxFloat32))) / 2
	var texts []string
	for _, number := range []float64{
		random.Float64(), -random.ExpFloat64() * 1000, float64(low), middle, math.Nextafter(middle, 0),
		math.Nextafter(middle, math.MaxFloat64), float64(random.Int64N(1 << 26)),
	} {
		digits := random.IntN(24) - 1
		texts = append(texts, strconv.FormatFloat(number, 'f', digits, 64), strconv.FormatFloat(number, 'e', digits, 64),
			strconv.FormatFloat(number, 'G', -1, 32))
	}
	return texts
}

func TestRunGivesWhatStrconvGives(t *testing.T) {
	random, taken, all := rand.New(rand.NewPCG(1, 2)), 0, 0
	for range 10_000 {
		texts := spellings(random)
		numbers := make([]float32, len(texts))
		all += len(texts)
		for len(texts) > 0 {
			count, _ := Run(numbers, strings.Join(texts, "\t"), '\t', '.')
			for i, text := range texts[:count] {
				if want, _ := strconv.ParseFloat(text, 32); math.Float32bits(numbers[i]) != math.Float32bits(float32(want)) {
					t.Fatalf("%s is read as %v, not %v", text, numbers[i], want)
				}
			}
			taken, texts = taken+count, texts[min(count+1, len(texts)):]
		}
	}
	if taken < all*2/3 {
		t.Errorf("only %d of %d numbers were taken", taken, all)
	}
}

func TestRunStopsAtWhatIsNoPlainNumber(t *testing.T) {
	for _, cell := range []string{"", " ", "-", "NA", "1x", "1.2.3", "1e", "1e+", "1e99", "1e1000", "1 2", "0.5é", "1,5"} {
		if count, size := Run(make([]float32, 3), "7;"+cell+";8", ';', '.'); count != 1 || size != 2 {
			t.Errorf("%q: took %d cells and %d bytes", cell, count, size)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for _, digits := range []int{6, -1} {
		random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, 10_000)
		for i := range texts {
			texts[i] = strconv.FormatFloat(random.Float64(), 'f', digits, 64)
		}
		line, numbers := strings.Join(texts, "\t"), make([]float32, len(texts))
		b.Run(strconv.Itoa(digits), func(b *testing.B) {
			for b.Loop() {
				Run(numbers, line, '\t', '.')
			}
		})
	}
}
