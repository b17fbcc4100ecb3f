package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/zeebo/xxh3"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// everyRepeat stands for the repeat in the streams that all repeats share.
const everyRepeat = -1

// stream is the random stream of one purpose, so that no draw shifts the draws of another.
func stream(seed int64, repeat int, purpose ...any) *rand.Rand {
	h := xxh3.HashString128(fmt.Sprintln(seed, repeat, purpose))
	return rand.New(rand.NewPCG(h.Hi, h.Lo))
}

func hashOf(t graph.Triple) uint64 {
	return rand.NewPCG(uint64(t.Head)<<32|uint64(t.Tail), uint64(t.Relation)).Uint64()
}

// shuffled is a copy of a list in random order.
func shuffled[T any](list []T, rng *rand.Rand) []T {
	list = slices.Clone(list)
	rng.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

// filter is a copy of a list with the items that pass the test.
func filter[T any](list []T, keep func(T) bool) []T {
	var kept []T
	for _, item := range list {
		if keep(item) {
			kept = append(kept, item)
		}
	}
	return kept
}

func always[T any](T) bool { return true }

// byRelation copies a list into one group for each relation that it holds, in their order.
func byRelation(list []graph.Triple) [][]graph.Triple {
	var groups [][]graph.Triple
	for _, t := range list {
		for int(t.Relation) >= len(groups) {
			groups = append(groups, nil)
		}
		groups[t.Relation] = append(groups[t.Relation], t)
	}
	return slices.DeleteFunc(groups, func(group []graph.Triple) bool { return group == nil })
}

// set is a set of triples.
type set map[graph.Triple]bool

func setOf(list []graph.Triple) set {
	s := make(set, len(list))
	for _, t := range list {
		s[t] = true
	}
	return s
}
