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
}

// Mark is the sign that a table puts beside a method.
func (v Verdict) Mark() string { return map[Verdict]string{Best: "*", Tied: "~", Undecided: "?"}[v] }

type column struct {
	header string
	align  string
	cell   func(*Entry) string
}

// Headline lists the metrics that a section's table shows unless others are asked for.
func (s *Section) Headline() []string { return s.leading(s.First().Task().Headline) }

// Table lays out the entries, with a column for each of the named metrics that the task has.
func (s *Section) Table(names []string) Table {
	columns := []column{{"method", "l", func(e *Entry) string { return e.Label }}}
	for _, name := range names {
		if slices.Contains(metrics.TestNames(s.First().Protocol.Task), name) {
			columns = append(columns, column{name, "r", func(e *Entry) string { return PlusMinus(name, e.Metrics.Get(name)) }})
		}
	}
	if len(s.Comparisons) > 0 {
		columns = append(columns, s.gapColumns()...)
	}
	columns = append(columns, column{"time", "r", func(e *Entry) string { return Duration(e.Seconds.Total()) }})
	if slices.ContainsFunc(s.Entries, func(e *Entry) bool { return e.Choice() != "" }) {
		columns = append(columns, column{"chosen", "l", (*Entry).Choice})
	}
	var t Table
	for _, c := range columns {
		t.Header = append(t.Header, c.header)
		t.Align += c.align
	}
	for _, e := range s.Entries {
		row := Row{Verdict: s.Verdict(e), Cells: make([]string, len(columns))}
		if e.Scored() {
			for i, c := range columns {
				row.Cells[i] = c.cell(e)
			}
		} else {
			row.Cells[0], row.Cells[1] = e.Label, string(Failed)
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
		{"p", "r", func(e *Entry) string {
			if gap, ok := s.Gap(e, best, s.Metric); ok {
				return PValue(gap.P)
			}
			return ""
		}},
	}
}

// External lays out the results on the external sets. It has no rows if there are none.
func (s *Section) External() Table {
	names := []string{metrics.AUROC, metrics.AUPRC, metrics.Recall}
	t := Table{Header: append([]string{"method", "external set"}, names...), Align: "llrrr"}
	sets := map[string]metrics.Estimates{}
	for _, e := range s.Entries {
		maps.Copy(sets, e.External)
	}
	for _, set := range slices.Sorted(maps.Keys(sets)) {
		for _, e := range s.Entries {
			estimates, ok := e.External[set]
			if !ok {
				continue
			}
			cells := []string{e.Label, set}
			for _, name := range names {
				cells = append(cells, PlusMinus(name, estimates.Get(name)))
			}
			t.Rows = append(t.Rows, Row{Cells: cells})
		}
	}
	return t
}
