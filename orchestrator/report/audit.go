package report

import (
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// audit names files without their folders, since the page is meant to be passed on.
func (b *builder) audit() chapter {
	var data block
	files := newTable("Files", "lll", "file", "role", "SHA-256")
	plugins := newTable("Plugins", "lll", "plugin", "version", "checksum")
	for _, r := range b.records {
		for _, dataset := range r.Datasets {
			data.Paragraphs = appendNew(data.Paragraphs, compare.Counts(dataset)+".")
			data.Notes = appendNew(data.Notes, dataset.Notes...)
			for _, file := range dataset.Files {
				files.addNew(filepath.Base(file.Path), file.Role, file.SHA256)
			}
		}
		for _, plugin := range r.Plugins {
			plugins.addNew(plugin.Name, plugin.Version, plugin.Checksum)
		}
	}
	_, shared := compare.SplitNotes(b.sections)
	data.Notes = appendNew(data.Notes, shared...)
	files.Folded, plugins.Folded = true, true
	data.Tables = slices.DeleteFunc([]table{b.folds(), files, plugins}, func(t table) bool { return len(t.Rows) == 0 })
	return chapter{
		ID: "audit", Title: "Data audit", Lead: "What was read, and what the methods were given.", Blocks: []block{data},
	}
}

func (b *builder) folds() table {
	t := newTable("Mean size of a repeat, as positives : negatives", "llrrrrr", "result", "graph", "edges", "training",
		"validation", "test", "unseen")
	for _, s := range b.detailed() {
		for _, e := range shown(s) {
			classes := func(rows func(protocol.Audit) protocol.Counts) string {
				counts := meanCounts(e, rows)
				if counts == (protocol.Counts{}) {
					return compare.Missing
				}
				return whole(counts.Positives) + " : " + whole(counts.Negatives)
			}
			t.add(e.Label+" "+compare.ShortSetting(s.Condition), string(e.Repeats[0].Audit.Graph),
				whole(e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.GraphEdges) })),
				classes(trainRows), classes(validRows), classes(testRows),
				whole(e.MeanAudit(func(a protocol.Audit) float64 { return float64(a.Unseen) })))
		}
	}
	t.Folded = len(t.Rows) >= foldedFrom
	return t
}

func (t *table) addNew(cells ...string) {
	if !slices.ContainsFunc(t.Rows, func(row compare.Row) bool { return slices.Equal(row.Cells, cells) }) {
		t.add(cells...)
	}
}

func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
