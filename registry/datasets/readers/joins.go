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

// countLeanings notes which types the rows of symmetric relations have first, before merging forgets it.
func (d *draft) countLeanings() error {
	sets, _ := d.typesIn(d.setOf)
	if len(sets) == 1 || !slices.Contains(d.symmetric, true) {
		return nil
	}
	bySet := make([][]int, len(d.names))
	for r := range bySet {
		if d.symmetric[r] {
			bySet[r] = make([]int, d.nodes.sets.texts.Len())
		}
	}
	for _, part := range d.edges.parts {
		for i, r := range part.Relation {
			if leanings := bySet[r]; leanings != nil {
				leanings[d.setOf[part.Head[i]]]++
				leanings[d.setOf[part.Tail[i]]]--
			}
		}
	}
	d.leanings = map[[2]string]int{}
	for r, leanings := range bySet {
		for set, leaning := range leanings {
			for _, name := range sets[int32(set)] {
				d.leanings[[2]string{d.names[r], name}] += leaning
			}
		}
	}
	return nil
}

// findAllJoins counts labels of both classes, so that the joins tell no label.
func (d *draft) findAllJoins(data *datasets.Dataset) {
	strays := make([]int, len(data.Relations))
	bulk.InParallel(d.threads, len(data.Relations), func(_ *struct{}, r int) {
		strays[r] = nodetypes.FindJoins(data.Schema, r, data.Edges, data.Labels.Triples)
		if len(data.Relations[r].Joins) == 0 {
			nodetypes.FindJoins(data.Schema, r, data.Negatives)
		}
		d.findHeadTypes(data, r)
	})
	for r, relation := range data.Relations {
		if slices.Contains(d.mixedOrder, relation.Name) {
			data.MixedOrder = append(data.MixedOrder, int32(r))
		}
		if strays[r] > 0 {
			data.WithStrays = append(data.WithStrays, int32(r))
			d.noteCount(strays[r], "stray links of %q, which are at odds with its two sides", relation.Name)
		}
	}
}

func (d *draft) findHeadTypes(data *datasets.Dataset, r int) {
	nodetypes.FindHeadTypes(data.Schema, r, func(t int32) int {
		return d.leanings[[2]string{data.Relations[r].Name, data.Types[t]}]
	})
}

// readAllowedTypes replaces the joins of the relations that `allowed_types` names, whatever their letter case.
func (d *draft) readAllowedTypes(ctx context.Context, data *datasets.Dataset) error {
	in := d.input(roleAllowedTypes)
	if in == nil {
		return nil
	}
	allowed := map[string]nodetypes.PairSet{}
	for _, file := range d.with(roleAllowedTypes) {
		if err := readTypePairs(ctx, data, file, allowed); err != nil {
			return err
		}
	}
	var replaced []string
	for r, relation := range data.Relations {
		if joins := allowed[strings.ToLower(relation.Name)]; joins != nil {
			nodetypes.SetJoins(&data.Relations[r], maps.Clone(joins))
			d.findHeadTypes(data, r)
			data.WithStrays = slices.DeleteFunc(data.WithStrays, func(other int32) bool { return other == int32(r) })
			replaced = append(replaced, relation.Name)
			data.StatedJoins = append(data.StatedJoins, int32(r))
		}
	}
	if len(replaced) == 0 {
		return in.Problem(0, "has no row with a relation and two types of this graph, "+
			"whose types are %s (for abbreviations, put SRDEF beside SRSTR)", listed(data.Types))
	}
	d.notef("allowed_types gives the types of the negatives of: %s", listed(replaced))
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
