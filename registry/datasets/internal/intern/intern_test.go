package intern

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
)

func TestNumbersAndOrderAreThoseOfAMap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	table, want := New(), map[string]int32{}
	for range 100 {
		texts, numbers := make([]string, Batch), make([]int32, Batch)
		for i := range texts {
			texts[i] = strings.Repeat("p", []int{0, 7, 8, 300}[random.IntN(4)])
			for range random.IntN(12) {
				texts[i] += []string{"\x00", "a", "\xff"}[random.IntN(3)]
			}
		}
		table.AddAll(texts, numbers)
		for i, text := range texts {
			if _, known := want[text]; !known {
				want[text] = int32(len(want))
			}
			if numbers[i] != want[text] || table.Add(text) != want[text] {
				t.Fatalf("%q is number %d, not %d", text, numbers[i], want[text])
			}
		}
	}
	order, place := table.Sorted()
	for i, text := range slices.Sorted(maps.Keys(want)) {
		if table.Text(order[i]) != text || place[want[text]] != int32(i) {
			t.Fatalf("place %d has %q, not %q", i, table.Text(order[i]), text)
		}
	}
}

// BenchmarkTable sets each quick way beside the plain one, on two million texts in random order.
func BenchmarkTable(b *testing.B) {
	table, plain := New(), map[string]int32{}
	var texts []string
	var numbers []int32
	for _, i := range rand.Perm(2 << 20) {
		text := "Gene::" + strconv.Itoa(i)
		plain[text] = table.Add(text)
		numbers = append(numbers, int32(i))
	}
	for _, number := range numbers {
		texts = append(texts, strings.Clone(table.Text(number)))
	}
	testkit.Measure(b, "number/map", func() {
		for i, text := range texts {
			numbers[i] = plain[text]
		}
	})
	testkit.Measure(b, "number/Add", func() {
		for i, text := range texts {
			numbers[i] = table.Add(text)
		}
	})
	testkit.Measure(b, "number/AddAll", func() {
		for from := 0; from < len(texts); from += Batch {
			table.AddAll(texts[from:from+Batch], numbers[from:])
		}
	})
	var joined []byte
	testkit.Measure(b, "text/Text", func() {
		joined = joined[:0]
		for _, number := range numbers {
			joined = append(joined, table.Text(number)...)
		}
	})
	testkit.Measure(b, "text/Texts", func() {
		joined = joined[:0]
		for _, text := range table.Texts(numbers) {
			joined = append(joined, text...)
		}
	})
	testkit.Measure(b, "sort/slices", func() { slices.Sort(slices.Clone(texts)) })
	testkit.Measure(b, "sort/Sorted", func() { table.Sorted() })
}
