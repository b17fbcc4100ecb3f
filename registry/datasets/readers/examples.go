package readers

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
)

// unnamedRelation is the relation of a file of examples that names none, or empty if that is unclear.
func unnamedRelation(d *datasets.Dataset, in *input) string {
	if in.Settings.Relation == "" && len(d.Relations) == 1 {
		return d.Relations[0].Name
	}
	return in.Settings.Relation
}

// checkLabels refuses labels that contradict each other or that are about another graph.
func (d *draft) checkLabels(ctx context.Context, dataset *datasets.Dataset) error {
	in := d.input(roleLabels)
	if in == nil {
		return nil
	}
	if at := slices.Index(d.curated.marks, markedTrue|markedFalse); at >= 0 {
		return contradiction(ctx, dataset, d.with(roleLabels), d.curated.At(at))
	}
	linked := make([]bool, dataset.NumNodes())
	for i, head := range dataset.Edges.Head {
		linked[head], linked[dataset.Edges.Tail[i]] = true, true
	}
	labels, unlinked := dataset.Labels, 0
	for i, head := range labels.Head {
		if !linked[head] || !linked[labels.Tail[i]] {
			unlinked++
		}
	}
	if unlinked == labels.Len() {
		return in.Problem(0, "has no pair whose nodes both have an edge in the graph, "+
			"where an identifier looks like %.60q; use the graph's identifiers",
			dataset.IDs.At(int(dataset.Edges.Head[0])))
	}
	for r, relation := range dataset.Relations {
		if from, to := dataset.Edges.Span(int32(r)); from == to {
			d.notef("the relation %q has labels and no edge in the graph", relation.Name)
		}
	}
	d.noteCount(unlinked, "labelled pairs with a node that has no edge in the graph")
	return nil
}

// contradiction finds the two lines that label a triple both ways.
func contradiction(ctx context.Context, d *datasets.Dataset, labels []*input, t sdk.Triple) error {
	var files [2]*input
	var lines [2]int
	last := formats.True
	for _, in := range labels {
		err := in.statements(ctx, func(e *formats.Edge) error {
			relation, err := in.relationOf(e, unnamedRelation(d, in))
			if found, ok := d.FindTriple(e.Head.ID, relation, e.Tail.ID); ok && found == t {
				files[e.Class], lines[e.Class], last = in, e.Line, e.Class
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	place := func(class formats.Class) string {
		if files[class] == files[last] {
			return fmt.Sprint("line ", lines[class])
		}
		return fmt.Sprintf("line %d of %s", lines[class], files[class].Name())
	}
	return files[last].Problem(lines[last], "contradictory labels: %s is true on %s and false on %s; keep one of them",
		spell(d, t), place(formats.True), place(formats.False))
}

func spell(d *datasets.Dataset, t sdk.Triple) string {
	return fmt.Sprintf("%q %q %q", d.IDs.At(int(t.Head)), d.Relations[t.Relation].Name, d.IDs.At(int(t.Tail)))
}

func (b *builder) readExternal(ctx context.Context, d *datasets.Dataset) error {
	for _, in := range b.inputs {
		name, isExternal := strings.CutPrefix(in.Role, roleExternal)
		if !isExternal || in != b.input(in.Role) {
			continue
		}
		var read edgeList
		lacking := map[string]bool{}
		for _, part := range b.with(in.Role, roleFalseExternal+name) {
			from := read.Len()
			if err := readPairs(ctx, d, part, &read, lacking); err != nil {
				return err
			}
			classes := attributes{marks: read.marks[from:]}
			own := sortedList(d, edgeList{Triples: read.Slice(from, read.Len()), attributes: classes})
			b.externalPairs[part] = examplesOf(own)
			b.notes = append(b.notes, part.Notes...)
		}
		list, unmatched := sortedList(d, read), len(lacking)
		set := datasets.External{Name: name, Unmatched: unmatched}
		set.Known = list.keep(func(i int) bool { return !d.Knows(list.At(i)) })
		set.Examples = examplesOf(list)
		if !slices.Contains(set.Labels, 1) {
			return in.Problem(0,
				"has no true pair to score: the dataset already knows %d of its pairs, and lacks a node of %d; "+
					"its identifiers must be the graph's, such as %.60q", set.Known, unmatched, d.IDs.At(int(d.Edges.Head[0])))
		}
		b.noteCount(set.Known, "external set %s: pairs left out because the dataset knows them", name)
		b.noteCount(unmatched, "external set %s: pairs left out because the graph lacks one of their nodes", name)
		b.noteCount(bulk.Count(list.marks, markedTrue|markedFalse),
			"external set %s: pairs that are both true and false, and count as true", name)
		d.External = append(d.External, set)
	}
	return nil
}

// readPairs adds examples about a finished graph to list, or to lacking if it lacks one of their nodes.
func readPairs(ctx context.Context, d *datasets.Dataset, in *input, list *edgeList, lacking map[string]bool) error {
	allFalse := strings.HasPrefix(in.Role, roleFalseExternal)
	return in.statements(ctx, func(e *formats.Edge) error {
		if allFalse {
			e.Class = formats.False
		}
		relation, err := in.relationOf(e, unnamedRelation(d, in))
		if err != nil {
			return err
		}
		if _, found := d.FindRelation(relation); !found {
			return in.Problem(e.Line, "%s", problem.Unknown("relation", relation, d.RelationNames()))
		}
		if t, found := d.FindTriple(e.Head.ID, relation, e.Tail.ID); found {
			list.Append(t)
			list.marks = append(list.marks, classMark(e.Class))
		} else {
			lacking[e.Head.ID+"\n"+relation+"\n"+e.Tail.ID] = true
		}
		return nil
	})
}

// sortedList is a sorted copy of some canonical triples, each once.
func sortedList(d *datasets.Dataset, list edgeList) edgeList {
	return merger{symmetric: make([]bool, len(d.Relations)), threads: 1}.merge([]edgeList{list})
}
