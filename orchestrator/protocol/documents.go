package protocol

import (
	"iter"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// cooccur reports whether an edge of one of the relations shares a document with another edge.
func (s *source) cooccur(relations []int32) bool {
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
	for _, relation := range relations {
		for edge, to := s.Edges.Span(relation); edge < to; edge++ {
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
	m.graph.keepMentions(func(mention int) bool { return !test(int(m.Mentions.Document[mention])) })
}

// mentionsOf yields the mentions of a fact that the graph has left, also those too few to make an edge.
func (m *maker) mentionsOf(t sdk.Triple) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, statement := range m.graph.fact(t, nil) {
			edge, found := m.Edges.Search(statement)
			if !found {
				continue
			}
			for i, to := m.Mentions.Span(edge); i < to; i++ {
				if (m.graph.keeps == nil || m.graph.keeps(i)) && !yield(i) {
					return
				}
			}
		}
	}
}

func (m *maker) isMentioned(t sdk.Triple) bool {
	for range m.mentionsOf(t) {
		return true
	}
	return false
}

// dropDocumentsOf takes out of the graph every document that still mentions one of some facts.
func (m *maker) dropDocumentsOf(facts []sdk.Triple) {
	if !m.inDocuments {
		return
	}
	mentioning := map[int]bool{}
	for _, t := range facts {
		for mention := range m.mentionsOf(t) {
			mentioning[int(m.Mentions.Document[mention])] = true
		}
	}
	if len(mentioning) > 0 {
		m.dropDocuments(func(document int) bool { return mentioning[document] })
	}
}

// dropHeldOutDocuments completes a split that was not made by document or time. Edges that are labelled false have
// left the graph too, so their documents must go as those of the positives do.
func (m *maker) dropHeldOutDocuments() error {
	if !m.inDocuments || m.config.Split.Kind == Given {
		return nil
	}
	m.dropDocumentsOf(slices.Concat(m.test.positives, m.valid.positives, m.negatives))
	if m.byDocument {
		m.train.positives = filter(m.train.positives, m.graph.hasLink)
	}
	if len(m.train.positives) == 0 {
		return atKey("split.test", "the documents of the held-out pairs have all other positives too, which leaves none to train on: hold out fewer")
	}
	return nil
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
	list := m.firstMentions(func(mention int) float64 { return float64(order[m.Mentions.Document[mention]]) }).date(positives)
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
		inPart := func(document int) bool { return int(float64(order[document])/size) == k }
		p.dropDocuments(inPart)
		p.train.positives = filter(m.train.positives, func(t sdk.Triple) bool { return !p.isMentioned(t) })
		parts[k] = p
	}
	return parts
}
