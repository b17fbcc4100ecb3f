package spec

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/plugins"
)

// candidate resolves the steps of one setting, and checks that they make a method.
func (l *loader) candidate(m *method, setting *node, task protocol.Task) Candidate {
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
		l.checkScoreFiles(n, setting, step)
		c.Extractors = append(c.Extractors, *step)
	}
	lacksScore := slices.IndexFunc(c.Extractors, func(s Step) bool { return !s.Plugin.Has("score") })
	switch {
	case learner != nil:
	case len(c.Extractors) > 1 && task != protocol.Rank:
		l.add(extractors.problem(plugins.Extractor,
			"outside the task rank, several extractors need a learner to join them, such as `learner: logistic`; "+
				"to compare them, list them under `methods`"))
	case lacksScore >= 0:
		l.add(extractors.problem(plugins.Extractor, "%s has no score of its own; add a learner, such as `learner: logistic`",
			c.Extractors[lacksScore].Plugin.Name))
	}
	return c
}

// joinsScores reports whether a setting has several extractors and no learner, so that their own scores are added.
func joinsScores(setting *node) bool {
	return len(setting.get(plugins.Extractor).each()) > 1 && setting.get(plugins.Learner) == nil
}

// blending is a candidate's `rerank` and `blend`. A top-level blend passes over the methods that add no scores.
func (l *loader) blending(m *method, setting *node, c Candidate, task protocol.Task) Blending {
	b, at := Blending{Rerank: l.rerank(m, setting, c, task)}, setting.get("blend")
	var weights number.Weights
	if value := l.part(setting, "blend"); value != nil {
		_ = json.Unmarshal(mustMarshal(value), &weights) // the schema has passed it
	}
	joins, extractors := joinsScores(setting), len(setting.get(plugins.Extractor).each())
	switch {
	case b.Rerank == 0 && !joins:
		if weights.Any() && setting.get("rerank") == nil && (m.states("blend") || !l.blends) {
			l.add(at.problem("blend",
				"needs `rerank`, or several extractors without a learner; add that, or remove this key"))
		}
	case weights == nil || at.holdsFault():
		b.TuneBlend = true
	case joins && len(weights) != extractors:
		l.add(at.problem("blend", "needs a list with a weight for each of the %d extractors", extractors))
	case joins && !weights.Any():
		l.add(at.problem("blend", "gives no extractor a weight above 0"))
	case !joins && len(weights) > 1:
		l.add(at.problem("blend", "with `rerank`, it is one number: the weight of the first extractor's score"))
	default:
		b.Blend = weights
	}
	return b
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
