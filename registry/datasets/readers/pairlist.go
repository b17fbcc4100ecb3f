package readers

import (
	"context"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
)

// PairEntry is what a user wrote for a pair. It is True unless the file gives it another label.
type PairEntry struct {
	Head, Tail ListEntry
	Relation   int32
	True       bool
	// Fits says that the ends are two nodes whose types the relation joins, and Turned that the file has the tail first.
	Fits, Turned bool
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
		pair := PairEntry{
			Head: entry(e.Line, e.Head.ID), Tail: entry(e.Line, e.Tail.ID), Relation: relation, True: e.Class == formats.True,
		}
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
	lookup, fittings := NewLookup(d, texts...), map[int32]graph.Fitting{}
	for i := range pairs {
		relation := pairs[i].Relation
		if _, made := fittings[relation]; !made {
			fittings[relation] = d.Fitting(relation)
		}
		pairs[i].find(lookup, fittings[relation])
	}
	return pairs, nil
}

// find finds the nodes of a pair, and turns it round if only then their types fit.
func (p *PairEntry) find(lookup *Lookup, fitting graph.Fitting) {
	turned := *p
	turned.Head, turned.Tail, turned.Turned = p.Tail, p.Head, true
	for _, candidate := range []PairEntry{*p, turned} {
		heads := lookup.Find(candidate.Head.Text, func(node int32) bool { return fitting.HasEnd(node, false) })
		tails := lookup.Find(candidate.Tail.Text, func(node int32) bool { return fitting.HasEnd(node, true) })
		candidate.Head.Nodes, candidate.Tail.Nodes = heads, tails
		candidate.Fits = len(heads) == 1 && len(tails) == 1 && fitting.Has(heads[0], tails[0])
		if candidate.Fits || !candidate.Turned {
			*p = candidate
		}
		if candidate.Fits {
			return
		}
	}
}
