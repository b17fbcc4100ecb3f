package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

const (
	edgeMark       = "†"
	unfinishedMark = "…"
)

// cellParts are a cell of a benchmark's table, in the parts that LaTeX sets apart.
type cellParts struct {
	value, margin, marks string
	best                 bool
}

func (p cellParts) String() string {
	marks := p.marks
	if p.best {
		marks = Best.Mark() + marks
	}
	return strings.Join(slices.DeleteFunc([]string{p.value, p.margin, marks}, func(s string) bool { return s == "" }), " ")
}

// mark is the sign of a verdict: beside a reference, of a difference to it, and else of the lack of one to the best.
func (b *Benchmark) mark(v Verdict) string {
	switch {
	case b.Reference != "":
		return map[Verdict]string{Better: "↑", Worse: "↓"}[v]
	case v == Best:
		return ""
	}
	return v.Mark()
}

func (b *Benchmark) partsOf(cell *Cell, metric string) cellParts {
	switch {
	case cell == nil:
		return cellParts{value: Missing}
	case !cell.entry.Scored():
		return cellParts{value: string(cell.Verdict)}
	}
	p := cellParts{best: cell.Best}
	p.value, p.margin, _ = strings.Cut(PlusMinus(metric, metrics.Estimate{Mean: cell.Mean, CI95: cell.CI95}), " ")
	if !cell.Best || b.Reference != "" {
		p.marks = b.mark(cell.Verdict)
	}
	if cell.AtEdge {
		p.marks += edgeMark
	}
	if cell.ScoreFiles {
		p.marks += scoreFilesMark
	}
	if cell.Unfinished {
		p.marks += unfinishedMark
	}
	return p
}

// gridColumn is a column of a benchmark's table. Its metric is set where the columns do not all have one.
type gridColumn struct {
	header, metric string
	cells          []cellParts
}

// grid has the columns that follow the methods' names.
func (b *Benchmark) grid() (columns []gridColumn) {
	add := func(header, metric string, parts func(*Standing) cellParts) {
		column := gridColumn{header: header, metric: metric}
		for _, row := range b.Methods {
			column.cells = append(column.cells, parts(row))
		}
		columns = append(columns, column)
	}
	for i, c := range b.Columns {
		metric := c.Metric
		if b.Metric() != "" {
			metric = ""
		}
		add(c.Label, metric, func(row *Standing) cellParts { return b.partsOf(row.Cells[i], c.Metric) })
	}
	if len(b.Ranked()) > 0 {
		add("mean rank", "", func(row *Standing) cellParts {
			if !row.MeanRank.Defined() {
				return cellParts{value: Missing}
			}
			return cellParts{
				value: fmt.Sprintf("%.2f", row.MeanRank), marks: b.mark(row.RankVerdict),
				best: row.MeanRank == b.Methods[0].MeanRank,
			}
		})
	}
	if b.testsRanks() {
		add("p", "", func(row *Standing) cellParts { return cellParts{value: PValue(row.RankP)} })
	}
	return columns
}

func (b *Benchmark) testsRanks() bool {
	return slices.ContainsFunc(b.Methods, func(row *Standing) bool { return row.RankP.Defined() })
}

// Metric is that of all columns, or empty if they differ.
func (b *Benchmark) Metric() string {
	if slices.ContainsFunc(b.Columns, func(c *Column) bool { return c.Metric != b.Columns[0].Metric }) {
		return ""
	}
	return b.Columns[0].Metric
}

// Table lays out the methods by the datasets.
func (b *Benchmark) Table() Table {
	t := Table{Header: []string{"method"}, Align: "l"}
	for _, row := range b.Methods {
		t.Rows = append(t.Rows, Row{Cells: []string{row.Method}, Strong: []bool{false}})
	}
	for _, column := range b.grid() {
		header := column.header
		if column.metric != "" {
			header += " (" + MetricTitle(column.metric) + ")"
		}
		t.Header = append(t.Header, header)
		t.Align += "l"
		for i, cell := range column.cells {
			t.Rows[i].Cells = append(t.Rows[i].Cells, cell.String())
			t.Rows[i].Strong = append(t.Rows[i].Strong, cell.best)
		}
	}
	return t
}

// Caption says what the table shows.
func (b *Benchmark) Caption() string {
	what := "results"
	if metric := b.Metric(); metric != "" {
		what = MetricTitle(metric)
	}
	caption := "Test " + what + " on " + text.Count(len(b.Columns), "dataset")
	if slices.ContainsFunc(b.Columns, func(c *Column) bool { return c.section.Partial() }) {
		caption = "PARTIAL: " + caption
	}
	if len(b.Condition) > 0 {
		caption += ", where " + Setting(b.Condition)
	}
	return caption + ": mean ± 95% interval."
}

// Legend explains the table's signs and tests in sentences. Best is how the table shows the best of a column.
func (b *Benchmark) Legend(best string) []string {
	lines := []string{best + " marks the best mean."}
	has := func(mark string) bool {
		return slices.ContainsFunc(b.grid(), func(c gridColumn) bool {
			return slices.ContainsFunc(c.cells, func(p cellParts) bool { return strings.Contains(p.marks, mark) })
		})
	}
	if b.Reference != "" {
		lines = append(lines, "↑ and ↓ mark results that are better and worse than "+b.Reference+
			" (paired tests, p < 0.05 after Holm's correction over the whole table).")
	}
	if has(Tied.Mark()) {
		lines = append(lines, "~ cannot be told apart from the best of its column (p ≥ 0.05, corrected for all pairs).")
	}
	if has(Undecided.Mark()) {
		lines = append(lines, "? has too few splits or test rows to show even a large difference.")
	}
	if has(edgeMark) {
		lines = append(lines, edgeMark+" has a tuned setting at the edge of its range.")
	}
	if has(scoreFilesMark) {
		lines = append(lines, scoreFilesLegend+".")
	}
	if has(unfinishedMark) {
		lines = append(lines, unfinishedMark+" is not over all repeats yet, and counts for no rank.")
	}
	lines = slices.Concat(lines, b.budgets(), b.gaps())
	if b.Friedman == nil {
		return lines
	}
	return append(lines, b.RankTests()...)
}

// budgets says how many settings the methods could try.
func (b *Benchmark) budgets() []string {
	var order []string
	methods := map[string][]string{}
	for _, row := range b.Methods {
		for _, cell := range row.Cells {
			if cell == nil || cell.entry.Baseline || cell.ScoreFiles {
				continue
			}
			settings := len(cell.entry.Candidates)
			if search := cell.entry.Search; search != nil {
				settings = search.Trials
			}
			budget := text.Count(settings, "trial")
			if methods[budget] == nil {
				order = append(order, budget)
			}
			if !slices.Contains(methods[budget], row.Method) {
				methods[budget] = append(methods[budget], row.Method)
			}
		}
	}
	switch {
	case len(order) == 0 || slices.Equal(order, []string{text.Count(1, "trial")}):
		return nil
	case len(order) == 1:
		who := "the baseline"
		if slices.ContainsFunc(b.Columns, func(c *Column) bool { return c.section.hasScoreFiles() }) {
			who += " and those with " + scoreFilesMark
		}
		return []string{"Each method but " + who + " was tuned on validation data with " + order[0] + "."}
	}
	for i, budget := range order {
		order[i] = budget + " for " + english.WordSeries(methods[budget], "and")
	}
	return []string{"The budgets for tuning differ: " + strings.Join(order, "; ") + "."}
}

// gaps says what the table or its ranks leave out.
func (b *Benchmark) gaps() (lines []string) {
	var unpaired, unranked []string
	for _, c := range b.Columns {
		if !c.section.Paired {
			unpaired = append(unpaired, c.Label)
		}
	}
	for _, row := range b.Methods {
		if !row.MeanRank.Defined() && len(b.Ranked()) > 0 {
			unranked = append(unranked, row.Method)
		}
	}
	say := func(format string, names []string) {
		if len(names) > 0 {
			lines = append(lines, fmt.Sprintf(format, english.WordSeries(names, "and")))
		}
	}
	say("The metric was not measured on %s.", b.lacking)
	say("On %s the methods had different test rows, so they have no rank there.", unpaired)
	say("The ranks leave out %s, for lack of a result on every dataset.", unranked)
	return lines
}

// RankTests gives the Friedman test and its follow-up, or says why there is none.
func (b *Benchmark) RankTests() []string {
	f := b.Friedman
	switch {
	case len(b.Ranked()) == 0:
		return nil
	case f == nil:
		return []string{fmt.Sprintf("A Friedman test of the ranks needs %d datasets and %d methods.",
			leastDatasets, leastMethods)}
	}
	p := "p = " + PValue(f.P)
	if f.P < 0.001 {
		p = "p < 0.001"
	}
	if f.Permuted {
		p += " by permutation"
	}
	lines := []string{fmt.Sprintf("Friedman test of the ranks: χ²(%d) = %.2f, %s.", f.Methods-1, f.ChiSquare, p)}
	switch {
	case !b.MethodsDiffer():
		lines = append(lines, "It does not show that the methods differ.")
	case b.testsRanks():
		lines = append(lines, "The column p tests each mean rank against that of "+b.Reference+", with Holm's correction.")
	default:
		lines = append(lines, fmt.Sprintf("Mean ranks that lie %.2f or more apart differ (Nemenyi's test).",
			f.CriticalDifference))
	}
	if b.sharesData() {
		lines = append(lines, "Some columns are of the same data, which makes these tests too confident.")
	}
	return lines
}

func (b *Benchmark) sharesData() bool {
	for i, c := range b.Columns {
		same := func(other *Column) bool {
			return c.Ranked && other.Ranked && c.section.typical().sameData(other.section.typical())
		}
		if slices.ContainsFunc(b.Columns[:i], same) {
			return true
		}
	}
	return false
}

// Notes say what each column was tested on, what its figures should be read with, and what failed.
func (b *Benchmark) Notes() (notes []string) {
	var sections []*Section
	for _, c := range b.Columns {
		sections = append(sections, c.section)
	}
	own, shared := SplitNotes(sections)
	for i, c := range b.Columns {
		caption := strings.Join(c.section.Caption(), "; ")
		caption = strings.Replace(caption, " on "+c.section.First().dataset().Name+",", ",", 1)
		for _, note := range slices.Concat([]string{caption}, c.section.Failures(), own[i]) {
			notes = append(notes, c.Label+": "+note)
		}
	}
	if b.Friedman == nil {
		shared = append(shared, b.RankTests()...)
	}
	return append(notes, shared...)
}
