package readers

import (
	"slices"

	"github.com/linklab/linklab/registry/datasets"
)

// mentionsOf lays out the rows of a dataset's edges, or gives nil if nothing depends on them.
func (d *draft) mentionsOf(dataset *datasets.Dataset) *datasets.Mentions {
	if d.graph.starts == nil {
		return nil
	}
	rows, rule := d.graph.rows, d.weighing()
	m := &datasets.Mentions{
		Start: d.graph.starts, Document: rows.documents, Split: rows.marks, Sum: rule.Sum, MinWeight: rule.MinWeight,
	}
	if slices.ContainsFunc(rows.weights, func(weight float32) bool { return weight != 1 }) {
		m.Weight = rows.weights
	}
	if dataset.Times != nil {
		m.Time = rows.times
	}
	numberDocuments(m, d.edges.documents.Len())
	if m.Document == nil && (m.Time == nil || !m.ChangeWithTime(dataset)) {
		return nil
	}
	return m
}

// numberDocuments drops the numbers that no mention has any more, and gives every mention a document.
func numberDocuments(m *datasets.Mentions, named int) {
	used := make([]bool, named)
	for _, document := range m.Document {
		if document != noDocument {
			used[document] = true
		}
	}
	kept, place := compact(used)
	if len(kept) == 0 {
		m.Document = nil
		return
	}
	m.Documents = len(kept)
	for edge := range len(m.Start) - 1 {
		own := m.Documents
		for i, to := m.Span(edge); i < to; i++ {
			if m.Document[i] == noDocument {
				m.Document[i], m.Documents = int32(own), own+1
			} else {
				m.Document[i] = place[m.Document[i]]
			}
		}
	}
}
