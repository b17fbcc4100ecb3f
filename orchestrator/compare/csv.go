package compare

import (
	"encoding/csv"
	"io"
	"maps"
	"slices"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// writeCSV writes the benchmarks, or else one row for each entry of each section, at full precision.
func (d Document) writeCSV(w io.Writer) error {
	rows := d.entryRows()
	if d.Benchmarks != nil {
		rows = benchmarkRows(d.Benchmarks)
	}
	for i, row := range rows {
		rows[i] = each(row, text.Cell)
	}
	return csv.NewWriter(w).WriteAll(rows)
}

func (d Document) entryRows() [][]string {
	axes, names := Axes(d.Sections), d.Metrics
	if len(names) == 0 {
		names = d.allMetrics()
	}
	header := slices.Concat([]string{"run", "method"}, axes)
	for _, name := range names {
		header = append(header, name, name+"_low", name+"_high")
	}
	header = append(header, "compared_on", "difference", "difference_low", "difference_high", "p", "verdict")
	rows := [][]string{append(header, "chosen", "seconds", "error")}
	marked := slices.ContainsFunc(d.Sections, (*Section).hasScoreFiles)
	if marked {
		rows[0] = append(rows[0], "score_files")
	}
	for _, s := range d.Sections {
		for _, e := range s.all() {
			row := s.csvRow(e, axes, names)
			if marked {
				row = append(row, trueOrEmpty(e.ScoreFiles))
			}
			rows = append(rows, row)
		}
	}
	return rows
}

// ValuesOf has a condition's value for each axis, or an empty cell.
func ValuesOf(condition map[string]any, axes []string) []string {
	return each(axes, func(axis string) string {
		if value, ok := condition[axis]; ok {
			return Value(value)
		}
		return ""
	})
}

func (s *Section) csvRow(e *Entry, axes, names []string) []string {
	row := append([]string{e.Record.Run, e.Method}, ValuesOf(s.Condition, axes)...)
	for _, name := range names {
		estimate := e.Metrics.Get(name)
		row = append(row, withInterval(estimate.Mean, estimate.CI95)...)
	}
	gap, ok := s.Gap(e, s.reference(e), s.Metric)
	if !ok {
		gap = record.Comparison{Difference: metrics.Undefined(), P: metrics.Undefined()}
	}
	return slices.Concat(row, []string{s.Metric}, withInterval(gap.Difference, gap.CI95),
		[]string{record.FormatNumber(gap.P), string(s.Verdict(e)), e.Choice()},
		[]string{record.FormatNumber(metrics.Number(e.Seconds.Total())), e.trouble()})
}

func trueOrEmpty(is bool) string {
	if is {
		return "true"
	}
	return ""
}

// trouble says why an entry has no figures, or not its final ones.
func (e *Entry) trouble() string {
	switch {
	case e.Unfinished != nil:
		return "PARTIAL: " + e.progress()
	case e.Error != nil:
		return oneLine(*e.Error)
	}
	return ""
}

// Axes lists the keys of the sections' conditions.
func Axes(sections []*Section) []string {
	all := map[string]any{}
	for _, s := range sections {
		maps.Copy(all, s.Condition)
	}
	return slices.Sorted(maps.Keys(all))
}

func (d Document) allMetrics() []string {
	var names []string
	for _, s := range d.Sections {
		for _, name := range s.task.Names() {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names
}

func withInterval(mean metrics.Number, interval *[2]metrics.Number) []string {
	if interval == nil {
		return []string{record.FormatNumber(mean), "", ""}
	}
	return []string{record.FormatNumber(mean), record.FormatNumber(interval[0]), record.FormatNumber(interval[1])}
}
