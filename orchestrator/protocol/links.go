package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// links knows which triples say the same thing. A link is a triple with its twins: the mirror on a
// relation that the data shows to be symmetric, and the reverse on an inverse relation.
type links struct {
	*datasets.Dataset
	// untied says that twins go their own ways, as they do in given splits.
	untied bool
}

func (l links) inverse(relation int32) int32 {
	if l.Inverse == nil {
		return -1
	}
	return l.Inverse[relation]
}

func (l links) mirrored(relation int32) bool { return l.Mirrored != nil && l.Mirrored[relation] }

func (l links) hasTwins(relation int32) bool { return l.mirrored(relation) || l.inverse(relation) >= 0 }

// twins yields t and then its twins, canonical and distinct, in an order that depends on the relation alone.
func (l links) twins(t sdk.Triple) func(yield func(int, sdk.Triple) bool) {
	return func(yield func(int, sdk.Triple) bool) {
		all, n := [4]sdk.Triple{t}, 1
		if l.hasTwins(t.Relation) {
			n = l.addTwins(&all)
		}
		for i := range n {
			if !yield(i, all[i]) {
				return
			}
		}
	}
}

func (l links) addTwins(all *[4]sdk.Triple) int {
	t, n := all[0], 1
	add := func(head, relation, tail int32) {
		if twin := l.Canonical(sdk.Triple{Head: head, Relation: relation, Tail: tail}); !slices.Contains(all[:n], twin) {
			all[n] = twin
			n++
		}
	}
	bothWays := func(r int32) bool { return l.mirrored(r) || l.Relations[r].Symmetric }
	inverse := l.inverse(t.Relation)
	mirror := bothWays(t.Relation) || inverse >= 0 && bothWays(inverse)
	if mirror {
		add(t.Tail, t.Relation, t.Head)
	}
	if inverse >= 0 {
		add(t.Tail, inverse, t.Head)
		if mirror {
			add(t.Head, inverse, t.Tail)
		}
	}
	return n
}

// tied yields the triples that enter and leave a graph together with t.
func (l links) tied(t sdk.Triple) func(yield func(int, sdk.Triple) bool) {
	return func(yield func(int, sdk.Triple) bool) {
		for i, twin := range l.twins(t) {
			if !yield(i, twin) || l.untied {
				return
			}
		}
	}
}

// key is the same for all triples of a link.
func (l links) key(t sdk.Triple) sdk.Triple {
	least := t
	for _, twin := range l.twins(t) {
		if twin.Compare(least) < 0 {
			least = twin
		}
	}
	return least
}

// leads reports whether t is the one triple that stands for its link, among those that pass the
// test. A hash decides, so that a relation and its inverse each stand for half of their links.
func (l links) leads(t sdk.Triple, among func(sdk.Triple) bool) bool {
	for i, twin := range l.twins(t) {
		if i > 0 && hashOf(twin) < hashOf(t) && among(twin) {
			return false
		}
	}
	return true
}

// rows keeps, of a sorted list, one triple for each link that passes the test. Self-loops are left
// out: no negative is one, so they would give their label away.
func (l links) rows(list sdk.Triples, relations []int32, keep func(i int) bool) (rows []sdk.Triple, loops int) {
	among := func(t sdk.Triple) bool {
		i, found := list.Search(t)
		return found && slices.Contains(relations, t.Relation) && keep(i)
	}
	for _, relation := range relations {
		from, to := list.Span(relation)
		for i := from; i < to; i++ {
			switch t := list.At(i); {
			case !keep(i):
			case t.Head == t.Tail:
				loops++
			case l.untied || l.leads(t, among):
				rows = append(rows, t)
			}
		}
	}
	return rows, loops
}

func (l links) isEdge(t sdk.Triple) bool { return l.Edges.Contains(t) }

func (l links) labelledTrue(t sdk.Triple) bool {
	i, found := l.Labels.Search(t)
	return found && l.Labels.Labels[i] == 1
}

func (l links) isPositive(t sdk.Triple) bool { return l.isEdge(t) || l.labelledTrue(t) }

// some reports whether one of the triples passes the test.
func some(triples func(func(int, sdk.Triple) bool), test func(sdk.Triple) bool) bool {
	for _, t := range triples {
		if test(t) {
			return true
		}
	}
	return false
}

// Known lists every positive of every split, sorted and canonical: what a rank is filtered with.
// It holds the curated positives and, unless the split is given, all twins.
func Known(d *datasets.Dataset, c Config) sdk.Triples {
	c, _ = c.Resolve(d) // Make reports the mistakes
	return links{d, c.Split.Kind == Given}.known()
}

// WithTwins is the sorted set of some triples and, unless the split is given, their twins.
func WithTwins(d *datasets.Dataset, c Config, list sdk.Triples) sdk.Triples {
	var all []sdk.Triple
	for i := range list.Len() {
		for _, twin := range (links{d, c.Split.Kind == Given}).tied(list.At(i)) {
			all = append(all, twin)
		}
	}
	return sdk.SortedSet(all)
}

// Facts lists, sorted and canonical, all that a dataset holds to be true: its positives and their twins.
func Facts(d *datasets.Dataset) sdk.Triples { return links{Dataset: d}.known() }

// LabelOf is the curated label of a triple or else of a twin.
func LabelOf(d *datasets.Dataset, t sdk.Triple) (isTrue, labelled bool) {
	for _, twin := range (links{Dataset: d}).twins(d.Canonical(t)) {
		if i, found := d.Labels.Search(twin); found {
			return d.Labels.Labels[i] == 1, true
		}
	}
	return false, false
}

func (l links) known() sdk.Triples {
	d := l.Dataset
	var missing []sdk.Triple
	complete := func(t sdk.Triple) {
		for _, twin := range l.tied(t) {
			if !l.isEdge(twin) {
				missing = append(missing, twin)
			}
		}
	}
	for i, label := range d.Labels.Labels {
		if label == 1 {
			complete(d.Labels.At(i))
		}
	}
	for i, relation := range d.Edges.Relation {
		if !l.untied && l.hasTwins(relation) {
			complete(d.Edges.At(i))
		}
	}
	return Edits{Added: sdk.SortedSet(missing)}.Apply(&sdk.Graph{Schema: d.Schema, Edges: d.Edges}).Edges
}
