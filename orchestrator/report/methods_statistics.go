package report

import (
	"slices"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/protocol"
)

// describeStatistics says how a section's figures were computed.
func describeStatistics(s *compare.Section) (p prose) {
	entries := s.Scored()
	e := entries[0]
	some := func(test func(*compare.Entry) bool) bool { return slices.ContainsFunc(entries, test) }
	p.ranks(e)
	if !e.IsRanking() {
		metric, probability := e.Protocol.Threshold.Rule()
		decided := some(func(e *compare.Entry) bool { return e.Mean(metrics.Accuracy).Defined() })
		p.say(decided && metric == "", "A pair was called a link from a probability of %g.", probability)
		validated := meanCounts(e, validRows).Positives > 0
		p.say(decided && metric != "" && validated, "Decision thresholds maximised %s on validation data.", nameOf(metric))
		p.say(decided && metric != "" && !validated,
			"Methods that give probabilities called a pair a link from 0.5, and the others made no decision.")
		p.say(true, "AUPRC is average precision.")
	}
	matched := some(func(e *compare.Entry) bool { return e.Mean(metrics.MatchedAUROC).Defined() })
	p.say(matched && e.Record.Format == 1, "Matched AUROC is taken against negatives made of the test positives' ends.")
	p.say(matched && e.Record.Format > 1,
		"Matched AUROC is taken against negatives made of the test positives' own ends, which controls for popularity.")
	for _, set := range e.ExternalSets {
		p.say(true, "The external set %s had %s, which were set against %s (%s).", set.Name,
			text.Count(set.Positives, "positive"), text.Count(set.Negatives, "pair"), set.Against)
	}
	p.say(len(e.Repeats) > 1, "Figures are means over the repeats.")
	bounded := some(func(e *compare.Entry) bool { return e.Metrics.Get(s.Metric).CI95 != nil })
	p.say(bounded, "The 95%% intervals come from %s.", intervalSource(e))
	ofQueries := slices.ContainsFunc(e.Task().Metrics, func(m metrics.Metric) bool { return m.OfQueries })
	p.say(bounded && e.OneSplit() && ofQueries,
		"For the metrics of queries, the standard error is taken over the queries.")
	tested := some(func(other *compare.Entry) bool {
		gap, ok := s.Gap(e, other, s.Metric)
		return ok && gap.P.Defined()
	})
	p.say(tested, "Methods were compared on the same test rows by paired two-sided tests, "+
		"with Holm's (1979) correction for all pairs of methods.")
	return p
}

func (p *prose) ranks(e *compare.Entry) {
	c, filtered := e.Protocol, "the known positives of any split"
	if e.Record.Format > 1 && c.Split.Kind != protocol.Given {
		filtered += " and, unless the relation has self-loops, the query's own node"
	}
	p.say(e.IsRanking(), "We report %s, without %s. Ties took their mean rank.", e.Ranking(), filtered)
	var added, ofQueries []string
	for _, name := range c.Metrics {
		added = append(added, nameOf(name))
		if metrics.Describe(name).OfQueries {
			ofQueries = append(ofQueries, nameOf(name))
		}
	}
	p.say(added != nil && !e.IsRanking(), "For %s we took %s, without %s.", listed(added), e.Ranking(), filtered)
	p.say(ofQueries != nil, "We computed %s for each query, a node and a relation with all its test answers, "+
		"as the mean over all orders of tied candidates, and averaged over the queries.", listed(ofQueries))
	mayBeSampled := added != nil && c.Queries > 0 && 2*e.Repeats[0].Audit.Test.Positives > c.Queries
	p.say(mayBeSampled, "Where a repeat had more than %s, a random sample of that size was ranked.",
		text.Count(c.Queries, "query"))
}

func intervalSource(e *compare.Entry) string {
	switch {
	case !e.OneSplit():
		return "t statistics corrected for the overlap of the splits (Nadeau and Bengio, 2003)"
	case e.Record.Format == 1:
		return "the standard error of a bootstrap of the test rows"
	case e.Unit() == protocol.PairUnit:
		return "the standard error over the test rows, by each row's influence"
	case e.Protocol.Split.Groups != "":
		return "a standard error that is clustered by the held-out groups or, within a single group, by its nodes"
	case e.Unit() == protocol.HeadUnit || e.Unit() == protocol.TailUnit:
		return "a standard error that is clustered by the held-out " + string(e.Unit())
	}
	return "a standard error that is clustered by the nodes at both ends of a pair"
}
