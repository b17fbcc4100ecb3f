package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Known lists, sorted and canonical, the pairs that are filtered out of a rank: what [Stated] makes of the
// positives of every split.
func Known(d *datasets.Dataset, c Config) graph.Triples {
	return Stated(d, c, positivesOf(d))
}

// Stated adds to a sorted list of true triples their twins, and the pairs of the targets that they restate.
// Given splits stay as given, so there it adds nothing.
func Stated(d *datasets.Dataset, c Config, list graph.Triples) graph.Triples {
	c, _ = c.Resolve(d) // Make reports the mistakes
	if c.Split.Kind == Given {
		return list
	}
	return linksOf(d, c).complete(list, always)
}

// Facts lists, sorted and canonical, all that a dataset holds to be true: its positives, their twins, and the
// pairs of the targets that another relation nearly implies.
func Facts(d *datasets.Dataset, c Config) graph.Triples {
	return linksOf(d, c).complete(positivesOf(d), func(r restatement) bool { return r.implies })
}

// RestatedBy names the relations that restate a pair's own and have an edge between its ends.
func RestatedBy(d *datasets.Dataset, c Config) func(graph.Triple) []string {
	l := linksOf(d, c)
	return func(t graph.Triple) (names []string) {
		for _, other := range l.restatements(t) {
			if l.isPositive(other) {
				names = append(names, d.Relations[other.Relation].Name)
			}
		}
		return slices.Compact(names)
	}
}

// LabelOf is the curated label of a triple or else of a twin.
func LabelOf(d *datasets.Dataset, t graph.Triple) (isTrue, labelled bool) {
	for _, twin := range twinsOf(d).twins(d.Canonical(t)) {
		if i, found := d.Labels.Search(twin); found {
			return d.Labels.Labels[i] == 1, true
		}
	}
	return false, false
}

func positivesOf(d *datasets.Dataset) graph.Triples {
	if d.Labels.Len() == 0 {
		return d.Edges
	}
	return graph.Union(d.Edges, d.Labels.Positives())
}

// complete adds to a sorted list the twins of its triples, and the pairs that they restate in one of the ways
// that pass the test.
func (l links) complete(list graph.Triples, counts func(restatement) bool) graph.Triples {
	var missing []graph.Triple
	add := func(t graph.Triple) {
		for _, twin := range l.twins(t) {
			if !list.Contains(twin) {
				missing = append(missing, twin)
			}
		}
	}
	for i, relation := range list.Relation {
		if l.hasTwins(relation) {
			add(list.At(i))
		}
	}
	for relation, targets := range l.restated {
		for _, target := range filter(targets, counts) {
			for i, to := list.Span(relation); i < to; i++ {
				for _, t := range target.pairsOf(l.Schema, list.At(i)) {
					add(t)
				}
			}
		}
	}
	return Edits{Added: graph.SortedSet(missing)}.Apply(&graph.Graph{Schema: l.Schema, Edges: list}).Edges
}
