package datasets

import (
	"context"
	"fmt"
	"slices"
	"sort"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// FindNode gives the number of the node with an identifier.
func (d *Dataset) FindNode(id string) (int32, bool) {
	node := sort.Search(d.NumNodes(), func(i int) bool { return string(d.IDs.View(i)) >= id })
	return int32(node), node < d.NumNodes() && string(d.IDs.View(node)) == id
}

// FindRelation gives the number of the relation with a name.
func (d *Dataset) FindRelation(name string) (int32, bool) {
	relation, found := slices.BinarySearchFunc(d.Relations, name, func(r sdk.Relation, name string) int { return strings.Compare(r.Name, name) })
	return int32(relation), found
}

// findTriple gives the canonical triple of some names.
func (d *Dataset) findTriple(head, relation, tail string) (sdk.Triple, bool) {
	h, hasHead := d.FindNode(head)
	r, hasRelation := d.FindRelation(relation)
	t, hasTail := d.FindNode(tail)
	if !hasHead || !hasRelation || !hasTail {
		return sdk.Triple{}, false
	}
	return d.Canonical(sdk.Triple{Head: h, Relation: r, Tail: t}), true
}

func (d *Dataset) relationNames() (names []string) {
	for _, relation := range d.Relations {
		names = append(names, relation.Name)
	}
	return names
}

// unnamedRelation is the relation of a file of examples that names none, or empty if that is unclear.
func (d *Dataset) unnamedRelation(in *input) string {
	if in.Settings.Relation == "" && len(d.Relations) == 1 {
		return d.Relations[0].Name
	}
	return in.Settings.Relation
}

// checkLabels refuses labels that contradict each other or that are about another graph.
func (d *draft) checkLabels(ctx context.Context, dataset *Dataset) error {
	in := d.input(roleLabels)
	if in == nil {
		return nil
	}
	if at := slices.Index(d.curated.marks, markedTrue|markedFalse); at >= 0 {
		return dataset.contradiction(ctx, in, d.curated.At(at))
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
		return in.Problem(0, "has no pair whose nodes both have an edge in the graph, where an identifier looks like %.60q; use the graph's identifiers",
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
func (d *Dataset) contradiction(ctx context.Context, in *input, t sdk.Triple) error {
	var lines [2]int
	err := in.statements(ctx, func(e *formats.Edge) error {
		relation, err := in.relationOf(e, d.unnamedRelation(in))
		if found, ok := d.findTriple(e.Head.ID, relation, e.Tail.ID); ok && found == t {
			lines[e.Class] = e.Line
		}
		return err
	})
	if err != nil {
		return err
	}
	return in.Problem(max(lines[0], lines[1]), "contradictory labels: %s is true on line %d and false on line %d; keep one of them",
		d.spell(t), lines[formats.True], lines[formats.False])
}

func (d *Dataset) spell(t sdk.Triple) string {
	return fmt.Sprintf("%q %q %q", d.IDs.At(int(t.Head)), d.Relations[t.Relation].Name, d.IDs.At(int(t.Tail)))
}

func (b *builder) readExternal(ctx context.Context, d *Dataset) error {
	for _, in := range b.inputs {
		name, isExternal := strings.CutPrefix(in.Role, roleExternal)
		if !isExternal {
			continue
		}
		var read edgeList
		lacking := map[string]bool{}
		for _, part := range b.with(in.Role, roleFalseExternal+name) {
			from := read.Len()
			if err := d.readPairs(ctx, part, &read, lacking); err != nil {
				return err
			}
			classes := attributes{marks: read.marks[from:]}
			own := d.sortedList(edgeList{Triples: read.Slice(from, read.Len()), attributes: classes})
			if err := d.checkClasses(part, examplesOf(own), d.Edges, d.Labels.Positives()); err != nil {
				return err
			}
			b.notes = append(b.notes, part.Notes...)
		}
		list, unmatched := d.sortedList(read), len(lacking)
		set := External{Name: name, Unmatched: unmatched}
		set.Known = list.keep(func(i int) bool { return !d.knows(list.At(i)) })
		if set.Examples = examplesOf(list); !slices.Contains(set.Labels, 1) {
			return in.Problem(0, "has no true pair to score: the dataset already knows %d of its pairs, and lacks a node of %d; "+
				"its identifiers must be the graph's, such as %.60q", set.Known, unmatched, d.IDs.At(int(d.Edges.Head[0])))
		}
		b.noteCount(set.Known, "external set %s: pairs left out because the dataset knows them", name)
		b.noteCount(unmatched, "external set %s: pairs left out because the graph lacks one of their nodes", name)
		b.noteCount(countOf(list.marks, markedTrue|markedFalse), "external set %s: pairs that are both true and false, and count as true", name)
		d.External = append(d.External, set)
	}
	return nil
}

func countOf[T comparable](values []T, value T) (n int) {
	for _, v := range values {
		if v == value {
			n++
		}
	}
	return n
}

// readPairs adds examples about a finished graph to list, or to lacking if it lacks one of their nodes.
func (d *Dataset) readPairs(ctx context.Context, in *input, list *edgeList, lacking map[string]bool) error {
	allFalse := strings.HasPrefix(in.Role, roleFalseExternal)
	return in.statements(ctx, func(e *formats.Edge) error {
		if allFalse {
			e.Class = formats.False
		}
		relation, err := in.relationOf(e, d.unnamedRelation(in))
		if err != nil {
			return err
		}
		if _, found := d.FindRelation(relation); !found {
			return in.Problem(e.Line, "%s", problem.Unknown("relation", relation, d.relationNames()))
		}
		if t, found := d.findTriple(e.Head.ID, relation, e.Tail.ID); found {
			list.Append(t)
			list.marks = append(list.marks, classMark(e.Class))
		} else {
			lacking[e.Head.ID+"\n"+relation+"\n"+e.Tail.ID] = true
		}
		return nil
	})
}

// sortedList is a sorted copy of some canonical triples, each once.
func (d *Dataset) sortedList(list edgeList) edgeList {
	return merger{symmetric: make([]bool, len(d.Relations)), threads: 1}.merge([]edgeList{list})
}

// twins are the other triples that state the same fact.
func (d *Dataset) twins(t sdk.Triple) (forms []sdk.Triple) {
	if d.Mirrored[t.Relation] {
		forms = append(forms, sdk.Triple{Head: t.Tail, Relation: t.Relation, Tail: t.Head})
	}
	if inverse := d.Inverse[t.Relation]; inverse >= 0 {
		forms = append(forms, d.Canonical(sdk.Triple{Head: t.Tail, Relation: inverse, Tail: t.Head}))
	}
	return forms
}

// knows reports whether a pair or a twin of it is an edge or an example of the dataset.
func (d *Dataset) knows(t sdk.Triple) bool {
	for _, form := range append(d.twins(t), t) {
		for _, list := range []sdk.Triples{d.Edges, d.Labels.Triples, d.Negatives} {
			if list.Contains(form) {
				return true
			}
		}
	}
	return false
}
