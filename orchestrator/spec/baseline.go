package spec

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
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
	if !slices.ContainsFunc(studies, func(study Study) bool { return study.Protocol.Baseline }) {
		return nil
	}
	narrow, wide := l.baseline(at, "target"), l.baseline(at, "all")
	if narrow == nil || wide == nil {
		return nil
	}
	candidatesOf := func(study Study) []Candidate {
		// Fitted to tell random pairs from true ones, many columns can blur the order of the few most popular nodes,
		// on which a rank rests. So validation data chooses.
		if study.Protocol.Task == protocol.Rank {
			return []Candidate{*narrow, *wide}
		}
		only := *wide
		only.Params = map[string]any{}
		return []Candidate{only}
	}
	covered := map[string]bool{}
	for i, study := range studies {
		if study.Method != baselineExtractor {
			continue
		}
		covered[string(mustMarshal(study.Condition))] = true
		if study.Protocol.Baseline && len(study.Candidates) == 1 && study.Candidates[0].Learner == nil {
			studies[i].Candidates = candidatesOf(study)
		}
	}
	var baselines []Study
	for _, study := range studies {
		condition := string(mustMarshal(study.Condition))
		if covered[condition] || !study.Protocol.Baseline {
			continue
		}
		covered[condition] = true
		study.Method, study.Baseline, study.Candidates = baselineExtractor, true, candidatesOf(study)
		study.Hide, study.Search, study.Ranges = nil, nil, nil
		baselines = append(baselines, study)
	}
	return baselines
}

// baseline is the baseline's learner on the degrees of some relations.
func (l *loader) baseline(at place, relations string) *Candidate {
	params := newMap(at).with("relations", newText(at, relations))
	written := newMap(at).with("plugin", newText(at, baselineExtractor)).with("params", params)
	extractor, learner := l.step(written, plugins.Extractor), l.step(newText(at, baselineLearner), plugins.Learner)
	if extractor == nil || learner == nil {
		return nil
	}
	return &Candidate{
		Params:     map[string]any{"extractor.params.relations": relations},
		Extractors: []Step{*extractor}, Learner: learner, Additive: true,
	}
}

// checkBaselineName keeps a method that knows more than degrees from passing for the baseline.
func (l *loader) checkBaselineName(m *method, study Study) {
	if study.Method != baselineExtractor || !study.Protocol.Baseline {
		return
	}
	for _, candidate := range study.Candidates {
		if slices.ContainsFunc(candidate.Extractors, func(s Step) bool { return s.Plugin.Name != baselineExtractor }) {
			l.add(m.written.problem("name", "%q is the name of the baseline; choose another", baselineExtractor))
		}
	}
}
