package report

import (
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// mostAblations bounds the lines of a plot. The table has them all.
const mostAblations = 30

func (b *builder) ablations() chapter {
	c := chapter{
		ID: "ablations", Title: "Ablations",
		Lead: "Each method was trained again with something left out or changed, and tested on the same rows. " +
			"A change near 0 means that the rest makes up for it.",
	}
	for i, s := range b.sections {
		part := block{Title: s.Title()}
		for _, a := range s.Ablations {
			results := table{Caption: compare.AblationCaption(a), Table: s.AblationTable(a, columnsOf(s))}
			part.Tables = append(part.Tables, withNames(results.withoutEmptyColumns()))
			if i < mostConditions {
				part.Figures = append(part.Figures, b.changes(s, a)...)
			}
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c
}

// changes draws each ablation's paired change and its interval, the greatest loss on top.
func (b *builder) changes(s *compare.Section, a compare.Ablation) []figure {
	var rows []intervalRow
	for _, e := range first(a.Without, mostAblations) {
		if gap, ok := s.Gap(e, a.Whole, s.Metric); ok {
			change := metrics.Estimate{Mean: gap.Difference, CI95: gap.CI95}
			rows = append(rows, intervalRow{a.Name(e), b.seriesOf(a.Whole).pen, change})
		}
	}
	title := a.Whole.Label + ", changed"
	if a.OnlyLacks() {
		title = a.Whole.Label + " without…"
	}
	return intervalPlot(title, "change in "+nameOf(s.Metric)+", 95% interval", rows, upright(0, rows))
}
