package spec

import (
	"slices"

	"github.com/linklab/linklab/registry/plugins"
)

// The plugins of the baseline. It is named after the first.
const (
	baselineExtractor = "degree"
	baselineLearner   = "logistic"
)

// baselines makes a study for each condition that wants the baseline and does not list it itself. Where `degree` is
// listed without a learner, it gets the baseline's, so that the name means one thing in every table.
func (l *loader) baselines(studies []Study, at place) []Study {
	if !slices.ContainsFunc(studies, func(study Study) bool { return study.Protocol.WantsBaseline() }) {
		return nil
	}
	params := newMap(at).with("relations", newText(at, "all"))
	extractor := l.step(newMap(at).with("plugin", newText(at, baselineExtractor)).with("params", params), plugins.Extractor)
	learner := l.step(newText(at, baselineLearner), plugins.Learner)
	if extractor == nil || learner == nil {
		return nil
	}
	baseline := []Candidate{{Params: map[string]any{}, Extractors: []Step{*extractor}, Learner: learner, Additive: true}}
	covered := map[string]bool{}
	for i, study := range studies {
		if study.Method != baselineExtractor {
			continue
		}
		covered[string(mustMarshal(study.Condition))] = true
		if study.Protocol.WantsBaseline() && len(study.Candidates) == 1 && study.Candidates[0].Learner == nil {
			studies[i].Candidates = baseline
		}
	}
	var baselines []Study
	for _, study := range studies {
		condition := string(mustMarshal(study.Condition))
		if covered[condition] || !study.Protocol.WantsBaseline() {
			continue
		}
		covered[condition] = true
		study.Method, study.Baseline, study.Candidates = baselineExtractor, true, baseline
		baselines = append(baselines, study)
	}
	return baselines
}

// checkBaselineName keeps a method that knows more than degrees from passing for the baseline.
func (l *loader) checkBaselineName(m *method, study Study) {
	if study.Method != baselineExtractor || !study.Protocol.WantsBaseline() {
		return
	}
	for _, candidate := range study.Candidates {
		if slices.ContainsFunc(candidate.Extractors, func(s Step) bool { return s.Plugin.Name != baselineExtractor }) {
			l.add(m.written.problem("name", "%q is the name of the baseline; choose another", baselineExtractor))
		}
	}
}
