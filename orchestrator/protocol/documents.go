package protocol

import (
	"iter"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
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
func (b *foldBuilder) dropDocuments(test func(document int) bool) {
	b.graph.keepMentions(func(mention int) bool { return !test(int(b.Mentions.Document[mention])) })
}

// mentionsOf yields the mentions of a fact that the graph has left, also those too few to make an edge.
func (b *foldBuilder) mentionsOf(t graph.Triple) iter.Seq[int] {
	return func(yield func(int) bool) {
		for _, statement := range b.graph.fact(t, nil) {
			edge, found := b.Edges.Search(statement)
			if !found {
				continue
			}
			for i, to := b.Mentions.Span(edge); i < to; i++ {
				if (b.graph.keeps == nil || b.graph.keeps(i)) && !yield(i) {
					return
				}
			}
		}
	}
}

func (b *foldBuilder) isMentioned(t graph.Triple) bool {
	for range b.mentionsOf(t) {
		return true
	}
	return false
}

// dropDocumentsOf takes out of the graph every document that still mentions one of some facts.
func (b *foldBuilder) dropDocumentsOf(facts []graph.Triple) {
	if !b.inDocuments {
		return
	}
	mentioning := map[int]bool{}
	for _, t := range facts {
		for mention := range b.mentionsOf(t) {
			mentioning[int(b.Mentions.Document[mention])] = true
		}
	}
	if len(mentioning) > 0 {
		b.dropDocuments(func(document int) bool { return mentioning[document] })
	}
}

// dropHeldOutDocuments completes a split that was not made by document or time. Edges that are labelled false have
// left the graph too, so their documents must go as those of the positives do.
func (b *foldBuilder) dropHeldOutDocuments() error {
	if !b.inDocuments || b.config.Split.Kind == Given {
		return nil
	}
	b.dropDocumentsOf(slices.Concat(b.test.positives, b.valid.positives, b.negatives))
	if b.byDocument {
		b.train.positives = filter(b.train.positives, b.graph.hasLink)
	}
	if len(b.train.positives) == 0 {
		return atKey("split.test", "the documents of the held-out pairs have all other positives too, "+
			"which leaves none to train on: hold out fewer")
	}
	return nil
}

// documentSplitter is the random and the kfold split of co-occurrences. It holds out documents, and the pairs that
// occur in no other. That is a time split in which the documents appear in random order.
type documentSplitter struct{}

func (documentSplitter) unit(*foldBuilder) Unit { return DocumentUnit }

func (documentSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	test, valid, err := b.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	documents, folds := b.Mentions.Documents, b.config.Split.Repeats
	order := b.stream("split").Perm(documents)
	if b.config.Split.Kind == KFold {
		for document, place := range stream(b.request.Seed, everyRepeat, "kfold").Perm(documents) {
			if place%folds == b.request.Repeat {
				order[document] = documents
			}
		}
	}
	place := func(mention int) float64 { return float64(order[b.Mentions.Document[mention]]) }
	list := b.firstMentions(place).date(positives)
	if b.config.Split.Kind == KFold {
		test = len(between(list, float64(documents), math.Inf(1)))
	}
	b.periods = choosePeriods(sortedTimes(list), test, valid)
	if b.periods == nil || test == 0 {
		return atKey("split.kind", "co-occurrences are split by document, and no test pair is left that occurs in "+
			"held-out documents alone: give more documents, or fewer folds")
	}
	b.dropDocuments(func(document int) bool { return float64(order[document]) >= b.periods.valid })
	b.notef("the edges are co-occurrences, so whole documents are held out, " +
		"and only pairs that no other document has are tested")
	if err := b.splitByPeriods(list); err != nil {
		return err
	}
	if b.config.Split.Kind == KFold {
		b.foldNegatives()
	}
	return nil
}

// parts divides the training documents. A part's rows are the pairs that occur in no other training document.
func (documentSplitter) parts(b *foldBuilder, count, want int) []*foldBuilder {
	order := b.stream("rows").Perm(b.Mentions.Documents)
	size := float64(len(order)) * float64(want) / float64(len(b.train.positives)*count)
	parts := make([]*foldBuilder, count)
	for k := range parts {
		p := b.newPart(k)
		inPart := func(document int) bool { return int(float64(order[document])/size) == k }
		p.dropDocuments(inPart)
		p.train.positives = filter(b.train.positives, func(t graph.Triple) bool { return !p.isMentioned(t) })
		parts[k] = p
	}
	return parts
}
