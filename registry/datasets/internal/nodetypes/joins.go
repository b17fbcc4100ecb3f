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

// FindJoins notes the types that a relation links in some lists. The stray links of a two-sided relation make no join,
// or most of its pairs would be like them. It gives their number.
func FindJoins(s *graph.Schema, relation int, lists ...graph.Triples) (strays int) {
	links, joins := linkCounts{}, PairSet{}
	for _, list := range lists {
		links.add(s, list.Slice(list.Span(int32(relation))))
	}
	strays = links.dropStrays(s, s.Relations[relation].Symmetric)
	for pair := range links {
		for _, head := range s.TypeSets[pair[0]] {
			for _, tail := range s.TypeSets[pair[1]] {
				joins[[2]int32{head, tail}] = true
			}
		}
	}
	SetJoins(&s.Relations[relation], joins)
	return strays
}

// linkCounts counts links by the sets of types of their ends.
type linkCounts map[[2]int32]int

func (l linkCounts) add(s *graph.Schema, list graph.Triples) {
	if len(s.TypeSets) == 1 {
		list = list.Slice(0, min(1, list.Len()))
	}
	setsAt := func(i int) [2]int32 { return [2]int32{s.TypeSetOf[list.Head[i]], s.TypeSetOf[list.Tail[i]]} }
	for from, to := 0, 0; from < list.Len(); from = to {
		pair := setsAt(from)
		for to < list.Len() && setsAt(to) == pair {
			to++
		}
		l[pair] += to - from
	}
}

// dropStrays removes, from links among two sets of types, the few that stay within one or run the other way.
func (l linkCounts) dropStrays(s *graph.Schema, symmetric bool) (strays int) {
	var sets []int32
	for pair := range l {
		sets = append(sets, pair[0], pair[1])
	}
	slices.Sort(sets)
	if sets = slices.Compact(sets); len(sets) != 2 || len(l) == 1 {
		return 0
	}
	along, against := [2]int32{sets[0], sets[1]}, [2]int32{sets[1], sets[0]}
	if l[along] < l[against] {
		along, against = against, along
	}
	t := tally{across: l[along] + l[against]}
	for side, set := range sets {
		t.within[side] = l[[2]int32{set, set}]
		for _, other := range s.TypeSetOf {
			if other == set {
				t.nodes[side]++
			}
		}
	}
	if !t.twoSided() {
		return 0
	}
	maps.DeleteFunc(l, func(pair [2]int32, _ int) bool { return pair[0] == pair[1] })
	if turned := l[against]; !symmetric && float64(turned) <= strayShare*float64(t.across) {
		delete(l, against)
		return t.strays() + turned
	}
	return t.strays()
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

// FindHeadTypes notes whether a symmetric relation's joins have two sides. The heads are on the side to which the
// leanings of its types add up, or else on that of the first type.
func FindHeadTypes(s *graph.Schema, relation int, leaning func(nodeType int32) int) {
	r := &s.Relations[relation]
	r.HeadTypes = nil
	if !r.Symmetric || len(r.Joins) == 0 {
		return
	}
	var joins graph.Triples
	for _, join := range r.Joins {
		if join[0] == join[1] {
			return
		}
		joins.Append(graph.Triple{Head: join[0], Tail: join[1]})
	}
	c := newColouring(joins)
	if c.colourByLinks(); c.tally().strays() > 0 {
		return
	}
	for _, component := range c.components {
		c.turnIf(component, c.vote(component, func(i int32) int { return leaning(c.nodes[i]) }))
	}
	colours := make([]int8, len(s.Types))
	for i, t := range c.nodes {
		colours[t] = c.colours[i]
	}
	for _, set := range s.TypeSets {
		has := func(colour int8) bool {
			return slices.ContainsFunc(set, func(t int32) bool { return colours[t] == colour })
		}
		if has(headColour) && has(tailColour) {
			return
		}
	}
	r.HeadTypes = slices.DeleteFunc(c.nodes, func(t int32) bool { return colours[t] != headColour })
}
