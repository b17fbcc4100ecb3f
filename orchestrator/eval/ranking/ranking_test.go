package ranking

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

const nodes = 23

// world is a random graph of two types, with a directed and a symmetric relation.
func world(random *rand.Rand) (schema *graph.Schema, known, test graph.Triples) {
	schema = &graph.Schema{
		Types: []string{"a", "b"}, TypeSets: [][]int32{{0}, {1}},
		Relations: []graph.Relation{
			{Name: "r", Joins: [][2]int32{{0, 1}}}, {Name: "s", Symmetric: true, Joins: [][2]int32{{0, 0}}},
		},
	}
	for node := range int32(nodes) {
		schema.TypeSetOf = append(schema.TypeSetOf, node%2)
	}
	var all, some []graph.Triple
	for range 120 {
		t := schema.Canonical(graph.Triple{
			Head: random.Int32N(nodes), Relation: random.Int32N(2), Tail: random.Int32N(nodes),
		})
		all = append(all, t)
		if random.IntN(3) == 0 {
			some = append(some, t)
		}
	}
	return schema, graph.SortedSet(all), graph.SortedSet(some)
}

type scoreFunc func(graph.Triple) float32

func randomScores(schema *graph.Schema, seed uint64, levels int) scoreFunc {
	return func(t graph.Triple) float32 {
		t = schema.Canonical(t)
		return float32(rand.New(rand.NewPCG(seed, uint64((t.Head*nodes+t.Tail)*2+t.Relation))).IntN(levels))
	}
}

func (f scoreFunc) scorer(_ context.Context, pairs graph.Pairs, scores []float32) error {
	for i := range scores {
		scores[i] = f(pairs.At(i))
	}
	return nil
}

// othersOf lists, by brute force, the triples that one end of t is ranked against.
func othersOf(s *Search, t graph.Triple, replaceHead bool) (others []graph.Triple) {
	fitting, anchor := s.Schema.Fitting(t.Relation), t.Head
	if replaceHead {
		anchor = t.Tail
	}
	for node := range int32(s.Schema.NumNodes()) {
		other := graph.Triple{Head: t.Head, Relation: t.Relation, Tail: node}
		if replaceHead {
			other = graph.Triple{Head: node, Relation: t.Relation, Tail: t.Tail}
		}
		fits := fitting.Has(other.Head, other.Tail) ||
			!fitting.HasEnd(anchor, replaceHead) && fitting.HasEnd(node, !replaceHead)
		if _, known := s.Known.Search(s.Schema.Canonical(other)); !known && (fits || !s.Typed) {
			others = append(others, other)
		}
	}
	return others
}

func bruteRank(t graph.Triple, others []graph.Triple, score scoreFunc) float64 {
	rank := 1.0
	for _, other := range others {
		rank += float64(1+cmp.Compare(score(other), score(t))) / 2
	}
	return rank
}

func TestRanksEqualBruteForce(t *testing.T) {
	for seed := range uint64(40) {
		schema, known, test := world(rand.New(rand.NewPCG(seed, 0)))
		score := randomScores(schema, seed, []int{1, 4, 1000}[seed%3])
		search := &Search{Schema: schema, Known: known, Typed: seed%2 == 0, Score: score.scorer, Workers: 3}
		ranked, err := search.Rank(t.Context(), test, Rerank{})
		if err != nil {
			t.Fatal(err)
		}
		for i := range test.Len() {
			for side, got := range []float64{ranked.HeadRanks[i], ranked.TailRanks[i]} {
				others := othersOf(search, test.At(i), side == 0)
				if want := bruteRank(test.At(i), others, score); got != want {
					t.Fatalf("seed %d, %v, side %d: rank %v, want %v", seed, test.At(i), side, got, want)
				}
				if n := float64(len(others) + 1); seed%3 == 0 && got != (n+1)/2 {
					t.Fatalf("constant scores give the rank %v among %v", got, n)
				}
			}
		}
	}
}

func TestRerankingOrdersTheShortlistAlone(t *testing.T) {
	const top = 6
	for seed := range uint64(20) {
		schema, known, test := world(rand.New(rand.NewPCG(seed, 1)))
		first, second := randomScores(schema, seed, 1<<20), randomScores(schema, seed+100, 5)
		search := &Search{Schema: schema, Known: known, Score: first.scorer}
		blend := float32(seed%2) / (1 << 18)
		blended := func(t graph.Triple) float32 { return second(t) + blend*first(t) }
		ranked, err := search.Rank(t.Context(), test, Rerank{top, second.scorer, float64(blend)})
		if err != nil {
			t.Fatal(err)
		}
		for i := range test.Len() {
			others := othersOf(search, test.At(i), false)
			want := bruteRank(test.At(i), others, first)
			if want <= top {
				slices.SortFunc(others, func(a, b graph.Triple) int { return cmp.Compare(first(b), first(a)) })
				want = bruteRank(test.At(i), others[:top-1], blended)
			}
			if ranked.TailRanks[i] != want {
				t.Fatalf("seed %d, %v: rank %v, want %v", seed, test.At(i), ranked.TailRanks[i], want)
			}
		}
	}
}

func TestHardNegativesAreNeverKnown(t *testing.T) {
	schema, known, positives := world(rand.New(rand.NewPCG(1, 2)))
	search := &Search{Schema: schema, Known: known, Score: randomScores(schema, 1, 1000).scorer, Workers: 2}
	reached, others, err := search.HardNegatives(t.Context(), positives, 10, 3, 1)
	if err != nil || reached.Len() == 0 || others.Len() < reached.Len() {
		t.Fatalf("%d positives, %d negatives, error %v", reached.Len(), others.Len(), err)
	}
	for i := range others.Len() {
		if _, found := known.Search(others.At(i)); found {
			t.Errorf("the negative %v is a known triple", others.At(i))
		}
	}
}

func TestBestEqualsSorting(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 0))
	for range 200 {
		var scores, excluded, want []int
		for at := range random.IntN(40) {
			scores = append(scores, random.IntN(8))
			if random.IntN(4) == 0 {
				excluded = append(excluded, at)
			} else {
				want = append(want, at)
			}
		}
		k := random.IntN(12)
		slices.SortStableFunc(want, func(a, b int) int { return scores[b] - scores[a] })
		if got := Best(scores, excluded, k); !slices.Equal(got, want[:min(k, len(want))]) {
			t.Fatalf("the best %d of %v without %v: got %v", k, scores, excluded, got)
		}
	}
}

func TestTheOwnNodeIsNoCandidateAndOnlySoughtEndsAreRanked(t *testing.T) {
	schema, _, _ := world(rand.New(rand.NewPCG(1, 0)))
	ownFirst := scoreFunc(func(t graph.Triple) float32 {
		return float32(2*number.OneIf(t.Head == t.Tail) + number.OneIf(t.Head+t.Tail == 1))
	})
	test := graph.TriplesOf(graph.Triple{Head: 0, Tail: 1})
	for known, want := range map[graph.Triple]float64{{Head: 2, Tail: 3}: 1, {Head: 2, Tail: 2}: 2} {
		search := &Search{
			Schema: schema, Known: graph.TriplesOf(known), Score: ownFirst.scorer, SparesAnchor: true,
			Seeks: func(_ graph.Triple, head bool) bool { return !head },
		}
		ranked, err := search.Rank(t.Context(), test, Rerank{})
		if err != nil || ranked.TailRanks[0] != want || !math.IsNaN(ranked.HeadRanks[0]) {
			t.Errorf("with the known edge %v: got %+v (%v), want the tail rank %v alone", known, ranked, err, want)
		}
	}
}
