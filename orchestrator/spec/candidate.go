package spec

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/plugins"
)

// candidate resolves the steps of one setting, and checks that they make a method.
func (l *loader) candidate(m *method, setting *node) Candidate {
	var c Candidate
	extractors, learner := setting.get(plugins.Extractor), setting.get(plugins.Learner)
	if learner != nil {
		c.Learner = l.step(learner, plugins.Learner)
	}
	if len(extractors.each()) == 0 && (extractors == nil || !extractors.faulty) {
		l.add(m.written.problem("",
			"there is no `extractor`; name one from `linklab plugin list`, such as `extractor: rwr`"))
	}
	for _, n := range extractors.each() {
		step := l.step(n, plugins.Extractor)
		if step == nil {
			continue
		}
		if slices.ContainsFunc(c.Extractors, func(other Step) bool { return other.Name == step.Name }) {
			l.add(n.problem(plugins.Extractor, "two extractors are called %q; give one a `name`", step.Name))
		}
		if step.CrossFit > 0 && learner != nil && !step.AsScore {
			l.add(n.get("cross_fit").problem("extractor.cross_fit",
				"the features of different models cannot be mixed; add `use: score`"))
		}
		c.Extractors = append(c.Extractors, *step)
	}
	switch {
	case learner != nil || len(c.Extractors) == 0:
	case len(c.Extractors) > 1:
		l.add(extractors.problem(plugins.Extractor,
			"several extractors need a learner to join them, such as `learner: logistic`; "+
				"to compare them, list them under `methods`"))
	case !c.Extractors[0].Plugin.Has("score"):
		l.add(extractors.problem(plugins.Extractor,
			"%s has no score of its own; add a learner, such as `learner: logistic`", c.Extractors[0].Plugin.Name))
	}
	return c
}

// reranking is a candidate's `rerank` and `blend`. A top-level blend passes over the methods that do not rerank.
func (l *loader) reranking(m *method, setting *node, c Candidate, task protocol.Task) Reranking {
	r := Reranking{Rerank: l.rerank(m, setting, c, task)}
	l.part(setting, "blend")
	switch blend := setting.numberOf("blend"); {
	case r.Rerank > 0:
		r.Blend, r.TuneBlend = blend, setting.get("blend") == nil
	case blend <= 0 || setting.get("rerank") != nil:
	case m.states("blend") || !l.reranks:
		l.add(setting.get("blend").problem("blend", "needs `rerank`; add that, or remove this key"))
	}
	return r
}

// rerank is a candidate's `rerank`. A top-level one passes over the methods that have no learner.
func (l *loader) rerank(m *method, setting *node, c Candidate, task protocol.Task) int {
	l.part(setting, "rerank")
	count, at := int(setting.intOf("rerank", 0)), setting.get("rerank")
	hasLearner := setting.get(plugins.Learner) != nil
	switch {
	case count == 0 || !hasLearner && m.written.get("rerank") == nil:
		return 0
	case count == 1:
		l.add(at.problem("rerank", "one candidate has no order; give 2 or more, or 0 for all"))
	case task != protocol.Rank:
		l.add(at.problem("rerank", "only the task rank has this key; remove it, or set `protocol.task` to rank"))
	case !hasLearner:
		l.add(at.problem("rerank", "needs a learner to order the candidates anew; add one, or remove this key"))
	case len(c.Extractors) > 0 && !c.Extractors[0].Plugin.Has("score"):
		l.add(at.problem("rerank",
			"the first extractor picks the candidates, and %s has no score of its own; put one that has first",
			c.Extractors[0].Name))
	}
	return count
}

// defaultName joins a method's steps with +. Where a sweep chooses among plugins, | parts them.
func defaultName(candidates []Candidate) string {
	var extractors, learners []string
	note := func(names []string, name string) []string {
		if name == "" || slices.Contains(names, name) {
			return names
		}
		return append(names, name)
	}
	for _, c := range candidates {
		var names []string
		for _, step := range c.Extractors {
			names = append(names, step.Name)
		}
		extractors = note(extractors, strings.Join(names, "+"))
		if c.Learner != nil {
			learners = note(learners, c.Learner.Name)
		}
	}
	if len(extractors) == 0 || len(learners) == 0 {
		return strings.Join(extractors, "|")
	}
	return strings.Join(extractors, "|") + "+" + strings.Join(learners, "|")
}
