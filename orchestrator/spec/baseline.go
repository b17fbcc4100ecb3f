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

// baselines makes a cell for each condition that wants the baseline and does not list it itself. Where `degree` is
// listed without a learner, it gets the baseline's, so that the name means one thing in every table.
func (l *loader) baselines(cells []Cell, at place) []Cell {
	if !slices.ContainsFunc(cells, func(cell Cell) bool { return cell.Protocol.WantsBaseline() }) {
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
	for i, cell := range cells {
		if cell.Method != baselineExtractor {
			continue
		}
		covered[string(mustMarshal(cell.Condition))] = true
		if cell.Protocol.WantsBaseline() && len(cell.Candidates) == 1 && cell.Candidates[0].Learner == nil {
			cells[i].Candidates = baseline
		}
	}
	var baselines []Cell
	for _, cell := range cells {
		condition := string(mustMarshal(cell.Condition))
		if covered[condition] || !cell.Protocol.WantsBaseline() {
			continue
		}
		covered[condition] = true
		cell.Method, cell.Baseline, cell.Candidates = baselineExtractor, true, baseline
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
