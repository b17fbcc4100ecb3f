package compare

import (
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// Gap is the paired difference a − b, if they were compared.
func (s *Section) Gap(a, b *Entry, metric string) (record.Comparison, bool) {
	if a == nil || b == nil {
		return record.Comparison{}, false
	}
	is := func(c record.Comparison, a, b *Entry) bool {
		return c.Metric == metric && c.A == a.Method && c.RunA == a.run && c.B == b.Method && c.RunB == b.run
	}
	for _, c := range s.Comparisons {
		if is(c, a, b) {
			return c, true
		}
		if is(c, b, a) {
			return reversed(c), true
		}
	}
	return record.Comparison{}, false
}

func reversed(c record.Comparison) record.Comparison {
	c.A, c.B, c.RunA, c.RunB, c.Difference = c.B, c.A, c.RunB, c.RunA, 0-c.Difference
	if c.CI95 != nil {
		c.CI95 = &[2]metrics.Number{0 - c.CI95[1], 0 - c.CI95[0]}
	}
	return c
}

// Verdict is how an entry stands to the best one.
type Verdict string

// The verdicts. An entry that was not tested against the best has the empty one.
const (
	Best Verdict = "best"
	Tied Verdict = "tied"
	// Undecided stands in place of Tied where the test could hardly have found a difference.
	Undecided Verdict = "undecided"
	Worse     Verdict = "worse"
	Unpaired  Verdict = "not paired"
	Failed    Verdict = "failed"
	// Unfinished is for an entry of a partial record that has no repeat yet.
	Unfinished Verdict = "unfinished"
	// Better is only for an entry that is set against a reference.
	Better Verdict = "better"
)

// Verdict says how e stands to the best entry.
func (s *Section) Verdict(e *Entry) Verdict {
	gap, tested := s.Gap(e, s.Best(), s.Metric)
	switch {
	case !e.Scored():
		return e.unscored()
	case e.AblationOf != "":
		return ""
	case !s.Paired:
		return Unpaired
	case e == s.Best() && len(s.Comparisons) > 0 && len(s.Scored()) > 1:
		return Best
	case !tested || !gap.P.Defined():
		return ""
	case gap.P < metrics.Alpha:
		return Worse
	case s.lacksPower(e, gap):
		return Undecided
	}
	return Tied
}

// unscored says why an entry has no figures.
func (e *Entry) unscored() Verdict {
	if e.Unfinished != nil {
		return Unfinished
	}
	return Failed
}

const (
	// fewRows is the number of test rows of a class below which a result is remarked on.
	fewRows = 30
	// largeDifference is in a share, or a part of the best mean rank.
	largeDifference = 0.1
)

// lacksPower reports whether the test of an entry against the best rests on two splits or seeds,
// or on few rows, or has an error of more than a large difference.
func (s *Section) lacksPower(e *Entry, gap record.Comparison) bool {
	twoValues := (gap.Freedom > 0 && gap.Freedom < 2) || (len(e.Repeats) == 2 && !e.OneSplit())
	if twoValues || e.effectiveRows() < fewRows || gap.CI95 == nil {
		return true
	}
	large := metrics.Number(largeDifference)
	if metrics.Describe(s.Metric).IsRank {
		large *= s.Best().Mean(s.Metric)
	}
	return (gap.CI95[1]-gap.CI95[0])/2 > large
}
