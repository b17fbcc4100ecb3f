package ranking

import (
	"maps"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// queryKey is a node under a relation. Where the relation has no direction, it is the same at either end.
type queryKey struct {
	relation, node int32
	seeksHead      bool
}

func (s *Search) keyOf(t graph.Triple, seeksHead bool) queryKey {
	key := queryKey{t.Relation, t.Head, seeksHead && !s.Schema.Relations[t.Relation].Symmetric}
	if seeksHead {
		key.node = t.Tail
	}
	return key
}

func (s *Search) seeks(t graph.Triple, head bool) bool { return s.Seeks == nil || s.Seeks(t, head) }

// numberQueries gives each rank the number of its query, in the order of the triples.
func (s *Search) numberQueries(r metrics.Ranked) {
	numbers := map[queryKey]int32{}
	for i := range r.Len() {
		for side, ranks := range [][]float64{r.HeadRanks, r.TailRanks} {
			if math.IsNaN(ranks[i]) {
				continue
			}
			key := s.keyOf(r.At(i), side == 0)
			if _, found := numbers[key]; !found {
				numbers[key] = int32(len(numbers))
			}
			r.Standings[side][i].Query = numbers[key]
		}
	}
}

// Limit has the search seek only the answers of up to most queries, which a hash picks. It gives the triples that
// these ask about, and the number of all queries.
func (s *Search) Limit(triples graph.Triples, most int) (kept graph.Triples, queries int) {
	hashes := map[queryKey]uint64{}
	for i := range triples.Len() {
		for _, head := range []bool{true, false} {
			if t := s.Schema.Oriented(triples.At(i)); s.seeks(t, head) {
				key := s.keyOf(t, head)
				side := uint64(number.OneIf(key.seeksHead))
				hashes[key] = rand.NewPCG(uint64(key.relation)<<32|uint64(key.node), side).Uint64()
			}
		}
	}
	if len(hashes) <= most {
		return triples, len(hashes)
	}
	last, all := slices.Sorted(maps.Values(hashes))[most-1], *s
	s.Seeks = func(t graph.Triple, head bool) bool { return all.seeks(t, head) && hashes[all.keyOf(t, head)] <= last }
	return triples.Filter(func(i int) bool {
		t := s.Schema.Oriented(triples.At(i))
		return s.Seeks(t, true) || s.Seeks(t, false)
	}), len(hashes)
}
