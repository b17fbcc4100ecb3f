package compare

import (
	"errors"
	"fmt"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

// allPairsUpTo is the number of methods up to which every pair is kept. Of more, only the pairs
// with the best or the baseline are.
const allPairsUpTo = 16

// Complete fills a record's comparisons, and the intervals that need more than the repeats' values.
// For a single split it reads the test rows in the record's folder.
func Complete(r *record.Record) error {
	sections := group(entriesOf(r))
	if err := readSamples(sections); err != nil {
		return err
	}
	r.Comparisons = []record.Comparison{}
	for _, s := range sections {
		for _, e := range scored(s.all()) {
			e.setIntervals()
		}
		s.test()
		r.Comparisons = append(r.Comparisons, s.Comparisons...)
	}
	return nil
}

// readSamples reads the test rows of each entry that has a single split.
func readSamples(sections []*Section) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	started := map[*Entry]bool{}
	for _, s := range sections {
		for _, e := range scored(s.all()) {
			if e.OneSplit() && e.sample == nil && !started[e] {
				started[e] = true
				group.Go(e.readSample)
			}
		}
	}
	return group.Wait()
}

func (e *Entry) readSample() error {
	first, reader := e.Repeats[0], e.Record.NewReader()
	if err := e.readRows(reader, first); err != nil {
		return err
	}
	if err := e.readAnswers(reader); err != nil || e.Protocol.Split.Groups == "" {
		return err
	}
	groupOf, err := reader.Groups(first)
	e.grouped = e.sample.Group(groupOf)
	return err
}

func (e *Entry) readAnswers(reader *record.Reader) (err error) {
	if len(e.Protocol.Metrics) == 0 {
		return nil
	}
	repeats := make([]metrics.Ranked, len(e.Repeats))
	for i, repeat := range e.Repeats {
		repeats[i], err = reader.Answers(repeat)
		if err != nil {
			return err
		}
	}
	e.sample.AddRanks(repeats, e.Protocol.Metrics, e.Unit())
	return nil
}

func (e *Entry) readRows(reader *record.Reader, first record.Repeat) error {
	if e.IsRanking() {
		ranked, err := reader.Ranks(first)
		if err == nil {
			e.sample = metrics.SampleOfRanks(ranked, e.Unit())
		}
		return err
	}
	test, testErr := reader.Scores(first)
	matched, matchedErr := reader.Matched(first)
	if err := errors.Join(testErr, matchedErr); err != nil {
		return err
	}
	e.sample = metrics.SampleOfScores(test, matched, first.Decision, e.Unit())
	return nil
}

// smallerClass is the mean number of test rows of the smaller class.
func (e *Entry) smallerClass() float64 {
	return e.MeanAudit(func(a protocol.Audit) float64 {
		if e.IsRanking() {
			return float64(a.Test.Positives)
		}
		return float64(min(a.Test.Positives, a.Test.Negatives))
	})
}

// effectiveRows is the number of rows of the smaller class on which one test would be as sure as all repeats are.
func (e *Entry) effectiveRows() float64 {
	if e.OneSplit() {
		return e.smallerClass()
	}
	return e.smallerClass() * max(1/(1/float64(len(e.Repeats))+e.overlap), 1)
}

// setIntervals also drops the intervals of a single split's parts: over seeds alone they are too narrow.
func (e *Entry) setIntervals() {
	for name, estimate := range e.Metrics {
		inference := metrics.OverSplits(estimate.Values, e.overlap).On(e.effectiveRows())
		if e.sample != nil {
			inference = e.sample.Infer(name, estimate.Values)
		}
		estimate.CI95 = inference.IntervalOf(name)
		e.Metrics[name] = estimate
	}
	if e.sample == nil {
		return
	}
	if nodes := e.sample.ColdNodes(); nodes > 0 && nodes < fewRows {
		unit := "held-out node"
		if e.grouped {
			unit = "held-out group"
		}
		note := fmt.Sprintf("The test rests on %s, and others may score very differently.", text.Count(nodes, unit))
		if e.Protocol.Split.TestNodes == "" {
			note += " Raise protocol.split.repeats."
		}
		e.Notes = append(e.Notes, note)
	}
	for _, parts := range []map[string]metrics.Estimates{e.ByRelation, e.BySide, e.ByGroup, e.ByDegree} {
		for _, estimates := range parts {
			for name, estimate := range estimates {
				estimate.CI95 = nil
				if name == metrics.AUROC {
					estimate.CI95 = e.sample.AUROCInterval(estimates)
				}
				estimates[name] = estimate
			}
		}
	}
}

// Tested lists the metrics on which a section's entries are compared, its own first.
func (s *Section) Tested() []string { return s.leading(s.task.Compared) }

func (s *Section) leading(names []string) []string {
	others := slices.DeleteFunc(slices.Clone(names), func(name string) bool { return name == s.Metric })
	return append([]string{s.Metric}, others...)
}

// test compares the entries of a paired section. The best method is known only from the test rows,
// so Holm's correction counts all pairs of methods, and not only those with the best.
func (s *Section) test() {
	defer s.testAblations()
	if !s.Paired {
		return
	}
	entries := s.Scored()
	for _, metric := range s.Tested() {
		var ps []metrics.Number
		var kept []int
		first := len(s.Comparisons)
		for i, a := range entries {
			for _, b := range entries[i+1:] {
				if !a.pairedOn(b, metric) {
					continue
				}
				inference := difference(a, b, metric)
				if len(entries) <= allPairsUpTo || i == 0 || a.Baseline || b.Baseline {
					kept = append(kept, len(ps))
					s.Comparisons = append(s.Comparisons, s.comparison(a, b, metric, inference))
				}
				ps = append(ps, inference.P())
			}
		}
		ps = metrics.Holm(ps)
		for i, pair := range kept {
			s.Comparisons[first+i].P = ps[pair]
		}
	}
}

// pairedOn reports whether two entries had the same rows for a metric.
func (e *Entry) pairedOn(other *Entry, metric string) bool {
	return e.sameRows(other) && (metric != metrics.MatchedAUROC || e.sameMatchedRows(other))
}

// comparison puts the baseline second.
func (s *Section) comparison(a, b *Entry, metric string, inference metrics.Inference) record.Comparison {
	c := record.Comparison{
		A: a.Method, B: b.Method, RunA: a.run, RunB: b.run, Condition: s.Condition,
		Metric: metric, Difference: inference.Mean, CI95: inference.Interval(), Freedom: inference.Freedom(),
	}
	if a.Baseline && !b.Baseline {
		return reversed(c)
	}
	return c
}

func difference(a, b *Entry, metric string) metrics.Inference {
	differences := metrics.Differences(a.Metrics[metric].Values, b.Metrics[metric].Values)
	if a.sample != nil && b.sample != nil {
		return a.sample.InferDifference(b.sample, metric, differences)
	}
	return metrics.OverSplits(differences, max(a.overlap, b.overlap)).On(a.effectiveRows())
}
