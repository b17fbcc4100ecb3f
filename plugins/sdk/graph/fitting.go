package graph

import (
	"fmt"
	"slices"
)

// Fitting is the set of pairs that fit a relation: those whose ends have the two types of one of its joins.
// Typed negatives, typed ranks and predictions all come from it.
type Fitting struct {
	schema   *Schema
	relation int32
	// joins gives each join its position in the relation's list.
	joins map[[2]int32]int
}

// Fitting gives the pairs that fit a relation.
func (s *Schema) Fitting(relation int32) Fitting {
	f := Fitting{s, relation, map[[2]int32]int{}}
	for i, join := range s.Relations[relation].Joins {
		f.joins[join] = i
	}
	return f
}

// Join gives the position of a join that fits two nodes, always the same one, or -1.
func (f Fitting) Join(head, tail int32) int {
	for _, headType := range f.schema.TypesOf(head) {
		for _, tailType := range f.schema.TypesOf(tail) {
			if i, found := f.joins[[2]int32{headType, tailType}]; found {
				return i
			}
		}
	}
	return -1
}

// Has reports whether a pair fits.
func (f Fitting) Has(head, tail int32) bool { return f.Join(head, tail) >= 0 }

// HasEnd reports whether a node is the head, or else the tail, of some pair that fits.
func (f Fitting) HasEnd(node int32, asTail bool) bool {
	return slices.Contains(f.typesOpposite(f.schema.TypesOf(node), asTail), true)
}

// typesOpposite marks the types that the relation joins to some types at one end.
func (f Fitting) typesOpposite(types []int32, areTails bool) []bool {
	opposite := make([]bool, len(f.schema.Types))
	for _, join := range f.schema.Relations[f.relation].Joins {
		if areTails {
			join[0], join[1] = join[1], join[0]
		}
		if slices.Contains(types, join[0]) {
			opposite[join[1]] = true
		}
	}
	return opposite
}

// Around gives the pairs that have one of some anchors as their head, or else as their tail. Anchors with the same
// candidates share a grid, in which they keep their order. An anchor that fits no join gets a grid without candidates.
func (f Fitting) Around(anchors []int32, areTails bool) []*Grid {
	var grids []*Grid
	bySet, byTypes := map[int32]*Grid{}, map[string]*Grid{}
	for _, anchor := range anchors {
		set := f.schema.TypeSetOf[anchor]
		if bySet[set] == nil {
			opposite := f.typesOpposite(f.schema.TypeSets[set], areTails)
			key := fmt.Sprint(opposite)
			if byTypes[key] == nil {
				byTypes[key] = &Grid{Relation: f.relation, AnchorsAreTails: areTails, Candidates: f.schema.nodesOf(opposite)}
				grids = append(grids, byTypes[key])
			}
			bySet[set] = byTypes[key]
		}
		bySet[set].Anchors = append(bySet[set].Anchors, anchor)
	}
	return grids
}

// Ends is [Schema.Sides], but keeps the two sides of a two-sided symmetric relation apart.
func (f Fitting) Ends() (heads, tails []int32) {
	heads, tails = f.schema.Sides(f.relation)
	if r := f.schema.Relations[f.relation]; r.TwoSided() {
		heads = slices.DeleteFunc(heads, func(node int32) bool { return !f.schema.onHeadSide(r, node) })
		tails = slices.DeleteFunc(tails, func(node int32) bool { return f.schema.onHeadSide(r, node) })
	}
	return heads, tails
}

// Grids gives all pairs that fit, with heads as anchors, and no pair in two grids. A pair of a symmetric relation
// stands one way round, with its head first if the relation is two-sided. Only a pair of two anchors of one grid stands
// both ways, and such an anchor also stands opposite itself.
func (f Fitting) Grids() []*Grid {
	heads, _ := f.Ends()
	grids := f.Around(heads, false)
	if !f.schema.Relations[f.relation].Symmetric {
		return grids
	}
	done := make([]bool, f.schema.NumNodes())
	for _, grid := range grids {
		grid.Candidates = slices.DeleteFunc(grid.Candidates, func(node int32) bool { return done[node] })
		for _, anchor := range grid.Anchors {
			done[anchor] = true
		}
	}
	return slices.DeleteFunc(grids, func(grid *Grid) bool { return len(grid.Candidates) == 0 })
}

// Count is the number of pairs of two different nodes that fit. A symmetric relation's count once.
func (f Fitting) Count() int {
	sizes := make([]int, len(f.schema.TypeSets))
	for _, set := range f.schema.TypeSetOf {
		sizes[set]++
	}
	pairs := 0
	for heads, types := range f.schema.TypeSets {
		for tails, fits := range f.schema.setsWith(f.typesOpposite(types, false)) {
			switch {
			case fits && heads == tails:
				pairs += sizes[heads] * (sizes[heads] - 1)
			case fits:
				pairs += sizes[heads] * sizes[tails]
			}
		}
	}
	if f.schema.Relations[f.relation].Symmetric {
		return pairs / 2
	}
	return pairs
}

// Sides lists, in ascending order, the nodes that may be the head of a relation, and those that may be its tail.
// Not every pair of them fits: see [Fitting].
func (s *Schema) Sides(relation int32) (heads, tails []int32) {
	isHead, isTail := make([]bool, len(s.Types)), make([]bool, len(s.Types))
	for _, join := range s.Relations[relation].Joins {
		isHead[join[0]], isTail[join[1]] = true, true
	}
	return s.nodesOf(isHead), s.nodesOf(isTail)
}

// setsWith marks the sets of types that hold one of the marked types.
func (s *Schema) setsWith(marked []bool) []bool {
	sets := make([]bool, len(s.TypeSets))
	for set, types := range s.TypeSets {
		sets[set] = slices.ContainsFunc(types, func(t int32) bool { return marked[t] })
	}
	return sets
}

// nodesOf lists the nodes that have one of the marked types.
func (s *Schema) nodesOf(marked []bool) (nodes []int32) {
	sets := s.setsWith(marked)
	for node, set := range s.TypeSetOf {
		if sets[set] {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

// TwoSided reports whether a symmetric relation has a head side and a tail side all the same.
func (r Relation) TwoSided() bool { return len(r.HeadTypes) > 0 }

func (s *Schema) onHeadSide(r Relation, node int32) bool {
	return slices.ContainsFunc(s.TypesOf(node), func(t int32) bool { return slices.Contains(r.HeadTypes, t) })
}

// Oriented is t with its head first. That differs from [Schema.Canonical] only in a two-sided symmetric relation.
func (s *Schema) Oriented(t Triple) Triple {
	if r := s.Relations[t.Relation]; r.TwoSided() && s.onHeadSide(r, t.Tail) && !s.onHeadSide(r, t.Head) {
		t.Head, t.Tail = t.Tail, t.Head
	}
	return t
}
