package metrics

import (
	"cmp"
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// mostTypePairs bounds the groups of a graph whose nodes have many sets of types.
const mostTypePairs = 100

// task says how rows of one kind are measured.
type task[R pair] struct {
	pooled func([]R) Values
	// macros are the pooled metrics that also get a mean over relations.
	macros     []string
	isPositive func(R) bool
	// tooFew says that the rows of a pair of types, or of a range of degrees, leave its metrics undefined.
	tooFew func([]R) bool
	// addSizes, if set, says how many rows a pair of types has.
	addSizes func(Values, []R)
}

// overall gives the pooled metrics and the means over relations.
func (t task[R]) overall(rows []R) Values { return t.withMacros(rows, inOrder(byRelation(rows))) }

func (t task[R]) withMacros(rows []R, relations [][]R) Values {
	values := t.pooled(rows)
	each := []Values{values}
	if len(relations) > 1 {
		each = make([]Values, len(relations))
		for i, part := range relations {
			each[i] = t.pooled(part)
		}
	}
	for _, name := range t.macros {
		values[macro+name] = Mean(column(each, name))
	}
	return values
}

func (t task[R]) evaluate(all *sdk.Graph, rows []R) Evaluation {
	e := Evaluation{Metrics: t.overall(rows), ByRelation: map[string]Values{}, ByGroup: map[string]Values{}, ByDegree: map[string]Values{}}
	for relation, part := range byRelation(rows) {
		e.ByRelation[all.Relations[relation].Name] = t.pooled(part)
	}
	for types, part := range t.byTypes(all.Schema, rows) {
		if e.ByGroup[types] = t.overall(t.ifEnough(part)); t.addSizes != nil {
			t.addSizes(e.ByGroup[types], part)
		}
	}
	for category, part := range byCategory(all, rows) {
		e.ByGroup[category] = t.overall(part)
	}
	shape := shapeOf(all)
	for bin, part := range partition(rows, func(r R) int { return shape.degreeBin(all, r.triple()) }) {
		e.ByDegree[DegreeBins[bin]] = t.pooled(t.ifEnough(part))
	}
	return e
}

func (t task[R]) ifEnough(rows []R) []R {
	if t.tooFew(rows) {
		return nil
	}
	return rows
}

func byCategory[R pair](all *sdk.Graph, rows []R) map[string][]R {
	categories := shapeOf(all).categories
	return partition(rows, func(r R) string { return categories[r.triple().Relation] })
}

// byTypes groups rows by the types of their ends, and keeps the groups with the most positives.
func (t task[R]) byTypes(schema *sdk.Schema, rows []R) map[string][]R {
	if len(schema.TypeSets) < 2 {
		return nil
	}
	type group struct {
		name      string
		rows      []R
		positives int
	}
	var groups []group
	for sets, part := range partition(rows, func(r R) [2]int32 { return typeSetsOf(schema, r.triple()) }) {
		g := group{name: typeSetName(schema, sets[0]) + "-" + typeSetName(schema, sets[1]), rows: part}
		for _, r := range part {
			if t.isPositive(r) {
				g.positives++
			}
		}
		if g.positives > 0 {
			groups = append(groups, g)
		}
	}
	slices.SortFunc(groups, func(a, b group) int {
		return cmp.Or(b.positives-a.positives, cmp.Compare(a.name, b.name), a.rows[0].triple().Compare(b.rows[0].triple()))
	})
	named := map[string][]R{}
	for _, g := range groups[:min(len(groups), mostTypePairs)] {
		named[g.name] = g.rows
	}
	return named
}

// inOrder lists a map's values by their keys, so that sums over them give the same bits each time.
func inOrder[K cmp.Ordered, V any](m map[K]V) []V {
	values := make([]V, 0, len(m))
	for _, key := range slices.Sorted(maps.Keys(m)) {
		values = append(values, m[key])
	}
	return values
}
