package intern

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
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
