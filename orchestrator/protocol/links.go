package protocol

import (
	"iter"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// links knows which triples say the same thing.
//
// A link is a triple with its twins: the mirror on a relation that lists a share of its edges in both directions,
// and the reverse on an inverse relation. A link is one row. A fact is a link with the edges of other relations
// that restate it, and leaves a graph as a whole.
type links struct {
	*datasets.Dataset
	// inverses and mirrors are the dataset's Inverse and Mirrored, as the protocol amends them.
	inverses []int32
	mirrors  []bool
	// restating has, for each target, the relations that restate it. Among targets it holds both ways.
	restating map[int32][]restatement
	// restated is the same from the other side: for each relation, the targets that it restates.
	restated map[int32][]restatement
	// untied says that twins go their own ways, as they do in given splits.
	untied bool
}

// twinsOf knows the twins that the dataset names, and no restatements.
func twinsOf(d *datasets.Dataset) links {
	return links{Dataset: d, inverses: d.Inverse, mirrors: d.Mirrored}
}

func (l links) inverse(relation int32) int32 {
	if l.inverses == nil {
		return -1
	}
	return l.inverses[relation]
}

func (l links) mirrored(relation int32) bool { return l.mirrors != nil && l.mirrors[relation] }

func (l links) hasTwins(relation int32) bool { return l.mirrored(relation) || l.inverse(relation) >= 0 }

// twins yields t and then its twins, canonical and distinct, in an order that depends on the relation alone.
func (l links) twins(t graph.Triple) iter.Seq2[int, graph.Triple] {
	return func(yield func(int, graph.Triple) bool) {
		all, n := [4]graph.Triple{t}, 1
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

func (l links) addTwins(all *[4]graph.Triple) int {
	t, n := all[0], 1
	add := func(head, relation, tail int32) {
		if twin := l.Canonical(graph.Triple{Head: head, Relation: relation, Tail: tail}); !slices.Contains(all[:n], twin) {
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

// tied yields t and the twins that enter and leave a graph together with it.
func (l links) tied(t graph.Triple) iter.Seq2[int, graph.Triple] {
	return func(yield func(int, graph.Triple) bool) {
		for i, twin := range l.twins(t) {
			if !yield(i, twin) || l.untied {
				return
			}
		}
	}
}

// restatements yields the triples that would restate t, in an order that depends on the relation alone.
func (l links) restatements(t graph.Triple) iter.Seq2[int, graph.Triple] {
	return func(yield func(int, graph.Triple) bool) {
		for i, r := range l.restating[t.Relation] {
			if !yield(i, r.of(l.Schema, t)) {
				return
			}
		}
	}
}

// restatedBy lists the pairs of the targets that an edge restates.
func (l links) restatedBy(edge graph.Triple) (pairs []graph.Triple) {
	for _, target := range l.restated[edge.Relation] {
		pairs = append(pairs, target.pairsOf(l.Schema, edge)...)
	}
	return pairs
}

// fact appends to an empty list the triples that leave a graph with t: its twins, and the positives that restate
// it. A restatement that is a target itself brings its own.
func (l links) fact(t graph.Triple, list []graph.Triple) []graph.Triple {
	for _, twin := range l.tied(t) {
		list = append(list, twin)
	}
	for i := 0; len(l.restating) > 0 && i < len(list); i++ {
		for _, other := range l.restatements(list[i]) {
			if !slices.Contains(list, other) && l.isPositive(other) {
				for _, twin := range l.tied(other) {
					list = append(list, twin)
				}
			}
		}
	}
	return list
}

// key is the same for all triples of a link.
func (l links) key(t graph.Triple) graph.Triple {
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
func (l links) leads(t graph.Triple, among func(graph.Triple) bool) bool {
	for i, twin := range l.twins(t) {
		if i > 0 && hashOf(twin) < hashOf(t) && among(twin) {
			return false
		}
	}
	return true
}

// rows keeps, of a sorted list, one triple for each link that passes the test. Self-loops are left
// out: no negative is one, so they would give their label away.
func (l links) rows(list graph.Triples, relations []int32, keep func(i int) bool) (rows []graph.Triple, loops int) {
	among := func(t graph.Triple) bool {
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

func (l links) isEdge(t graph.Triple) bool { return l.Edges.Contains(t) }

func (l links) labelledTrue(t graph.Triple) bool {
	i, found := l.Labels.Search(t)
	return found && l.Labels.Labels[i] == 1
}

func (l links) isPositive(t graph.Triple) bool { return l.isEdge(t) || l.labelledTrue(t) }

// some reports whether one of the triples passes the test.
func some(triples iter.Seq2[int, graph.Triple], test func(graph.Triple) bool) bool {
	for _, t := range triples {
		if test(t) {
			return true
		}
	}
	return false
}
