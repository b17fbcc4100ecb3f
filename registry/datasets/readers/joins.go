package readers

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/internal/nodetypes"
)

// findAllJoins counts labels of both classes, so that the joins tell no label.
func findAllJoins(d *datasets.Dataset, threads int) {
	bulk.InParallel(threads, len(d.Relations), func(_ *struct{}, r int) {
		nodetypes.FindJoins(d.Schema, r, d.Edges, d.Labels.Triples)
		if len(d.Relations[r].Joins) == 0 {
			nodetypes.FindJoins(d.Schema, r, d.Negatives)
		}
	})
}

// readAllowedTypes replaces the joins of the relations that `allowed_types` names, whatever their letter case.
func (b *builder) readAllowedTypes(ctx context.Context, d *datasets.Dataset) error {
	in := b.input(roleAllowedTypes)
	if in == nil {
		return nil
	}
	allowed := map[string]nodetypes.PairSet{}
	for _, file := range b.with(roleAllowedTypes) {
		if err := readTypePairs(ctx, d, file, allowed); err != nil {
			return err
		}
	}
	var replaced []string
	for r, relation := range d.Relations {
		if joins := allowed[strings.ToLower(relation.Name)]; joins != nil {
			nodetypes.SetJoins(&d.Relations[r], maps.Clone(joins))
			replaced = append(replaced, relation.Name)
			d.StatedJoins = append(d.StatedJoins, int32(r))
		}
	}
	if len(replaced) == 0 {
		return in.Problem(0, "has no row with a relation and two types of this graph, "+
			"whose types are %s (for abbreviations, put SRDEF beside SRSTR)", listed(d.Types))
	}
	b.notef("allowed_types gives the types of the negatives of: %s", listed(replaced))
	return nil
}

// readTypePairs adds a file's pairs of the graph's types to allowed, under their relations in lower case.
func readTypePairs(ctx context.Context, d *datasets.Dataset, in *input, allowed map[string]nodetypes.PairSet) error {
	return in.statements(ctx, func(e *formats.Edge) error {
		head, hasHead := typeNumber(d, e.Head)
		tail, hasTail := typeNumber(d, e.Tail)
		relation, err := in.relationOf(e, in.Settings.Relation)
		relation = strings.ToLower(relation)
		if hasHead && hasTail {
			if allowed[relation] == nil {
				allowed[strings.Clone(relation)] = nodetypes.PairSet{}
			}
			allowed[relation][[2]int32{head, tail}] = true
		}
		return err
	})
}

// typeNumber finds a type under either of the two names that it may have.
func typeNumber(d *datasets.Dataset, t formats.Node) (int32, bool) {
	number, found := slices.BinarySearch(d.Types, t.ID)
	if !found {
		number, found = slices.BinarySearch(d.Types, t.Name)
	}
	return int32(number), found
}
