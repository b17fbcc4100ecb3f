package report

import (
	"math"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// learned lists a result's patterns and its rules.
func learned(found record.ResultFindings) (part block) {
	var p prose
	if found.Relations != nil {
		relations := covered(found, len(found.Relations))
		p.say(found.Patterns != nil, "The patterns are the features of the highest and of the lowest weights, for %s.",
			relations)
		p.say(found.Rules != nil, "The rules are the most confident ones for %s.", relations)
	}
	if len(found.Patterns) > 0 {
		p.say(true, "Stability is the share of the final models that have a pattern among their top ones of its sign, "+
			"and coverage the share of the known links that have it.")
		p.say(found.Relations == nil && found.Coverage.Defined(), "The top %d cover %s of the known links.",
			len(found.Patterns), compare.Percent(found.Coverage))
		t := newTable("Patterns", "llrrrr", "pattern", "relation", "weight", "odds ratio", "stability", "coverage")
		for _, p := range first(found.Patterns, mostListed) {
			t.add(p.Name, relationCell(found, p.Relation), significant(p.Weight), significant(p.OddsRatio),
				compare.Percent(p.Stability), compare.Percent(p.Coverage))
		}
		part.Tables = append(part.Tables, t.browsed("relation"))
	}
	if len(found.Rules) > 0 {
		t := newTable("Rules", "llrrr", "rule", "relation", "confidence", "correct", "predicted")
		for _, r := range first(found.Rules, mostListed) {
			t.add(r.Text, relationCell(found, r.Relation), compare.Figure("", r.Confidence),
				whole(r.Correct), whole(r.Predicted))
		}
		part.Tables = append(part.Tables, t.browsed("relation"))
	}
	if len(found.Patterns) > 0 && found.Relations != nil {
		t := newTable("How much the top patterns cover", "lrrr", "relation", "edges", "features", "known links covered")
		for _, r := range found.Relations {
			t.add(r.Name, whole(r.Edges), whole(r.Features), compare.Percent(r.Coverage))
		}
		t.Folded = len(t.Rows) > 1
		part.Tables = append(part.Tables, t)
	}
	part.Paragraphs = p.paragraph()
	return part
}

func whole[N int | float64 | metrics.Number](n N) string {
	if math.IsNaN(float64(n)) {
		return compare.Missing
	}
	return humanize.Commaf(math.Round(float64(n)))
}

// oneIn words a ratio of negatives to positives as the prior of a link.
func oneIn(ratio float64) string {
	if ratio == 0 {
		return compare.Missing
	}
	return "1 pair in " + significant(metrics.Number(ratio+1))
}
