package stages

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// FirstScore is the own score of the first extractor, which makes a reranker's shortlist.
func (m *Model) FirstScore(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	return m.ownScore(ctx, 0, pairs, scores)
}

// blend adds the weighted first score to the learner's. The learner compares pairs across queries,
// where that score means less than it does within one, and so gives it too little weight.
func (m *Model) blend(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	if m.Blend == 0 {
		return nil
	}
	first := make([]float32, len(scores))
	if err := m.FirstScore(ctx, pairs, first); err != nil {
		return err
	}
	for i, score := range first {
		scores[i] += float32(m.Blend) * score
	}
	return nil
}

// withBlend adds the blend to an explanation, given the first score: 1 for the model's own weights.
func (m *Model) withBlend(e sdk.Explanation, score float64) sdk.Explanation {
	at := slices.IndexFunc(e.Weights, func(w sdk.ColumnWeight) bool { return w.Extractor == 0 && w.Column == scoreColumn })
	if at < 0 {
		at, e.Weights = len(e.Weights), append(e.Weights, sdk.ColumnWeight{Column: scoreColumn, Value: score})
	}
	e.Weights[at].Weight += m.Blend * score
	return e
}
