package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize/english"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// answer opens the page: which method won, by how much, and whether that is more than popularity.
type answer struct {
	Headline string
	// Scope says which condition the tiles are about, if there are several.
	Scope string
	Tiles []tile
}

type tile struct{ Label, Value, Detail string }

func answerOf(sections []*compare.Section) answer {
	if slices.ContainsFunc(sections, func(s *compare.Section) bool { return s.Origin != sections[0].Origin }) {
		return answersApart(sections)
	}
	s, leaders, wins := mostWon(sections)
	if s == nil {
		if slices.ContainsFunc(sections, func(s *compare.Section) bool { return !s.Paired }) {
			return answer{Headline: "No winner can be named", Scope: compare.NotPaired}
		}
		return answer{Headline: "No method gave a result", Scope: "The comparison gives the cause of each failure."}
	}
	best := s.Best()
	estimate := best.Metrics.Get(s.Metric)
	tested := " On " + best.Splits() + ", with " + best.TestRows() + " in a test set."
	if metrics.Describe(s.Metric).OfQueries {
		tested = " A mean over queries, each with its own ranking, on " + best.Splits() + "."
	}
	a := answer{Headline: headline(s), Tiles: []tile{{
		Label: nameOf(s.Metric) + " of " + best.Label, Value: compare.Figure(s.Metric, estimate.Mean),
		Detail: interval(s.Metric, estimate.CI95) + tested,
	}}}
	if len(sections) > 1 {
		a.Headline = fmt.Sprintf("%s %s the best mean under %d of %s",
			listed(leaders), english.PluralWord(len(leaders), "has", "each have"), wins, text.Count(len(sections), "condition"))
		a.Scope = fmt.Sprintf("%s: %s.", scopeOf(s), headline(s))
		isRival := func(e *compare.Entry) bool { return e.Label != best.Label }
		hasRival := func(s *compare.Section) bool { return slices.ContainsFunc(s.Scored(), isRival) }
		if !slices.ContainsFunc(sections, hasRival) {
			a.Headline, a.Scope = headline(s), scopeOf(s)+":"
		}
	}
	if entries := s.Scored(); len(entries) > 1 {
		if gap, ok := s.Gap(best, entries[1], s.Metric); ok {
			lead := tile{Label: "Lead over " + entries[1].Label}
			if metrics.Better(s.Metric, 1, 2) {
				gap, _ = s.Gap(entries[1], best, s.Metric)
				lead.Detail = "Its " + nameOf(s.Metric) + " is lower, and so better, by this much. "
			}
			lead.Value = compare.Signed(s.Metric, gap.Difference)
			lead.Detail += interval(s.Metric, gap.CI95) + " The paired difference has " + pOf(gap) + "."
			a.Tiles = append(a.Tiles, lead)
		}
	}
	a.Tiles = append(a.Tiles, popularity(s))
	return a
}

// answersApart answers for each table, where runs differ in their data, their task or their conditions.
func answersApart(sections []*compare.Section) answer {
	const mostAnswers = 6
	var answers []string
	for _, s := range first(sections, mostAnswers) {
		if s.Best() != nil {
			answers = append(answers, fmt.Sprintf("%s: %s.", scopeOf(s), headline(s)))
		}
	}
	return answer{
		Headline: "These runs answer different questions, so they have no common winner",
		Scope:    strings.Join(answers, " "),
	}
}

func scopeOf(s *compare.Section) string {
	if s.Title() == compare.Setting(s.Condition) {
		return "Where " + s.Title()
	}
	return "For " + s.Title()
}

// mostWon finds the methods that are best most often, their wins, and the first section that one of them wins.
func mostWon(sections []*compare.Section) (won *compare.Section, leaders []string, wins int) {
	counts := map[string]int{}
	for _, s := range sections {
		if best := s.Best(); best != nil {
			counts[best.Label]++
		}
	}
	for _, s := range sections {
		switch best := s.Best(); {
		case best == nil:
		case counts[best.Label] > wins:
			won, leaders, wins = s, []string{best.Label}, counts[best.Label]
		case counts[best.Label] == wins:
			leaders = appendNew(leaders, best.Label)
		}
	}
	return won, leaders, wins
}

func headline(s *compare.Section) string {
	best := s.Best()
	var tied []string
	for _, e := range s.Scored() {
		if e != best && s.Verdict(e) != compare.Worse {
			tied = append(tied, e.Label)
		}
	}
	const mostNamed = 2
	switch {
	case len(s.Scored()) == 1:
		return best.Label + " is the only method with a result"
	case len(tied) == 0 && len(s.Scored()) < len(s.Entries):
		return best.Label + " is the best method with a result"
	case len(tied) == 0:
		return best.Label + " is the best method"
	case slices.ContainsFunc(s.Scored(), func(e *compare.Entry) bool { return s.Verdict(e) == compare.Undecided }):
		return best.Label + " leads, but there is too little data to tell whether it is the best"
	case len(tied) > mostNamed:
		tied = []string{text.Count(len(tied), "other method")}
	}
	return best.Label + " leads, but cannot be told apart from " + english.WordSeries(tied, "and")
}

// unscored names the methods that lack a result in some of the sections, as in "a failed". It is empty if none does.
func unscored(sections []*compare.Section) string {
	const mostNamed = 3
	var clauses []string
	for _, verdict := range []compare.Verdict{compare.Failed, compare.Unfinished} {
		var names []string
		struck := map[*compare.Section]bool{}
		for _, s := range sections {
			for _, e := range s.Entries {
				if !e.Scored() && s.Verdict(e) == verdict {
					names, struck[s] = appendNew(names, e.Label), true
				}
			}
		}
		if len(names) > mostNamed {
			names = append(names[:mostNamed-1], text.Count(len(names)-mostNamed+1, "other"))
		}
		clause := listed(names) + " failed"
		if verdict == compare.Unfinished {
			clause = listed(names) + " did not finish"
		}
		if len(struck) < len(sections) {
			clause += fmt.Sprintf(" under %d of %d conditions", len(struck), len(sections))
		}
		if names != nil {
			clauses = append(clauses, clause)
		}
	}
	return strings.Join(clauses, ", and ")
}

// popularity asks for a lead over the baseline, and for one on negatives as popular as the positives.
func popularity(s *compare.Section) tile {
	t := tile{Label: "More than popularity?", Value: "Not shown"}
	best, baseline := s.Best(), s.Baseline()
	gap, tested := s.Gap(best, baseline, s.Metric)
	switch {
	case best.Baseline && len(s.Scored()) > 1:
		t.Value, t.Detail = "No", "No method beats the baseline, which knows only how many edges each node has."
		return t
	case !tested:
		t.Detail = "There is no test against the degree baseline."
		return t
	}
	leads := gap.P < metrics.Alpha
	t.Detail = fmt.Sprintf("Degree alone has %s %s (%s).",
		nameOf(s.Metric), compare.Figure(s.Metric, baseline.Mean(s.Metric)), pOf(gap))
	if matched, ok := s.Gap(best, baseline, metrics.MatchedAUROC); ok && matched.P.Defined() {
		t.Detail += fmt.Sprintf(" On negatives as popular as the positives, AUROC is %.3f against its %.3f (%s).",
			best.Mean(metrics.MatchedAUROC), baseline.Mean(metrics.MatchedAUROC), pOf(matched))
		if leadsMatched := matched.P < metrics.Alpha && matched.Difference > 0; leadsMatched != leads {
			t.Value = "Unclear"
			return t
		}
	}
	if leads {
		t.Value = "Yes"
	}
	return t
}

func interval(metric string, ends *[2]metrics.Number) string {
	if ends == nil {
		return "No interval."
	}
	return fmt.Sprintf("95%% interval %s to %s.", compare.Figure(metric, ends[0]), compare.Figure(metric, ends[1]))
}

func pOf(c record.Comparison) string {
	p := compare.PValue(c.P)
	switch {
	case !c.P.Defined():
		return "no p-value"
	case p[0] == '<':
		return "p\u00a0<\u00a0" + p[1:]
	}
	return "p\u00a0=\u00a0" + p
}
