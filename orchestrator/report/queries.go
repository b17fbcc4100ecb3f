package report

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// mostQueryTables bounds the metrics that get a table of queries.
const mostQueryTables = 3

func (b *builder) queries() (chapter, error) {
	c := chapter{
		ID: "queries", Title: "By query",
		Lead: "A query is a node with all its test answers, which are ranked among its candidates. " +
			"Figures are means over the repeats that tested it.",
	}
	for _, s := range b.detailed() {
		part, err := b.queryBlock(s)
		if err != nil {
			return c, err
		}
		c.Blocks = append(c.Blocks, part)
	}
	return c, nil
}

// byQuery has some entries' figures for the queries of the first.
type byQuery struct {
	entries []*compare.Entry
	queries []record.Query
	values  []map[record.QueryKey]metrics.Values
}

func (b *builder) queryBlock(s *compare.Section) (block, error) {
	part, all := block{Title: s.Title()}, byQuery{entries: shown(s)}
	names := slices.DeleteFunc(s.Headline(), func(name string) bool { return !metrics.Describe(name).OfQueries })
	if len(names) == 0 || s.Best() == nil {
		return part, nil
	}
	for i, e := range all.entries {
		queries, err := e.Record.ByQuery(e.Result)
		if err != nil {
			return part, err
		}
		if i == 0 {
			all.queries = queries
		}
		all.values = append(all.values, record.ValuesByKey(queries))
	}
	if baseline := slices.Index(all.entries, s.Baseline()); baseline > 0 {
		part.Paragraphs = []string{all.tally(names[0], baseline)}
		for _, name := range first(names, mostQueryTables) {
			part.Figures = append(part.Figures, all.scatter(b.seriesOf(all.entries[0]).pen, name, baseline).figures()...)
		}
	}
	for i, name := range first(names, mostQueryTables) {
		t := all.table(name)
		t.Folded, t.Paged = i > 0, true
		part.Tables = append(part.Tables, t)
	}
	return part, nil
}

// tally says for how many queries the first entry is ahead of another, and behind it.
func (all byQuery) tally(metric string, other int) string {
	var ahead, behind int
	for _, q := range all.queries {
		switch own, others := q.Values[metric], all.values[other][q.QueryKey][metric]; {
		case own > others:
			ahead++
		case own < others:
			behind++
		}
	}
	return fmt.Sprintf("Of %s, %s has a higher %s than %s for %s, and a lower one for %s.",
		text.Count(len(all.queries), "query"), all.entries[0].Label, nameOf(metric), all.entries[other].Label,
		humanize.Comma(int64(ahead)), humanize.Comma(int64(behind)))
}

// scatter has a point for each query, which lies above the diagonal where the first entry is ahead of another.
func (all byQuery) scatter(p pen, metric string, other int) chart {
	p.line.Width, p.glyph.Radius = 0, 2
	points := series{pen: p}
	for _, q := range first(all.queries, mostParts) {
		points.add(float64(all.values[other][q.QueryKey][metric]), float64(q.Values[metric]))
	}
	return chart{
		title: nameOf(metric) + " of each query", x: all.entries[other].Label, y: all.entries[0].Label,
		series: []series{points}, marked: true, unit: true, diagonal: true,
	}
}

func (all byQuery) table(metric string) table {
	seeks := func(q record.Query) string { return q.Side + " of " + all.entries[0].DisplayRelation(q.Relation) }
	several := slices.ContainsFunc(all.queries, func(q record.Query) bool { return seeks(q) != seeks(all.queries[0]) })
	t := newTable(nameOf(metric)+" by query", "l", "node")
	if several {
		t.Header, t.Align = append(t.Header, "seeks"), "ll"
	}
	t.Header = append(t.Header, "answers", "candidates")
	for _, e := range all.entries {
		t.Header = append(t.Header, e.Label)
	}
	t.Align += strings.Repeat("r", len(t.Header)-len(t.Align))
	if len(all.queries) > mostParts {
		t.Caption += fmt.Sprintf(" (the %d of %d with the most answers)", mostParts, len(all.queries))
	}
	for _, q := range first(all.queries, mostParts) {
		cells := []string{q.Label()}
		if several {
			cells = append(cells, seeks(q))
		}
		cells = append(cells, humanize.Commaf(math.Round(10*float64(q.Answers))/10),
			whole(float64(q.Candidates)))
		for _, values := range all.values {
			cells = append(cells, compare.Figure(metric, values[q.QueryKey][metric]))
		}
		t.add(cells...)
	}
	return t
}
