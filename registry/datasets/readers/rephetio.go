package readers

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/table"
	"github.com/linklab/linklab/registry/datasets/upstream"
)

const (
	rephetioCompounds = "rephetio/compounds.tsv"
	rephetioDiseases  = "rephetio/diseases.tsv"
	rephetioCurated   = "rephetio/pharmacotherapydb.tsv"
	rephetioSets      = "rephetio/validation.tsv"

	treats                        = "CtD"
	compoundPrefix, diseasePrefix = "Compound::", "Disease::"
)

var rephetioSetNames = []string{"drugcentral", "trials"}

func rephetio() Source {
	s := hetionet
	s.External = map[string]Inputs{}
	for _, name := range rephetioSetNames {
		s.External[name] = Inputs{{File: rephetioSets, Relation: treats, Layout: formats.Layout{
			Columns:     formats.Columns{Head: named("compound"), Tail: named("disease"), Label: named("status_" + name)},
			LabelValues: formats.LabelValues{Positive: []formats.Label{"1"}, Negative: []formats.Label{"0"}},
		}}}
	}
	return s
}

// addRephetioCandidates gives both sets the study's own negatives: its compounds times its diseases,
// without the pairs that its physicians judged and without the set's positives.
func addRephetioCandidates(ctx context.Context, d *datasets.Dataset) error {
	pairs, err := upstream.RephetioPairs(ctx, table.File{Path: locate(rephetioCompounds)},
		table.File{Path: locate(rephetioDiseases)}, table.File{Path: locate(rephetioCurated)})
	if err != nil {
		return err
	}
	var all edgeList
	for _, pair := range pairs {
		if t, found := d.FindTriple(compoundPrefix+pair[0], treats, diseasePrefix+pair[1]); found && !d.Knows(t) {
			all.Append(t)
		}
	}
	for i := range d.External {
		if set := &d.External[i]; slices.Contains(rephetioSetNames, set.Name) {
			// A pair of the other set is a candidate like any other.
			positives := edgeList{Triples: set.Triples, attributes: attributes{marks: set.Labels}}
			positives.keep(func(i int) bool { return set.Labels[i] == 1 })
			candidates := sortedList(d, all)
			candidates.keep(func(i int) bool { return !positives.Contains(candidates.At(i)) })
			set.Examples = sdk.Examples{Triples: positives.Triples, Labels: positives.marks}
			set.Candidates = candidates.Triples
		}
	}
	return nil
}
