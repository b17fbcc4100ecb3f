package compare

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
)

// ByDataset is the key of a condition that names its dataset, and what `compare --by` takes.
const ByDataset = "dataset"

// datasetKeys are the axes that say which dataset a section is about.
var datasetKeys = []string{ByDataset, "dataset.name", "dataset.edges"}

// Benchmark is one table of methods by datasets.
type Benchmark struct {
	// Condition is what its results share besides their dataset.
	Condition map[string]any `json:"condition"`
	// Reference is the method that the others are tested against. Without one, that is each column's best.
	Reference string    `json:"reference,omitempty"`
	Columns   []*Column `json:"datasets"`
	// Methods are in the order of their mean ranks.
	Methods []*Standing `json:"methods"`
	// Friedman is nil unless there are enough datasets and methods.
	Friedman *metrics.Friedman `json:"friedman"`
	// lacking names the datasets that were left out, since they do not have the metric.
	lacking []string
}

// Column is one dataset of a benchmark.
type Column struct {
	Label  string `json:"label"`
	Metric string `json:"metric"`
	// Ranked says that it counts for the mean ranks.
	Ranked  bool `json:"ranked"`
	section *Section
}

// Standing is one method of a benchmark.
type Standing struct {
	Method string `json:"method"`
	// Cells has one for each column. It is nil where the method did not run.
	Cells []*Cell `json:"cells"`
	// MeanRank is undefined unless the method has a figure in each ranked column.
	MeanRank metrics.Number `json:"mean_rank"`
	// RankP is that of its mean rank against the reference's, and RankVerdict the follow-up test's finding.
	RankP       metrics.Number `json:"rank_p"`
	RankVerdict Verdict        `json:"rank_verdict"`
}

// Entry is the method's result on the first dataset that it ran on.
func (s *Standing) Entry() *Entry {
	return s.Cells[slices.IndexFunc(s.Cells, func(c *Cell) bool { return c != nil })].entry
}

// Cell is one method's result on one dataset.
type Cell struct {
	Mean metrics.Number     `json:"mean"`
	CI95 *[2]metrics.Number `json:"ci95"`
	Rank metrics.Number     `json:"rank"`
	// Best says that no method has a better mean.
	Best bool `json:"best"`
	// Difference, P and Verdict set it against the reference or, without one, the best.
	Difference metrics.Number `json:"difference"`
	P          metrics.Number `json:"p"`
	Verdict    Verdict        `json:"verdict"`
	// AtEdge says that a searched param of a winner lies at an end of its range.
	AtEdge bool `json:"at_edge"`
	// ScoreFiles says that its scores were made outside linklab.
	ScoreFiles bool `json:"score_files,omitempty"`
	// Unfinished says that it is of a partial record, and not over all repeats.
	Unfinished bool `json:"unfinished,omitempty"`
	entry      *Entry
}

// Benchmarks gives a table for each setting of the other axes, and each of some metrics. Without any, each dataset
// has the metric that leads its own table. The reference may be empty.
func Benchmarks(sections []*Section, names []string, reference string) ([]*Benchmark, error) {
	if len(names) > 0 || reference != "" {
		if err := readSamples(sections); err != nil {
			return nil, err
		}
	}
	if len(names) == 0 {
		names = []string{""}
	}
	var all []*Benchmark
	for _, group := range acrossDatasets(sections) {
		for _, metric := range names {
			if b := newBenchmark(group, metric, reference); len(b.Columns) > 0 {
				all = append(all, b)
			}
		}
	}
	if len(all) == 0 {
		return nil, problem.New("no dataset's task has %s", strings.Join(names, " or "))
	}
	var methods []string
	for _, b := range all {
		for _, row := range b.Methods {
			methods = append(methods, row.Method)
		}
	}
	if reference != "" && !slices.Contains(methods, reference) {
		slices.Sort(methods)
		return nil, problem.New("--reference: %s", problem.Unknown("method", reference, slices.Compact(methods)))
	}
	return all, nil
}

// Overview has the tables that sum up sections whose conditions name several datasets.
func Overview(sections []*Section) (all []*Benchmark) {
	for _, group := range acrossDatasets(sections) {
		isOther := func(s *Section) bool {
			return s.Condition[ByDataset] != nil && s.datasetLabel() != group[0].datasetLabel()
		}
		if slices.ContainsFunc(group, isOther) {
			all = append(all, newBenchmark(group, "", ""))
		}
	}
	return all
}

// acrossDatasets groups the sections whose conditions differ in the dataset alone.
func acrossDatasets(sections []*Section) (groups [][]*Section) {
	position := map[string]int{}
	for _, s := range sections {
		rest := Setting(s.besidesDataset())
		if _, ok := position[rest]; !ok {
			position[rest] = len(groups)
			groups = append(groups, nil)
		}
		groups[position[rest]] = append(groups[position[rest]], s)
	}
	return groups
}

func (s *Section) besidesDataset() map[string]any {
	rest := map[string]any{}
	maps.Copy(rest, s.Condition)
	maps.DeleteFunc(rest, func(key string, _ any) bool { return slices.Contains(datasetKeys, key) })
	return rest
}

func (s *Section) datasetLabel() string {
	for _, key := range datasetKeys {
		if label, ok := s.Condition[key].(string); ok {
			return label
		}
	}
	return s.typical().dataset().Name
}

func newBenchmark(sections []*Section, metric, reference string) *Benchmark {
	b := &Benchmark{Condition: sections[0].besidesDataset()}
	for i, label := range columnLabels(sections) {
		s := sections[i]
		if metric != "" && !slices.Contains(s.task.Names(), metric) {
			b.lacking = append(b.lacking, label)
			continue
		}
		s = s.orderedBy(cmp.Or(metric, s.Metric))
		b.Columns = append(b.Columns, &Column{Label: label, Metric: s.Metric, section: s})
	}
	b.fill()
	b.judge(reference)
	b.rank()
	return b
}

// columnLabels adds the task, and then the run, to labels that do not tell their sections apart.
func columnLabels(sections []*Section) []string {
	labels := make([]string, len(sections))
	for i, s := range sections {
		labels[i] = s.datasetLabel()
	}
	for _, detail := range []func(*Entry) string{
		func(e *Entry) string { return ", " + e.task() },
		func(e *Entry) string { return strings.TrimPrefix(e.Label, e.Method) },
	} {
		before := slices.Clone(labels)
		for i, s := range sections {
			if slices.Contains(before[:i], before[i]) || slices.Contains(before[i+1:], before[i]) {
				labels[i] += detail(s.typical())
			}
		}
	}
	return labels
}

// orderedBy is the section as it would be if a metric led it, without its ablations.
func (s *Section) orderedBy(metric string) *Section {
	if metric == s.Metric {
		return s
	}
	other := *s
	other.Metric, other.Entries, other.Ablations, other.Comparisons = metric, slices.Clone(s.Entries), nil, nil
	other.sort()
	other.test()
	return &other
}

// fill gives each method a row. One that several runs have on one dataset gets a row for each run.
func (b *Benchmark) fill() {
	repeated := map[string]bool{}
	for _, column := range b.Columns {
		seen := map[string]bool{}
		for _, e := range column.section.Entries {
			repeated[e.Method] = repeated[e.Method] || seen[e.Method]
			seen[e.Method] = true
		}
	}
	rows, undefined := map[string]*Standing{}, metrics.Undefined()
	for i, column := range b.Columns {
		for _, e := range column.section.Entries {
			name := e.Method
			if repeated[name] {
				name = e.Label
			}
			if rows[name] == nil {
				rows[name] = &Standing{
					Method: name, Cells: make([]*Cell, len(b.Columns)), MeanRank: undefined, RankP: undefined,
				}
				b.Methods = append(b.Methods, rows[name])
			}
			rows[name].Cells[i] = column.cellOf(e)
		}
	}
}

func (c *Column) cellOf(e *Entry) *Cell {
	undefined := metrics.Undefined()
	cell := &Cell{Mean: undefined, Rank: undefined, Difference: undefined, P: undefined, entry: e}
	cell.ScoreFiles, cell.Unfinished = e.ScoreFiles, e.Unfinished != nil
	if !e.Scored() {
		cell.Verdict = c.section.Verdict(e)
		return cell
	}
	estimate, best := e.Metrics.Get(c.Metric), c.section.Best()
	cell.Mean, cell.CI95 = estimate.Mean, estimate.CI95
	cell.Best = best != nil && len(c.section.Scored()) > 1 && cell.Mean == best.Mean(c.Metric)
	cell.AtEdge = e.Search != nil && len(e.Search.Edges) > 0
	if !c.section.Paired {
		cell.Verdict = Unpaired
	}
	return cell
}

func (c *Cell) defined() bool { return c != nil && c.Mean.Defined() }

// judge gives the cells their verdicts. Against a reference, Holm's correction counts all cells of the table.
func (b *Benchmark) judge(reference string) {
	at := slices.IndexFunc(b.Methods, func(row *Standing) bool { return row.Method == reference })
	if at < 0 {
		b.judgeAgainstBest()
		return
	}
	b.Reference = reference
	var tested []*Cell
	var ps []metrics.Number
	for i, column := range b.Columns {
		against := b.Methods[at].Cells[i]
		for _, row := range b.Methods {
			cell := row.Cells[i]
			if cell == against || !cell.defined() || !against.defined() ||
				!cell.entry.pairedOn(against.entry, column.Metric) {
				continue
			}
			inference := difference(cell.entry, against.entry, column.Metric)
			cell.Difference, cell.Verdict = inference.Mean, Worse
			if metrics.Better(column.Metric, cell.Mean, against.Mean) {
				cell.Verdict = Better
			}
			tested, ps = append(tested, cell), append(ps, inference.P())
		}
	}
	for i, p := range metrics.Holm(ps) {
		tested[i].P, tested[i].Verdict = p, ifSignificant(p, tested[i].Verdict)
	}
}

func ifSignificant(p metrics.Number, v Verdict) Verdict {
	switch {
	case !p.Defined():
		return ""
	case p < metrics.Alpha:
		return v
	}
	return Tied
}

func (b *Benchmark) judgeAgainstBest() {
	for i, column := range b.Columns {
		s := column.section
		for _, row := range b.Methods {
			if cell := row.Cells[i]; cell.defined() {
				cell.Verdict = s.Verdict(cell.entry)
				if gap, ok := s.Gap(cell.entry, s.Best(), s.Metric); ok {
					cell.Difference, cell.P = gap.Difference, gap.P
				}
			}
		}
	}
}
