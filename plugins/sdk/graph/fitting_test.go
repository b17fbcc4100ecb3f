package graph

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func randomSchema(rng *rand.Rand) *Schema {
	s := &Schema{Types: []string{"a", "b", "c"}, TypeSets: [][]int32{{0}, {0, 2}, {1}, {2}}}
	for range 12 {
		s.TypeSetOf = append(s.TypeSetOf, rng.Int32N(4))
	}
	r := Relation{Symmetric: rng.IntN(2) == 0}
	for range 1 + rng.IntN(3) {
		head, tail := rng.Int32N(3), rng.Int32N(3)
		r.Joins = append(r.Joins, [2]int32{head, tail})
		if r.Symmetric {
			r.Joins = append(r.Joins, [2]int32{tail, head})
		}
	}
	s.Relations = []Relation{r}
	return s
}

func TestFittingAgreesWithBruteForce(t *testing.T) {
	for seed := range uint64(200) {
		s := randomSchema(rand.New(rand.NewPCG(seed, 0)))
		f, want := s.Fitting(0), map[Triple]bool{}
		for head := range int32(s.NumNodes()) {
			var tails []int32
			for tail := range int32(s.NumNodes()) {
				fits := slices.ContainsFunc(s.Relations[0].Joins, func(join [2]int32) bool {
					return slices.Contains(s.TypesOf(head), join[0]) && slices.Contains(s.TypesOf(tail), join[1])
				})
				if f.Has(head, tail) != fits {
					t.Fatalf("seed %d: Has(%d, %d) is not %v", seed, head, tail, fits)
				}
				if fits {
					tails = append(tails, tail)
				}
				if fits && head != tail {
					want[s.Canonical(Triple{head, 0, tail})] = true
				}
			}
			if got := f.Around([]int32{head}, false)[0].Candidates; !slices.Equal(got, tails) {
				t.Fatalf("seed %d: %d is opposite %v, not %v", seed, head, got, tails)
			}
		}
		gridOf := map[Triple]*Grid{}
		for _, grid := range f.Grids() {
			for row := range (Pairs{Grid: grid}).Len() {
				pair := s.Canonical(Pairs{Grid: grid}.At(row))
				if pair.Head == pair.Tail {
					continue
				}
				if !want[pair] || gridOf[pair] != nil && gridOf[pair] != grid {
					t.Fatalf("seed %d: %v does not fit, or is in two grids", seed, pair)
				}
				gridOf[pair] = grid
			}
		}
		if len(gridOf) != len(want) || f.Count() != len(want) {
			t.Fatalf("seed %d: the grids have %d pairs and Count is %d, of %d", seed, len(gridOf), f.Count(), len(want))
		}
	}
}
