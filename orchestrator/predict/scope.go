package predict

import (
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Scope is the pairs among which links are sought: grids of some anchors and the nodes whose types fit.
type Scope []*graph.Grid

// Pairs counts those of all its grids.
func (s Scope) Pairs() (pairs int) {
	for _, grid := range s {
		pairs += len(grid.Anchors) * len(grid.Candidates)
	}
	return pairs
}

// mostPairs bounds a search to what ends within hours.
const mostPairs = 2_000_000_000

func checkPairs(pairs int) error {
	if pairs <= mostPairs {
		return nil
	}
	return problem.New("there are %d pairs to score, and the limit is %d; "+
		"narrow them with --relation, --heads, --tails or --pairs", pairs, mostPairs)
}

// Everything is the scope of all typed pairs of the relations.
func (d Domain) Everything(relations []int32) (Scope, error) {
	pairs := 0
	for _, relation := range relations {
		pairs += d.Fitting(relation).Count()
	}
	if err := checkPairs(pairs); err != nil {
		return nil, err
	}
	var scope Scope
	for _, relation := range relations {
		scope = append(scope, d.Fitting(relation).Grids()...)
	}
	return scope, nil
}

// CheckEnd refuses a node that is never that end of one of the relations.
func (d Domain) CheckEnd(node int32, end End, relations []int32) error {
	if d.Fits(node, relations, end == Tail) {
		return nil
	}
	hint := ""
	if d.Fits(node, relations, end != Tail) {
		hint = map[End]string{Head: "; did you mean --tail?", Tail: "; did you mean --head?"}[end]
	}
	e := d.Entity(node)
	return problem.New("%s is of type %s, which is never the %s of %s%s",
		e.Label(), e.Type, end, d.Relations[relations[0]].Display(), hint)
}

// Fits reports whether a node's types suit a side of one of the relations.
func (d Domain) Fits(node int32, relations []int32, asTail bool) bool {
	return slices.ContainsFunc(relations, func(r int32) bool { return d.Fitting(r).HasEnd(node, asTail) })
}

// opposite lists, in ascending order, the nodes that fit a relation with one of some anchors.
func (d Domain) opposite(relation int32, anchors []int32, areTails bool) (nodes []int32) {
	for _, grid := range d.Fitting(relation).Around(anchors, areTails) {
		nodes = append(nodes, grid.Candidates...)
	}
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

// starts lists the nodes from which a hop may start. On a two-sided relation these are the heads, or else the tails.
func (d Domain) starts(hop Hop) (nodes []int32) {
	heads, tails := d.Fitting(hop.Relation).Ends()
	if hop.Backward {
		return tails
	}
	return heads
}
