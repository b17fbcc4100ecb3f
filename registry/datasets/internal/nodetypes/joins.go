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

// FindJoins notes the types that a relation links in some lists. Stray links make no join, or most of the relation's
// pairs would be like them. It gives their number.
func FindJoins(s *graph.Schema, relation int, lists ...graph.Triples) (strays int) {
	links, joins := linkCounts{}, PairSet{}
	for _, list := range lists {
		links.add(s, list.Slice(list.Span(int32(relation))))
	}
	dropped := links.dropStrays(s, s.Relations[relation].Symmetric)
	for pair := range links {
		for _, join := range joinsOf(s, pair) {
			joins[join] = true
		}
	}
	SetJoins(&s.Relations[relation], joins)
	for pair, count := range dropped {
		if !slices.ContainsFunc(joinsOf(s, pair), func(join [2]int32) bool { return joins[join] }) {
			strays += count
		}
	}
	return strays
}

// joinsOf lists the pairs of types that a link between two sets of types has.
func joinsOf(s *graph.Schema, sets [2]int32) (joins [][2]int32) {
	for _, head := range s.TypeSets[sets[0]] {
		for _, tail := range s.TypeSets[sets[1]] {
			joins = append(joins, [2]int32{head, tail})
		}
	}
	return joins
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

// dropStrays applies where nearly all links join the same two sets of types. It removes and gives those of the
// others that are far sparser, which the links of a small type of its own are not.
func (l linkCounts) dropStrays(s *graph.Schema, symmetric bool) linkCounts {
	var main [2]int32
	all := 0
	for pair, count := range l {
		all += count
		if count > l[main] {
			main = pair
		}
	}
	usual := linkCounts{main: l[main]}
	turned := [2]int32{main[1], main[0]}
	if symmetric || l[turned] > mostStrays(all) {
		usual[turned] = l[turned]
	}
	along := usual.between(main, true)
	if along == all || all-along > mostStrays(all) {
		return nil
	}
	sizes := make([]float64, len(s.TypeSets))
	for _, set := range s.TypeSetOf {
		sizes[set]++
	}
	density := func(links int, pair [2]int32) float64 {
		if pair[0] == pair[1] {
			links *= 2
		}
		return float64(links) / (sizes[pair[0]] * sizes[pair[1]])
	}
	dropped := linkCounts{}
	for pair, count := range l {
		if usual[pair] == 0 && sparser*density(l.between(pair, symmetric), pair) <= density(along, main) {
			dropped[pair] = count
		}
	}
	maps.DeleteFunc(l, func(pair [2]int32, _ int) bool { return dropped[pair] > 0 })
	return dropped
}

// between counts the links from one set to another, and those back if asked to.
func (l linkCounts) between(pair [2]int32, bothWays bool) int {
	if bothWays && pair[0] != pair[1] {
		return l[pair] + l[[2]int32{pair[1], pair[0]}]
	}
	return l[pair]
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
