package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

const (
	mostParts = 300
	// foldedFrom is the number of rows from which a table starts hidden.
	foldedFrom = 13
)

func (b *builder) parts() chapter {
	lead := "Where each method does well. A pair's degree is that of its less connected end, without the pair's own edge."
	c := chapter{ID: "parts", Title: "By relation and degree", Lead: lead + b.omission()}
	for _, s := range b.detailed() {
		part := block{Title: s.Title(), Tables: slices.Concat(
			partTable(s, "relation", byDisplayedRelation),
			partTable(s, "side", func(e *compare.Entry) map[string]metrics.Estimates { return e.BySide }),
			partTable(s, "group", func(e *compare.Entry) map[string]metrics.Estimates { return e.ByGroup }),
		)}
		for _, metric := range first(rowMetrics(s), 3) {
			part.Figures = append(part.Figures, b.degreeChart(s, metric).figures()...)
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c
}

func byDisplayedRelation(e *compare.Entry) map[string]metrics.Estimates {
	parts := map[string]metrics.Estimates{}
	for name, estimates := range e.ByRelation {
		parts[e.DisplayRelation(name)] = estimates
	}
	return parts
}

// rowMetrics are the headline metrics without those of queries, which have no groups or degrees.
func rowMetrics(s *compare.Section) []string {
	return slices.DeleteFunc(s.Headline(), func(name string) bool { return metrics.Describe(name).OfQueries })
}

// partTable gives one table, or none if no two parts differ.
func partTable(s *compare.Section, kind string, partsOf func(*compare.Entry) map[string]metrics.Estimates) []table {
	entries, all := shown(s), map[string]metrics.Estimates{}
	header := []string{kind}
	for _, e := range entries {
		maps.Copy(all, partsOf(e))
		header = append(header, e.Label)
	}
	metric := microOf(s.Metric)
	if kind == "group" {
		metric = microOf(rowMetrics(s)[0])
	}
	t := newTable(nameOf(metric)+" by "+kind, "l"+strings.Repeat("r", len(entries)), header...)
	if len(all) > mostParts {
		t.Caption += fmt.Sprintf(" (the first %d of %d)", mostParts, len(all))
	}
	for _, name := range first(slices.Sorted(maps.Keys(all)), mostParts) {
		cells := []string{name}
		for _, e := range entries {
			cells = append(cells, compare.PlusMinus(metric, partsOf(e)[name].Get(metric)))
		}
		t.add(cells...)
	}
	differs := func(row compare.Row) bool { return !slices.Equal(row.Cells[1:], t.Rows[0].Cells[1:]) }
	if !slices.ContainsFunc(t.Rows, differs) {
		return nil
	}
	t.Folded = len(t.Rows) >= foldedFrom
	return []table{t}
}

func (b *builder) degreeChart(s *compare.Section, metric string) chart {
	metric = microOf(metric)
	c := chart{title: nameOf(metric) + " by degree", x: "degree", y: nameOf(metric), marked: true}
	entries := shown(s)
	for _, bin := range metrics.DegreeBins {
		if slices.ContainsFunc(entries, func(e *compare.Entry) bool { return e.ByDegree[bin].Get(metric).Mean.Defined() }) {
			c.categories = append(c.categories, bin)
		}
	}
	for _, e := range entries {
		line := b.seriesOf(e)
		for x, bin := range c.categories {
			line.addEstimate(float64(x), e.ByDegree[bin].Get(metric))
		}
		c.series = append(c.series, line)
	}
	return c
}
