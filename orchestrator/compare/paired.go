package compare

import (
	"errors"
	"runtime"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// allPairsUpTo is the number of methods up to which every pair is kept. Of more, only the pairs
// with the best or the baseline are.
const allPairsUpTo = 16

// Complete fills a record's comparisons. Results on a single split get their intervals from a
// bootstrap of the test rows in the record's folder.
func Complete(r *record.Record) error {
	sections := group(entriesOf(r))
	if err := resample(sections); err != nil {
		return err
	}
	r.Comparisons = []record.Comparison{}
	for _, s := range sections {
		for _, e := range s.Entries {
			e.takeIntervalsFromRows()
		}
		s.test()
		r.Comparisons = append(r.Comparisons, s.Comparisons...)
	}
	return nil
}

// resample bootstraps the first repeat of each entry that has a single split.
func resample(sections []*Section) error {
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	started := map[*Entry]bool{}
	for _, s := range sections {
		for _, e := range s.Scored() {
			if e.OneSplit() && !started[e] {
				started[e] = true
				group.Go(e.resample)
			}
		}
	}
	return group.Wait()
}

func (e *Entry) resample() error {
	first, reader := e.Repeats[0], e.Record.NewReader()
	if e.IsRanking() {
		ranked, err := reader.Ranks(first)
		if err == nil {
			e.replicates = metrics.ResampleRanks(ranked)
		}
		return err
	}
	test, testErr := reader.Scores(first)
	matched, matchedErr := reader.Matched(first)
	if err := errors.Join(testErr, matchedErr); err != nil {
		return err
	}
	e.replicates = metrics.ResampleScores(test, matched, first.Decision)
	return nil
}

func (e *Entry) smallerClass() int {
	test := e.Repeats[0].Audit.Test
	if e.IsRanking() {
		return test.Positives
	}
	return min(test.Positives, test.Negatives)
}

// takeIntervalsFromRows also drops the intervals of the parts: over seeds alone they are too narrow.
func (e *Entry) takeIntervalsFromRows() {
	if e.replicates == nil {
		return
	}
	for name, estimate := range e.Metrics {
		estimate.CI95 = metrics.OverRows(estimate.Values, e.replicates[name], e.smallerClass()).IntervalOf(name)
		e.Metrics[name] = estimate
	}
	for _, parts := range []map[string]metrics.Estimates{e.ByRelation, e.BySide, e.ByGroup, e.ByDegree} {
		for _, estimates := range parts {
			for name, estimate := range estimates {
				if estimate.CI95 = nil; name == metrics.AUROC {
					estimate.CI95 = metrics.AUROCInterval(estimates)
				}
				estimates[name] = estimate
			}
		}
	}
}

// Tested lists the metrics on which a section's entries are compared, its own first.
func (s *Section) Tested() []string {
	if s.First().IsRanking() {
		return s.leading(metrics.MRR, metrics.Hits1, metrics.Hits3, metrics.Hits10, metrics.MR)
	}
	return s.leading(metrics.AUPRC, metrics.AUROC, metrics.MatchedAUROC, metrics.F1, metrics.Accuracy)
}

func (s *Section) leading(names ...string) []string {
	return append([]string{s.Metric}, slices.DeleteFunc(names, func(name string) bool { return name == s.Metric })...)
}

// test compares the entries of a paired section. The best method is known only from the test rows,
// so Holm's correction counts all pairs of methods, and not only those with the best.
func (s *Section) test() {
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
				if metric == metrics.MatchedAUROC && !a.sameMatchedRows(b) {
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

// comparison puts the baseline second.
func (s *Section) comparison(a, b *Entry, metric string, inference metrics.Inference) record.Comparison {
	c := record.Comparison{
		A: a.Method, B: b.Method, RunA: a.run, RunB: b.run, Condition: s.Condition,
		Metric: metric, Difference: inference.Mean, CI95: inference.Interval(),
	}
	if a.Baseline && !b.Baseline {
		return reversed(c)
	}
	return c
}

func difference(a, b *Entry, metric string) metrics.Inference {
	differences := metrics.Differences(a.Metrics[metric].Values, b.Metrics[metric].Values)
	if a.replicates != nil && b.replicates != nil {
		return metrics.OverRows(differences, metrics.Differences(a.replicates[metric], b.replicates[metric]), a.smallerClass())
	}
	return metrics.OverSplits(differences, max(a.overlap, b.overlap))
}
