package discover

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/ensemble"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

// Case is the panel's verdict on a pair, and one member's reasons.
//
// Each member has a graph of its own, so an average of their reasons would match no list of paths.
// One member's are exact: its contributions and its bias add up to its score, and a pattern has as
// many paths as its feature counted.
type Case struct {
	record.Prediction
	Known  bool           `json:"known"`
	Repeat int            `json:"repeat"`
	Score  float64        `json:"score"`
	Bias   metrics.Number `json:"bias"`
}

// Typical asks for the member whose probability is nearest to the panel's.
const Typical = -1

// Explain gives a member's reasons for a pair, with at most limit paths for each feature.
func (p *Panel) Explain(ctx context.Context, pair sdk.Triple, repeat, limit int) (Case, error) {
	pair = p.Canonical(pair)
	pairs := sdk.Pairs{List: sdk.TriplesOf(pair)}
	scores, err := p.scores(ctx, pairs)
	if err != nil {
		return Case{}, err
	}
	verdict := p.tally(pairs, scores).At(0)
	if repeat == Typical {
		repeat = p.typical(pairs, scores, verdict)
	}
	c := Case{
		Prediction: p.prediction(Finding{Triple: pair, Verdict: verdict}), Known: p.Known(pair),
		Repeat: repeat, Score: float64(scores[repeat][0]),
	}
	c.Contributions, c.Bias, err = p.reasons(ctx, p.Members[repeat], pair, limit)
	return c, err
}

func (p *Panel) prediction(f Finding) record.Prediction {
	return record.Prediction{Link: p.Link(f.Triple), Probability: f.Probability, Spread: f.Spread, Votes: f.Votes, Members: f.Members}
}

func (p *Panel) typical(pairs sdk.Pairs, scores [][]float32, verdict ensemble.Verdict) int {
	gaps := make([]float64, len(p.Members))
	for i, m := range p.Members {
		alone := ensemble.NewTally(pairs)
		alone.Add(scores[i], m.Decision)
		gaps[i] = math.Abs(alone.At(0).Merit() - verdict.Merit())
	}
	return max(slices.Index(gaps, slices.Min(gaps)), 0)
}

// reasons joins the learner's contributions with the extractors' evidence, the weightiest first.
// Evidence that no contribution stands for, such as an embedding's nearest links, comes last.
func (p *Panel) reasons(ctx context.Context, m *experiment.Member, pair sdk.Triple, limit int) ([]record.Contribution, metrics.Number, error) {
	contributions, bias := []record.Contribution{}, metrics.Undefined()
	if p.Weighs() {
		e, err := m.Model.Contributions(ctx, pair)
		if err != nil {
			return nil, 0, err
		}
		for _, w := range e.Weights {
			if w.Weight != 0 || w.Value != 0 {
				name := m.Model.FeatureName(w.Extractor, w.Column)
				contributions = append(contributions, record.Contribution{Feature: name, Value: metrics.Number(w.Value), Weight: metrics.Number(w.Weight)})
			}
		}
		slices.SortStableFunc(contributions, func(a, b record.Contribution) int { return cmp.Compare(b.Weight, a.Weight) })
		bias = metrics.Number(e.Bias)
	}
	positions := map[string]int{}
	for i, c := range contributions {
		positions[c.Feature] = i
	}
	for i, extractor := range m.Method.Extractors {
		if !extractor.Plugin.Has("explain") {
			continue
		}
		evidence, err := m.Model.Evidence(ctx, i, pair, limit)
		if err != nil {
			return nil, 0, err
		}
		for _, e := range evidence {
			name := m.Model.FeatureName(i, e.Column)
			at, weighed := positions[name]
			if !weighed {
				at = len(contributions)
				contributions = append(contributions, record.Contribution{Feature: name, Value: metrics.Undefined(), Weight: metrics.Undefined()})
			}
			contributions[at].Count, contributions[at].Paths = e.Count, p.paths(e.Paths)
		}
	}
	return contributions, bias, nil
}

func (p *Panel) paths(paths []sdk.Path) [][]record.Link {
	described := make([][]record.Link, len(paths))
	for i, path := range paths {
		for _, edge := range path.Edges {
			described[i] = append(described[i], p.Link(edge))
		}
	}
	return described
}
