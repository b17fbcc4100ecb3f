// Package compare sets results side by side, and says which differences are real.
package compare

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// Section is the results of one task on one dataset under one condition: one table.
//
// It has at least one entry, and all ask the same question of the same relations. It has Comparisons and a best entry
// only if it is Paired. Nothing in it changes the records that it was made of.
type Section struct {
	Condition map[string]any
	// Metric orders the entries, the best first and the failed last.
	Metric  string
	Entries []*Entry
	// Ablations have the entries that `ablate` added, which are not among Entries.
	Ablations []Ablation
	// Paired says that all scored entries had the same test rows.
	Paired      bool
	Comparisons []record.Comparison
	// Origin is the first run that has results under the section's condition.
	Origin *record.Record
	// task has the metrics on which all entries can be compared.
	task metrics.Task
	// subject names the task and the data, where the condition does not tell the section from the others.
	subject string
	// joinsRuns says that the entries come from several runs.
	joinsRuns bool
}

// Entry is a result and the run that it is from.
type Entry struct {
	*record.Result
	Record *record.Record
	// Label is the method's name and, among several runs, the number of its run.
	Label string
	// run and runNumber, which counts from 1, are set among several runs.
	run       string
	runNumber int
	digests   []record.Digests
	overlap   float64
	// sample is set once the rows of a single split have been read.
	sample *metrics.Sample
	// grouped says that its units are groups of nodes.
	grouped bool
}

// Sections groups the results of some runs, and compares those that had the same test rows.
func Sections(records ...*record.Record) ([]*Section, error) {
	entries := entriesOf(records...)
	if len(records) > 1 {
		if err := digestAcrossRuns(entries); err != nil {
			return nil, err
		}
	}
	sections := group(entries)
	var untested []*Section
	for _, s := range sections {
		if len(records) == 1 {
			s.Comparisons = s.stored(records[0])
		}
		if (s.Paired || s.Ablations != nil) && len(s.Comparisons) == 0 && len(scored(s.all())) > 1 {
			untested = append(untested, s)
		}
	}
	if err := readSamples(untested); err != nil {
		return nil, err
	}
	for _, s := range untested {
		s.test()
	}
	return sections, nil
}

// stored lists a run's comparisons under the section's condition. It gives none if they take in
// results that did not run under it, as those of format 1 can.
func (s *Section) stored(r *record.Record) (comparisons []record.Comparison) {
	methods, condition := map[string]bool{}, Setting(s.Condition)
	for _, e := range s.all() {
		methods[e.Method] = true
	}
	for _, c := range r.Comparisons {
		if len(c.Condition) != len(s.Condition) || Setting(c.Condition) != condition {
			continue
		}
		if !methods[c.A] || !methods[c.B] || c.A == c.B {
			return nil
		}
		comparisons = append(comparisons, c)
	}
	return comparisons
}

// Title tells the section from the others. It is empty for the only section of runs without a condition.
func (s *Section) Title() string {
	if s.subject == "" || len(s.Condition) == 0 {
		return s.subject + Setting(s.Condition)
	}
	return s.subject + ", " + Setting(s.Condition)
}

func scored(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !e.Scored() })
}

// arrange picks the metric, drops a baseline that an earlier run already has, and sorts.
func (s *Section) arrange() {
	s.task = commonTask(s.Entries)
	names := s.task.Names()
	s.Metric = names[0]
	if leading := metrics.Leading(s.First().Protocol); slices.Contains(names, leading) {
		s.Metric = leading
	}
	selects := func(e *Entry) bool { return !e.Baseline && slices.Contains(names, e.Select) }
	if i := slices.IndexFunc(s.Entries, selects); i >= 0 {
		s.Metric = s.Entries[i].Select
	}
	s.Paired = sameRows(s.Entries)
	s.joinsRuns = slices.ContainsFunc(s.Entries, func(e *Entry) bool { return e.Record != s.First().Record })
	var distinct []*Entry
	for _, e := range s.Entries {
		if !e.Baseline || !s.Paired || !slices.ContainsFunc(distinct, e.repeatsBaseline) {
			distinct = append(distinct, e)
		}
	}
	s.Entries = distinct
	s.sort()
	s.setAblationsApart()
}

func (s *Section) sort() {
	slices.SortStableFunc(s.Entries, func(a, b *Entry) int {
		x, y := a.Mean(s.Metric), b.Mean(s.Metric)
		return cmp.Or(ahead(a.Scored(), b.Scored()), ahead(metrics.Better(s.Metric, x, y), metrics.Better(s.Metric, y, x)))
	})
}

// commonTask has the added metrics that all entries measured on the same queries.
func commonTask(entries []*Entry) metrics.Task {
	first := entries[0].Protocol
	names := slices.Clone(first.Metrics)
	for _, e := range entries {
		alike := e.Protocol.SoughtSide() == first.SoughtSide() && e.Protocol.Queries == first.Queries
		lacks := func(name string) bool { return !alike || !slices.Contains(e.Protocol.Metrics, name) }
		names = slices.DeleteFunc(names, lacks)
	}
	return metrics.TaskOf(first.Task).With(names)
}

func ahead(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

func (e *Entry) repeatsBaseline(other *Entry) bool {
	name := metrics.Names(e.Protocol.Task)[0]
	return other.Baseline && e.Scored() && slices.Equal(e.Metrics[name].Values, other.Metrics[name].Values)
}

// Mean is the entry's mean of a test metric.
func (e *Entry) Mean(metric string) metrics.Number { return e.Metrics.Get(metric).Mean }

// First is the first entry, which describes the section's protocol.
func (s *Section) First() *Entry { return s.Entries[0] }

// Scored lists the entries that did not fail.
func (s *Section) Scored() []*Entry { return scored(s.Entries) }

// Best is the entry with the best mean, or nil if the entries cannot be set against each other.
func (s *Section) Best() *Entry {
	if !s.Paired || !s.First().Scored() || !s.First().Mean(s.Metric).Defined() {
		return nil
	}
	return s.First()
}

// Baseline is the entry of the popularity baseline, or nil.
func (s *Section) Baseline() *Entry {
	if i := slices.IndexFunc(s.Entries, func(e *Entry) bool { return e.Baseline && e.Scored() }); i >= 0 {
		return s.Entries[i]
	}
	return nil
}
