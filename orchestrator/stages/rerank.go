package stages

import (
	"context"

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

// explainBlend adds the first score's share to the explanation of a pair.
func (m *Model) explainBlend(ctx context.Context, pair sdk.Triple, e *sdk.Explanation) error {
	if m.Blend == 0 {
		return nil
	}
	share := make([]float32, 1)
	err := m.blend(ctx, sdk.Pairs{List: sdk.TriplesOf(pair)}, share)
	e.Weights = append(e.Weights, sdk.ColumnWeight{Column: "blended score", Weight: float64(share[0]), Value: float64(share[0]) / m.Blend})
	return err
}
