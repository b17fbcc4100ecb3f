package compare

import (
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// Table is cells of plain text.
type Table struct {
	Header []string
	// Align has 'l' or 'r' for each column.
	Align string
	Rows  []Row
}

// Row is a line of a table. Its first cell names a method.
type Row struct {
	Verdict Verdict
	Cells   []string
	// Strong, if set, says which cells are the best of their column.
	Strong []bool
}

// IsStrong reports whether a cell is the best of its column.
func (r Row) IsStrong(cell int) bool { return cell < len(r.Strong) && r.Strong[cell] }

// Mark is the sign that a table puts beside a method.
func (v Verdict) Mark() string { return map[Verdict]string{Best: "*", Tied: "~", Undecided: "?"}[v] }

const (
	scoreFilesMark   = "‡"
	scoreFilesLegend = scoreFilesMark + " has scores that were made outside linklab, which cannot vouch for what they saw"
)

// originMark follows the name of a method whose scores came from files.
func (e *Entry) originMark() string {
	if e.ScoreFiles {
		return " " + scoreFilesMark
	}
	return ""
}

type column struct {
	header string
	align  string
	cell   func(*Entry) string
}

// Headline lists the metrics that a section's table shows unless others are asked for.
func (s *Section) Headline() []string { return s.leading(s.task.Headline) }

// Table lays out the entries, with a column for each of the named metrics that the task has.
func (s *Section) Table(names []string) Table {
	columns := []column{{"method", "l", func(e *Entry) string { return e.Label + e.originMark() }}}
	columns = append(columns, s.metricColumns(names)...)
	if len(s.Comparisons) > 0 && len(s.Scored()) > 1 {
		columns = append(columns, s.gapColumns()...)
	}
	columns = append(columns, column{"time", "r", func(e *Entry) string { return Duration(e.Seconds.Total()) }})
	if slices.ContainsFunc(s.Entries, func(e *Entry) bool { return e.Choice() != "" }) {
		columns = append(columns, column{"chosen", "l", (*Entry).Choice})
	}
	t := tableOf(columns, s.Entries)
	for i, e := range s.Entries {
		t.Rows[i].Verdict = s.Verdict(e)
	}
	return t
}

func (s *Section) metricColumns(names []string) (columns []column) {
	for _, name := range names {
		if slices.ContainsFunc(s.Entries, func(e *Entry) bool { return slices.Contains(e.Task().Names(), name) }) {
			columns = append(columns, column{name, "r", func(e *Entry) string { return PlusMinus(name, e.Metrics.Get(name)) }})
		}
	}
	return columns
}

func tableOf(columns []column, entries []*Entry) (t Table) {
	for _, c := range columns {
		t.Header = append(t.Header, c.header)
		t.Align += c.align
	}
	for _, e := range entries {
		row := Row{Cells: make([]string, len(columns))}
		if e.Scored() {
			for i, c := range columns {
				row.Cells[i] = c.cell(e)
			}
		} else {
			row.Cells[0], row.Cells[1] = columns[0].cell(e), string(e.unscored())
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

func (s *Section) gapColumns() []column {
	best := s.Best()
	return []column{
		{"Δ " + s.Metric, "r", func(e *Entry) string {
			if gap, ok := s.Gap(e, best, s.Metric); ok {
				return Signed(s.Metric, gap.Difference)
			}
			return string(s.Verdict(e))
		}},
		s.pColumn(best),
	}
}

func (s *Section) pColumn(reference *Entry) column {
	return column{"p", "r", func(e *Entry) string {
		if gap, ok := s.Gap(e, reference, s.Metric); ok {
			return PValue(gap.P)
		}
		return ""
	}}
}

// External lays out the results on the external sets. It has no rows if there are none.
func (s *Section) External() Table {
	names := []string{metrics.AUROC, metrics.AUPRC, metrics.Recall}
	t := Table{Header: append([]string{"method", "external set"}, names...), Align: "llrrr"}
	sets := map[string]metrics.Estimates{}
	for _, e := range s.all() {
		maps.Copy(sets, e.External)
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		for _, e := range s.all() {
			estimates, ok := e.External[set]
			if !ok {
				continue
			}
			cells := []string{e.Label + e.originMark(), set}
			for _, name := range names {
				cells = append(cells, PlusMinus(name, estimates.Get(name)))
			}
			t.Rows = append(t.Rows, Row{Cells: cells})
		}
	}
	return t
}
