package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Explanation is the ensemble's verdict on a pair, and one member's reasons.
//
// One member's are exact: its contributions and its bias add up to its score, and a pattern has as
// many paths as its feature counted.
type Explanation struct {
	record.Prediction
	Known      bool           `json:"known"`
	RestatedBy []string       `json:"restated_by,omitempty"`
	Member     int            `json:"repeat"`
	Score      float64        `json:"score"`
	Bias       metrics.Number `json:"bias"`
}

// Typical asks for the member whose probability is nearest to the ensemble's.
const Typical = -1

// Explain gives a member's reasons for a pair, with at most limit paths for each feature.
func (p *Predictor) Explain(ctx context.Context, pair graph.Triple, member, limit int) (Explanation, error) {
	if member < Typical || member >= len(p.Members) {
		return Explanation{}, problem.New("--repeat is from 0 to %d, not %d", len(p.Members)-1, member)
	}
	pair = p.Canonical(pair)
	pairs := graph.Pairs{List: graph.TriplesOf(pair)}
	scores, err := p.Scores(ctx, pairs)
	if err != nil {
		return Explanation{}, err
	}
	verdict := p.Aggregate(p.Schema, pairs, scores).At(0)
	if member == Typical {
		member = p.typical(pairs, scores, verdict)
	}
	e := Explanation{
		Prediction: p.prediction(Prediction{Triple: pair, Verdict: verdict}),
		Known:      p.Known(pair), RestatedBy: p.RestatedBy(pair), Member: member, Score: float64(scores[member][0]),
	}
	e.Contributions, e.Bias, err = p.reasons(ctx, p.Members[member].Model, pair, limit)
	return e, err
}

func (p *Predictor) prediction(f Prediction) record.Prediction {
	return record.Prediction{
		Link: p.Link(f.Triple), Probability: f.Probability, Spread: f.Spread, Votes: f.Votes, Members: f.Members,
	}
}

func (p *Predictor) typical(pairs graph.Pairs, scores [][]float32, verdict model.Verdict) int {
	gaps := make([]float64, len(p.Members))
	for i, m := range p.Members {
		alone := model.NewAggregate(pairs)
		alone.Add(scores[i], m.Decision, nil)
		gaps[i] = math.Abs(alone.At(0).Merit() - verdict.Merit())
		if p.Abstains(i, pairs.At(0)) {
			gaps[i] = math.Inf(1)
		}
	}
	return max(slices.Index(gaps, slices.Min(gaps)), 0)
}

// reasons joins the learner's contributions with the extractors' evidence, the weightiest first.
// Evidence that no contribution stands for, such as an embedding's nearest links, comes last.
func (p *Predictor) reasons(
	ctx context.Context, m *model.Model, pair graph.Triple, limit int,
) ([]record.Contribution, metrics.Number, error) {
	contributions, bias := []record.Contribution{}, metrics.Undefined()
	if m.Weighs() {
		e, err := m.Contributions(ctx, pair)
		if err != nil {
			return nil, 0, err
		}
		for _, w := range e.Weights {
			if w.Weight != 0 || w.Value != 0 {
				name := m.FeatureName(w.Extractor, w.Column)
				contributions = append(contributions, record.Contribution{
					Feature: name, Value: metrics.Number(w.Value), Weight: metrics.Number(w.Weight),
				})
			}
		}
		slices.SortStableFunc(contributions, func(a, b record.Contribution) int { return cmp.Compare(b.Weight, a.Weight) })
		bias = metrics.Number(e.Bias)
	}
	positions := map[string]int{}
	for i, c := range contributions {
		positions[c.Feature] = i
	}
	for i, extractor := range m.Extractors {
		if !extractor.Has("explain") {
			continue
		}
		evidence, err := m.Evidence(ctx, i, pair, limit)
		if err != nil {
			return nil, 0, err
		}
		for _, e := range evidence {
			name := m.FeatureName(i, e.Column)
			at, weighed := positions[name]
			if !weighed {
				at = len(contributions)
				contributions = append(contributions, record.Contribution{
					Feature: name, Value: metrics.Undefined(), Weight: metrics.Undefined(),
				})
			}
			contributions[at].Count, contributions[at].Paths = e.Count, p.paths(e.Paths)
		}
	}
	return contributions, bias, nil
}

func (p *Predictor) paths(paths []graph.Path) [][]record.Link {
	described := make([][]record.Link, len(paths))
	for i, path := range paths {
		for _, edge := range path.Edges {
			described[i] = append(described[i], p.Link(edge))
		}
	}
	return described
}
