package datasets

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// pairSet is a set of pairs of numbers.
type pairSet map[[2]int32]bool

func (p pairSet) sorted() [][2]int32 {
	return slices.SortedFunc(maps.Keys(p), func(a, b [2]int32) int { return cmp.Or(cmp.Compare(a[0], b[0]), cmp.Compare(a[1], b[1])) })
}

// findAllJoins counts labels of both classes, so that the joins tell no label.
func (d *Dataset) findAllJoins(threads int) {
	inParallel(threads, len(d.Relations), func(_ *struct{}, r int) {
		if findJoins(d.Schema, r, d.Edges, d.Labels.Triples); len(d.Relations[r].Joins) == 0 {
			findJoins(d.Schema, r, d.Negatives)
		}
	})
}

// findJoins notes the types that a relation links in some lists.
func findJoins(s *sdk.Schema, relation int, lists ...sdk.Triples) {
	sets, joins := pairSet{}, pairSet{}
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
	setJoins(&s.Relations[relation], joins)
}

func addSets(sets pairSet, s *sdk.Schema, list sdk.Triples) {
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

func setJoins(relation *sdk.Relation, joins pairSet) {
	if relation.Symmetric {
		for _, join := range joins.sorted() {
			joins[[2]int32{join[1], join[0]}] = true
		}
	}
	relation.Joins = joins.sorted()
}

// readAllowedTypes replaces the joins of the relations that `allowed_types` names, whatever their letter case.
func (b *builder) readAllowedTypes(ctx context.Context, d *Dataset) error {
	in := b.input(roleAllowedTypes)
	if in == nil {
		return nil
	}
	allowed := map[string]pairSet{}
	err := in.statements(ctx, func(e *formats.Edge) error {
		head, hasHead := d.typeNumber(e.Head)
		tail, hasTail := d.typeNumber(e.Tail)
		relation, err := in.relationOf(e, in.Settings.Relation)
		if relation = strings.ToLower(relation); hasHead && hasTail {
			if allowed[relation] == nil {
				allowed[strings.Clone(relation)] = pairSet{}
			}
			allowed[relation][[2]int32{head, tail}] = true
		}
		return err
	})
	if err != nil {
		return err
	}
	var replaced []string
	for r, relation := range d.Relations {
		if joins := allowed[strings.ToLower(relation.Name)]; joins != nil {
			setJoins(&d.Relations[r], maps.Clone(joins))
			replaced, d.StatedJoins = append(replaced, relation.Name), append(d.StatedJoins, int32(r))
		}
	}
	if len(replaced) == 0 {
		return in.Problem(0, "has no row with a relation and two types of this graph, whose types are %s (for abbreviations, put SRDEF beside SRSTR)", listed(d.Types))
	}
	b.notef("allowed_types gives the types of the negatives of: %s", listed(replaced))
	return nil
}

// typeNumber finds a type under either of the two names that it may have.
func (d *Dataset) typeNumber(t formats.Node) (int32, bool) {
	number, found := slices.BinarySearch(d.Types, t.ID)
	if !found {
		number, found = slices.BinarySearch(d.Types, t.Name)
	}
	return int32(number), found
}
