// Package compare sets results side by side, and says which differences are real.
package compare

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

// Section is the results of one task under one condition: one table.
type Section struct {
	Condition map[string]any
	// Metric orders the entries, the best first and the failed last.
	Metric  string
	Entries []*Entry
	// Paired says that all scored entries had the same test rows.
	Paired      bool
	Comparisons []record.Comparison
	// joinsRuns says that the entries come from several runs.
	joinsRuns bool
}

// Entry is a result and the run that it is from.
type Entry struct {
	*record.Result
	Record *record.Record
	// Label is the method's name and, among several runs, the number of its run.
	Label string
	// run is the run's identifier among several runs, and otherwise empty.
	run        string
	overlap    float64
	replicates metrics.Replicates
}

// Sections groups the results of some runs, and compares those that had the same test rows.
func Sections(records ...*record.Record) ([]*Section, error) {
	sections := group(records)
	if len(records) > 1 {
		paired := slices.DeleteFunc(slices.Clone(sections), func(s *Section) bool { return !s.Paired })
		if err := resample(paired); err != nil {
			return nil, err
		}
		for _, s := range paired {
			s.test()
		}
		return sections, nil
	}
	stored := map[string][]record.Comparison{}
	for _, r := range records {
		for _, c := range r.Comparisons {
			stored[Setting(c.Condition)] = append(stored[Setting(c.Condition)], c)
		}
	}
	for _, s := range sections {
		s.Comparisons = stored[Setting(s.Condition)]
	}
	return sections, nil
}

func group(records []*record.Record) []*Section {
	var sections []*Section
	byKey := map[[2]string]*Section{}
	for number, r := range records {
		for i := range r.Results {
			e := &Entry{Result: &r.Results[i], Record: r, Label: r.Results[i].Method}
			e.overlap = e.MeanAudit(func(a protocol.Audit) float64 { return a.Overlap })
			if len(records) > 1 {
				e.Label, e.run = fmt.Sprintf("%s [%d]", e.Method, number+1), r.Run
			}
			key := [2]string{string(e.Protocol.Task), Setting(e.Condition)}
			if byKey[key] == nil {
				byKey[key] = &Section{Condition: e.Condition}
				sections = append(sections, byKey[key])
			}
			byKey[key].Entries = append(byKey[key].Entries, e)
		}
	}
	sections = spread(sections)
	for _, s := range sections {
		s.arrange()
	}
	return sections
}

// spread moves the entries of a section into those that narrow its condition. A method that lacks
// an axis of another, as the baseline lacks a learner's params, thus stands beside each of its values.
func spread(sections []*Section) []*Section {
	widest := 0
	for _, s := range sections {
		widest = max(widest, len(s.Condition))
	}
	var kept []*Section
	guests := map[*Section][]*Entry{}
	for _, s := range sections {
		moved := false
		for _, host := range sections {
			if len(s.Condition) < widest && host.narrows(s) {
				guests[host], moved = append(guests[host], s.Entries...), true
			}
		}
		if !moved {
			kept = append(kept, s)
		}
	}
	for _, s := range kept {
		s.Entries = append(s.Entries, guests[s]...)
	}
	return kept
}

func (s *Section) narrows(other *Section) bool {
	if len(s.Condition) <= len(other.Condition) {
		return false
	}
	for key, value := range other.Condition {
		if own, ok := s.Condition[key]; !ok || Value(own) != Value(value) {
			return false
		}
	}
	return s.First().Protocol.Task == other.First().Protocol.Task && sameRows(slices.Concat(s.Entries, other.Entries))
}

func sameRows(entries []*Entry) bool {
	entries = scored(entries)
	return !slices.ContainsFunc(entries, func(e *Entry) bool { return !e.SameRows(entries[0].Result) })
}

func scored(entries []*Entry) []*Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e *Entry) bool { return !e.Scored() })
}

// arrange picks the metric, drops a baseline that an earlier run already has, and sorts.
func (s *Section) arrange() {
	names := metrics.Names(s.First().Protocol.Task)
	s.Metric = names[0]
	if i := slices.IndexFunc(s.Entries, func(e *Entry) bool { return !e.Baseline && slices.Contains(names, e.Select) }); i >= 0 {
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
	slices.SortStableFunc(s.Entries, func(a, b *Entry) int {
		x, y := a.Mean(s.Metric), b.Mean(s.Metric)
		return cmp.Or(ahead(a.Scored(), b.Scored()), ahead(metrics.Better(s.Metric, x, y), metrics.Better(s.Metric, y, x)))
	})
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
