package compare

import (
	"maps"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// cellDetails end the names of the columns that follow the means, for each dataset.
var cellDetails = []string{"metric", "low", "high", "rank", "difference", "p", "verdict", "error", "score_files"}

// benchmarkRows has a header, and a row for each method of each table: its means by dataset first, then the rest.
func benchmarkRows(benchmarks []*Benchmark) [][]string {
	var labels []string
	conditions := map[string]any{}
	for _, b := range benchmarks {
		maps.Copy(conditions, b.Condition)
		for _, c := range b.Columns {
			if !slices.Contains(labels, c.Label) {
				labels = append(labels, c.Label)
			}
		}
	}
	axes := slices.Sorted(maps.Keys(conditions))
	header := slices.Concat([]string{"method"}, axes, labels, []string{
		"mean_rank", "rank_p", "rank_verdict", "friedman_chi_square", "friedman_p", "critical_difference", "reference",
	})
	for _, label := range labels {
		header = append(header, each(cellDetails, func(detail string) string { return label + "_" + detail })...)
	}
	rows := [][]string{header}
	for _, b := range benchmarks {
		for _, row := range b.Methods {
			rows = append(rows, b.csvRow(row, axes, labels))
		}
	}
	return rows
}

func (b *Benchmark) csvRow(row *Standing, axes, labels []string) []string {
	var means, details []string
	for _, label := range labels {
		i := slices.IndexFunc(b.Columns, func(c *Column) bool { return c.Label == label })
		if i < 0 || row.Cells[i] == nil {
			means, details = append(means, ""), append(details, make([]string, len(cellDetails))...)
			continue
		}
		cell := row.Cells[i]
		estimate := withInterval(cell.Mean, cell.CI95)
		means = append(means, estimate[0])
		details = slices.Concat(details, []string{b.Columns[i].Metric}, estimate[1:],
			formatted(cell.Rank, cell.Difference, cell.P),
			[]string{string(cell.Verdict), cell.entry.trouble(), trueOrEmpty(cell.ScoreFiles)})
	}
	test := make([]string, 3)
	if f := b.Friedman; f != nil {
		test = formatted(f.ChiSquare, f.P, f.CriticalDifference)
	}
	return slices.Concat([]string{row.Method}, ValuesOf(b.Condition, axes), means, formatted(row.MeanRank, row.RankP),
		[]string{string(row.RankVerdict)}, test, []string{b.Reference}, details)
}

func formatted(numbers ...metrics.Number) (cells []string) {
	for _, n := range numbers {
		cells = append(cells, record.FormatNumber(n))
	}
	return cells
}
