package protocol

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// cooccur reports whether an edge of a target shares a document with another edge.
func (s *source) cooccur() bool {
	if s.Mentions == nil || s.Mentions.Document == nil {
		return false
	}
	edgeOf, isShared := make([]int, s.Mentions.Documents), make([]bool, s.Mentions.Documents)
	for edge := range s.Edges.Len() {
		for _, document := range s.documentsOf(edge) {
			isShared[document] = isShared[document] || edgeOf[document] != 0 && edgeOf[document] != edge+1
			edgeOf[document] = edge + 1
		}
	}
	for _, target := range s.targets {
		for edge, to := s.Edges.Span(target); edge < to; edge++ {
			if slices.ContainsFunc(s.documentsOf(edge), func(document int32) bool { return isShared[document] }) {
				return true
			}
		}
	}
	return false
}

func (s *source) documentsOf(edge int) []int32 {
	from, to := s.Mentions.Span(edge)
	return s.Mentions.Document[from:to]
}

// firstMentions dates each edge by the earliest of its mentions.
func (s *source) firstMentions(timeOf func(mention int) float64) timeline {
	l := timeline{s.links, slices.Repeat([]float64{math.Inf(1)}, s.Edges.Len())}
	for edge := range l.edges {
		for i, to := s.Mentions.Span(edge); i < to; i++ {
			l.edges[edge] = min(l.edges[edge], timeOf(i))
		}
	}
	return l
}

// dropDocuments takes out of the graph all mentions of the documents that pass the test.
func (m *maker) dropDocuments(test func(document int) bool) {
	dropped := make([]bool, m.Mentions.Documents)
	for document := range dropped {
		dropped[document] = m.dropped != nil && m.dropped[document] || test(document)
	}
	m.dropped = dropped
	m.graph.keepMentions(func(mention int) bool { return !dropped[m.Mentions.Document[mention]] })
}

// dropDocumentsOf takes out of the graph every document that mentions one of some facts.
func (m *maker) dropDocumentsOf(positives []sdk.Triple) {
	mentioning := make([]bool, m.Mentions.Documents)
	for _, positive := range positives {
		for _, t := range m.fact(positive, nil) {
			if edge, found := m.Edges.Search(t); found {
				for _, document := range m.documentsOf(edge) {
					mentioning[document] = true
				}
			}
		}
	}
	m.dropDocuments(func(document int) bool { return mentioning[document] })
}

// byDocuments dates the positives as if each document appeared at its place.
func (m *maker) byDocuments(positives []sdk.Triple, place func(document int) float64) []dated {
	return m.firstMentions(func(mention int) float64 { return place(int(m.Mentions.Document[mention])) }).date(positives)
}

// documentSplitter is the random and the kfold split of co-occurrences. It holds out documents, and the pairs that
// occur in no other. That is a time split in which the documents appear in random order.
type documentSplitter struct{}

func (documentSplitter) unit(*maker) Unit { return DocumentUnit }

func (documentSplitter) split(m *maker, positives []sdk.Triple) error {
	test, valid, err := m.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	documents, folds := m.Mentions.Documents, m.config.Split.Repeats
	order := m.stream("split").Perm(documents)
	if m.config.Split.Kind == KFold {
		for document, place := range stream(m.request.Seed, everyRepeat, "kfold").Perm(documents) {
			if place%folds == m.request.Repeat {
				order[document] = documents
			}
		}
	}
	list := m.byDocuments(positives, func(document int) float64 { return float64(order[document]) })
	if m.config.Split.Kind == KFold {
		test = len(between(list, float64(documents), math.Inf(1)))
	}
	m.periods = choosePeriods(sortedTimes(list), test, valid)
	if m.periods == nil || test == 0 {
		return atKey("split.kind", "co-occurrences are split by document, and no test pair is left that occurs in "+
			"held-out documents alone: give more documents, or fewer folds")
	}
	m.dropDocuments(func(document int) bool { return float64(order[document]) >= m.periods.valid })
	m.notef("the edges are co-occurrences, so whole documents are held out, and only pairs that no other document has are tested")
	if err := m.splitByPeriods(list); err != nil {
		return err
	}
	if m.config.Split.Kind == KFold {
		m.foldNegatives()
	}
	return nil
}

// parts deals out the training documents. A part's rows are the pairs that occur in no other training document.
func (documentSplitter) parts(m *maker, count, want int) []*maker {
	order := m.stream("rows").Perm(m.Mentions.Documents)
	size := float64(len(order)) * float64(want) / float64(len(m.train.positives)*count)
	parts := make([]*maker, count)
	for k := range parts {
		p := m.newPart(k)
		p.dropDocuments(func(document int) bool { return int(float64(order[document])/size) == k })
		list := m.byDocuments(m.train.positives, func(document int) float64 {
			if p.dropped[document] {
				return 1
			}
			return 0
		})
		p.train.positives, parts[k] = between(list, 1, math.Inf(1)), p
	}
	return parts
}
