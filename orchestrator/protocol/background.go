package protocol

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// history says from when a time split takes each edge and each mention to exist.
//
// An undated edge of a target never does. That of another relation is background, and has always been there, unless it
// is the twin or a restatement of a positive: then it appears with that link.
type history struct{ edges, mentions []float64 }

func (s *source) findHistory() history {
	h := history{edges: s.Times}
	if s.Mentions != nil {
		h.mentions = s.Mentions.Time
	}
	if !slices.Contains(s.Times, graph.Undated) {
		return h
	}
	h.edges = slices.Clone(s.Times)
	isBackground := func(edge int) bool { return s.Times[edge] == graph.Undated && !s.isTarget(s.Edges.At(edge)) }
	for edge := range h.edges {
		if isBackground(edge) {
			h.edges[edge] = math.Inf(-1)
		}
	}
	stated := timeline{s.links, s.Times}
	for _, relation := range s.targets {
		for i, to := s.Edges.Span(relation); i < to; i++ {
			t := s.Edges.At(i)
			for _, statement := range s.fact(t, nil) {
				if edge, found := s.Edges.Search(statement); found && isBackground(edge) {
					h.edges[edge] = max(h.edges[edge], stated.linkTime(t))
				}
			}
		}
	}
	if h.mentions != nil {
		h.mentions = s.dateMentions(h.edges, isBackground)
	}
	return h
}

// dateMentions gives the undated mentions of background edges their edge's time. Those of one document appear
// together, with the last of them, since each tells of the others.
func (s *source) dateMentions(edges []float64, isBackground func(edge int) bool) []float64 {
	m := s.Mentions
	times := slices.Clone(m.Time)
	for edge := range edges {
		for i, to := m.Span(edge); i < to; i++ {
			if times[i] == graph.Undated && isBackground(edge) {
				times[i] = edges[edge]
			}
		}
	}
	latest := slices.Repeat([]float64{math.Inf(-1)}, m.Documents)
	for i, document := range m.Document {
		if m.Time[i] == graph.Undated {
			latest[document] = max(latest[document], times[i])
		}
	}
	for i, document := range m.Document {
		if m.Time[i] == graph.Undated {
			times[i] = latest[document]
		}
	}
	return times
}

// rewind makes the graph what it was just before a time.
func (b *foldBuilder) rewind(time float64) {
	h := b.history()
	b.graph.removeEdges(func(i int) bool { return h.edges[i] >= time })
	if h.mentions != nil {
		b.graph.keepMentions(func(mention int) bool { return h.mentions[mention] < time })
	}
}

// noteUndated says what becomes of the edges without a time.
func (b *foldBuilder) noteUndated(positives int) {
	if positives > 0 {
		b.notef("%d positives have no time, so they are neither rows nor edges of the graph", positives)
	}
	background := 0
	for _, time := range b.history().edges {
		if math.IsInf(time, -1) {
			background++
		}
	}
	if background > 0 {
		b.notef("%d edges of other relations have no time, and are in the graph of every period: "+
			"they may hold what was learned after the test began", background)
	}
}
