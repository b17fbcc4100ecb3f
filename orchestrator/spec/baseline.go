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

// baselines makes a cell for each condition that wants the baseline and does not list it itself.
func (l *loader) baselines(cells []Cell, at place) []Cell {
	covered := map[string]bool{}
	for _, cell := range cells {
		if cell.Method == baselineExtractor {
			covered[string(mustMarshal(cell.Condition))] = true
		}
	}
	extractor, learner := newText(at, baselineExtractor), newText(at, baselineLearner)
	var baselines []Cell
	for _, cell := range cells {
		condition := string(mustMarshal(cell.Condition))
		if covered[condition] || !cell.Protocol.WantsBaseline() {
			continue
		}
		covered[condition] = true
		step := l.step(extractor, plugins.Extractor)
		if step == nil {
			return nil
		}
		candidate := Candidate{Params: map[string]any{}, Extractors: []Step{*step}}
		if cell.Protocol.Task == protocol.Denoise {
			candidate.Learner = l.step(learner, plugins.Learner)
		}
		cell.Method, cell.Baseline, cell.Candidates = baselineExtractor, true, []Candidate{candidate}
		baselines = append(baselines, cell)
	}
	return baselines
}

// checkBaselineName keeps a method that knows more than degrees from passing for the baseline.
func (l *loader) checkBaselineName(m *method, cell Cell) {
	if cell.Method != baselineExtractor || !cell.Protocol.WantsBaseline() {
		return
	}
	for _, candidate := range cell.Candidates {
		if slices.ContainsFunc(candidate.Extractors, func(s Step) bool { return s.Plugin.Name != baselineExtractor }) {
			l.add(m.written.problem("name", "%q is the name of the baseline; choose another", baselineExtractor))
		}
	}
}
