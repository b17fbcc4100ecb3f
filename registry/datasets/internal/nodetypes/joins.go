package nodetypes

import (
	"cmp"
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// PairSet is a set of pairs of numbers.
type PairSet map[[2]int32]bool

// Sorted lists the pairs in order.
func (p PairSet) Sorted() [][2]int32 {
	return slices.SortedFunc(maps.Keys(p), func(a, b [2]int32) int {
		return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1]))
	})
}

// FindJoins notes the types that a relation links in some lists.
func FindJoins(s *graph.Schema, relation int, lists ...graph.Triples) {
	sets, joins := PairSet{}, PairSet{}
	for _, list := range lists {
		addSets(sets, s, list.Slice(list.Span(int32(relation))))
	}
	for pair := range sets {
		for _, head := range s.TypeSets[pair[0]] {
			for _, tail := range s.TypeSets[pair[1]] {
				joins[[2]int32{head, tail}] = true
			}
		}
	}
	SetJoins(&s.Relations[relation], joins)
}

func addSets(sets PairSet, s *graph.Schema, list graph.Triples) {
	if len(s.TypeSets) == 1 {
		list = list.Slice(0, min(1, list.Len()))
	}
	last := [2]int32{-1, -1}
	for i, head := range list.Head {
		if pair := [2]int32{s.TypeSetOf[head], s.TypeSetOf[list.Tail[i]]}; pair != last {
			sets[pair], last = true, pair
		}
	}
}

// SetJoins gives a relation its joins, in both directions if it is symmetric.
func SetJoins(relation *graph.Relation, joins PairSet) {
	if relation.Symmetric {
		for _, join := range joins.Sorted() {
			joins[[2]int32{join[1], join[0]}] = true
		}
	}
	relation.Joins = joins.Sorted()
}
