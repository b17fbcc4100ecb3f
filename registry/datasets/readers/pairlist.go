package readers

import (
	"context"
	"strings"

	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// PairEntry is what a user wrote for a pair. It is True unless the file gives it another label.
type PairEntry struct {
	Head, Tail ListEntry
	Relation   int32
	True       bool
}

// ReadPairs reads a table of head, [relation,] tail about a dataset, in the file's order. Nodes go by identifier or by
// name, as in a list. relation is that of a file which names none, or -1.
func ReadPairs(ctx context.Context, d *datasets.Dataset, file string, relation int32) ([]PairEntry, error) {
	content, err := listFile(file)
	if err != nil {
		return nil, err
	}
	in := &input{File: &formats.File{File: content, Role: "pairs", Purpose: formats.Examples, LabelByNameOnly: true}}
	if err := in.Detect(ctx); err != nil {
		return nil, err
	}
	if err := in.Enter(ctx); err != nil {
		return nil, err
	}
	var pairs []PairEntry
	var texts []string
	kept := map[string]string{}
	entry := func(line int, text string) ListEntry {
		if _, seen := kept[text]; !seen {
			text = strings.Clone(text)
			kept[text], texts = text, append(texts, text)
		}
		return ListEntry{Line: line, Text: kept[text]}
	}
	err = in.Edges(ctx, func(e *formats.Edge) (err error) {
		pair := PairEntry{entry(e.Line, e.Head.ID), entry(e.Line, e.Tail.ID), relation, e.Class == formats.True}
		if e.Relation != "" {
			pair.Relation, err = d.RelationCalled(e.Relation)
			if err != nil {
				return in.Problem(e.Line, "%v", err)
			}
		}
		if pair.Relation < 0 {
			return in.Problem(e.Line, "names no relation, and the graph has several; add a column `relation`")
		}
		pairs = append(pairs, pair)
		return nil
	})
	if err != nil {
		return nil, err
	}
	lookup := NewLookup(d, texts...)
	for i := range pairs {
		pair := &pairs[i]
		fits := func(asTail bool) func(int32) bool {
			return func(node int32) bool { return d.Fitting(pair.Relation).HasEnd(node, asTail) }
		}
		pair.Head.Nodes = lookup.Find(pair.Head.Text, fits(false))
		pair.Tail.Nodes = lookup.Find(pair.Tail.Text, fits(true))
	}
	return pairs, nil
}
