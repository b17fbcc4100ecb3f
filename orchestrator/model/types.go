package model

import (
	"cmp"
	"maps"
	"slices"

	"github.com/linklab/linklab/internal/problem"

	"github.com/linklab/linklab/plugins/sdk"
)

// giveTypes takes the types that the new graph states, if the model's were stated too. Otherwise an old node keeps
// its own, and a new one gets those that most old nodes have at its place in an edge or, if it has no edge, that most
// nodes have in a table with a row for it.
func (a *alignment) giveTypes(g *sdk.Graph, tables sdk.Tables) {
	if !a.old.InferredTypes && !a.new.InferredTypes {
		a.takeStatedTypes()
		return
	}
	setOf := slices.Repeat([]int32{-1}, g.NumNodes())
	for node, number := range a.nodes {
		if number >= 0 {
			setOf[number] = a.old.TypeSetOf[node]
		}
	}
	fillTypes(setOf, a.old.Graph, g)
	for _, t := range tables {
		fillTypesOfTable(setOf, t)
	}
	for node, set := range setOf {
		if set < 0 {
			set = a.typeSet([]string{"unknown"})
		}
		a.schema.TypeSetOf[node] = set
	}
}

// fillTypesOfTable gives a table's nodes that have the set -1 the set that most of its other nodes have.
func fillTypesOfTable(setOf []int32, t *sdk.Table) {
	counts := map[int32]int{}
	for _, node := range t.Nodes {
		if setOf[node] >= 0 {
			counts[setOf[node]]++
		}
	}
	if len(counts) == 0 {
		return
	}
	usual := commonest(counts)
	for _, node := range t.Nodes {
		if setOf[node] < 0 {
			setOf[node] = usual
		}
	}
}

// commonest is the set with the highest count, the first of equals.
func commonest(counts map[int32]int) int32 {
	byCount := func(a, b int32) int { return cmp.Compare(counts[a], counts[b]) }
	return slices.MaxFunc(slices.Sorted(maps.Keys(counts)), byCount)
}

// TypedLike gives a graph's schema to other edges among its nodes. A node without an edge in that graph gets the types
// that most of its nodes have at the same place in an edge.
func TypedLike(old *sdk.Graph, edges sdk.Triples) *sdk.Schema {
	schema := *old.Schema
	schema.TypeSetOf = slices.Repeat([]int32{-1}, old.NumNodes())
	eachEnd(old, func(node, _ int32, _ place) { schema.TypeSetOf[node] = old.TypeSetOf[node] })
	fillTypes(schema.TypeSetOf, old, &sdk.Graph{Schema: &schema, Edges: edges})
	for node, set := range schema.TypeSetOf {
		if set < 0 {
			schema.TypeSetOf[node] = old.TypeSetOf[node]
		}
	}
	return &schema
}

// fillTypes gives the nodes of g that have the set -1 the set that most nodes of old have at their place in an edge.
func fillTypes(setOf []int32, old, g *sdk.Graph) {
	var usual map[place]int32
	if slices.Contains(setOf, -1) {
		usual = usualTypes(old)
	}
	// First by the type of the other end, which tells the sides of a symmetric relation apart.
	for _, byOtherEnd := range []bool{true, false} {
		eachEnd(g, func(node, other int32, at place) {
			if setOf[node] >= 0 {
				return
			}
			if byOtherEnd {
				at.other = setOf[other]
			}
			if set, found := usual[at]; found && (!byOtherEnd || at.other >= 0) {
				setOf[node] = set
			}
		})
	}
}

func (a *alignment) takeStatedTypes() {
	sets := make([]int32, len(a.new.TypeSets))
	for set, types := range a.new.TypeSets {
		var names []string
		for _, t := range types {
			names = append(names, a.new.Types[t])
		}
		sets[set] = a.typeSet(names)
	}
	for node, set := range a.new.TypeSetOf {
		a.schema.TypeSetOf[node] = sets[set]
	}
}

// typeSet numbers a set of types, and adds to the schema what it lacks.
func (a *alignment) typeSet(names []string) int32 {
	s := a.schema
	var set []int32
	for _, name := range names {
		if !slices.Contains(s.Types, name) {
			s.Types = append(s.Types, name)
		}
		set = append(set, int32(slices.Index(s.Types, name)))
	}
	slices.Sort(set)
	number := slices.IndexFunc(s.TypeSets, func(other []int32) bool { return slices.Equal(other, set) })
	if number < 0 {
		number = len(s.TypeSets)
		s.TypeSets = append(s.TypeSets, set)
	}
	return int32(number)
}

// place is an end of a relation, opposite a set of types or, with -1, any.
type place struct {
	relation int32
	isTail   bool
	other    int32
}

func eachEnd(g *sdk.Graph, visit func(node, other int32, at place)) {
	for i := range g.Edges.Len() {
		t := g.Edges.At(i)
		visit(t.Head, t.Tail, place{t.Relation, false, -1})
		visit(t.Tail, t.Head, place{t.Relation, !g.Relations[t.Relation].Symmetric, -1})
	}
}

// usualTypes gives the commonest set of types at each place.
func usualTypes(g *sdk.Graph) map[place]int32 {
	counts := map[place]map[int32]int{}
	eachEnd(g, func(node, other int32, at place) {
		for _, at.other = range [2]int32{-1, g.TypeSetOf[other]} {
			if counts[at] == nil {
				counts[at] = map[int32]int{}
			}
			counts[at][g.TypeSetOf[node]]++
		}
	})
	usual := map[place]int32{}
	for at, sets := range counts {
		usual[at] = commonest(sets)
	}
	return usual
}

// checkTypes refuses a graph in which most links of a target have other types than the model knows it to join.
func checkTypes(g *sdk.Graph, targets []int32) error {
	for _, target := range targets {
		fitting := g.Fitting(target)
		links := g.Edges.Slice(g.Edges.Span(target))
		misfits := links.Filter(func(i int) bool { return !fitting.Has(links.Head[i], links.Tail[i]) })
		if 2*misfits.Len() <= links.Len() || len(g.Relations[target].Joins) == 0 {
			continue
		}
		relation, t := g.Relations[target], misfits.At(0)
		typeOf := func(node int32) string { return g.Types[g.TypesOf(node)[0]] }
		return problem.New("the model knows %q to lead from %s to %s, and here %d of its %d links do not, as from %s to %s; "+
			"rename the types, or turn the ends round", relation.Name, g.Types[relation.Joins[0][0]],
			g.Types[relation.Joins[0][1]], misfits.Len(), links.Len(), typeOf(t.Head), typeOf(t.Tail))
	}
	return nil
}
