package metrics

import (
	"cmp"
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// mostTypePairs bounds the groups of a graph whose nodes have many sets of types.
const mostTypePairs = 100

// scoring says how rows of one kind are measured.
type scoring[R pair] struct {
	measures   []measure[R]
	isPositive func(R) bool
	// tooFew says that the rows of a pair of types, or of a range of degrees, leave its metrics undefined.
	tooFew func([]R) bool
	// addSizes, if set, says how many rows a pair of types has.
	addSizes func(Values, []R)
}

// micro gives the micro averages: the metrics of all rows together.
func (s scoring[R]) micro(rows []R) Values {
	values := Values{}
	for _, m := range s.measures {
		if m.MeanOf == "" {
			values[m.Name] = Number(m.formula(rows, nil))
		}
	}
	return values
}

// overall gives the micro averages and the means over relations.
func (s scoring[R]) overall(rows []R) Values {
	values, relations := s.micro(rows), inOrder(byRelation(rows))
	for _, m := range s.measures {
		if m.MeanOf == "" {
			continue
		}
		each := []Number{values[m.MeanOf]}
		if len(relations) > 1 {
			each = each[:0]
			for _, part := range relations {
				each = append(each, Number(s.formulaOf(m.MeanOf)(part, nil)))
			}
		}
		values[m.Name] = Mean(each)
	}
	return values
}

func (s scoring[R]) formulaOf(name string) formula[R] {
	return s.measures[slices.IndexFunc(s.measures, func(m measure[R]) bool { return m.Name == name })].formula
}

func (s scoring[R]) evaluate(all *graph.Graph, rows []R) Evaluation {
	e := Evaluation{
		Metrics: s.overall(rows), ByRelation: map[string]Values{}, ByGroup: map[string]Values{},
		ByDegree: map[string]Values{},
	}
	for relation, part := range byRelation(rows) {
		e.ByRelation[all.Relations[relation].Name] = s.micro(part)
	}
	for types, part := range s.byTypes(all.Schema, rows) {
		e.ByGroup[types] = s.overall(s.ifEnough(part))
		if s.addSizes != nil {
			s.addSizes(e.ByGroup[types], part)
		}
	}
	for category, part := range byCategory(all, rows) {
		e.ByGroup[category] = s.overall(part)
	}
	shape := shapeOf(all)
	for bin, part := range partition(rows, func(r R) int { return shape.degreeBin(all, r.triple()) }) {
		e.ByDegree[DegreeBins[bin]] = s.micro(s.ifEnough(part))
	}
	return e
}

func (s scoring[R]) ifEnough(rows []R) []R {
	if s.tooFew(rows) {
		return nil
	}
	return rows
}

func byCategory[R pair](all *graph.Graph, rows []R) map[string][]R {
	categories := shapeOf(all).categories
	return partition(rows, func(r R) string { return categories[r.triple().Relation] })
}

// byTypes groups rows by the types of their ends, and keeps the groups with the most positives.
func (s scoring[R]) byTypes(schema *graph.Schema, rows []R) map[string][]R {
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
			if s.isPositive(r) {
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
