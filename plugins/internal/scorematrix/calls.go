package scorematrix

import (
	"context"
	"math"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Calls, embedded in the params of an extractor whose Fit saves a [Matrix], gives it Score and Transform.
type Calls struct{}

// Score is the pair's entry of the matrix.
func (Calls) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	m, err := Load(q.Model)
	if err != nil {
		return nil, err
	}
	return m.Scores(ctx, q.Threads, q.Pairs)
}

// Transform gives the logarithm of the score, and of its lift over how often the two ends are visited.
func (Calls) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	// The logarithm levels off here, so that a hopeless pair is no outlier.
	const floor = 1e-12
	m, err := Load(q.Model)
	if err != nil {
		return nil, err
	}
	scores, err := m.Scores(ctx, q.Threads, q.Pairs)
	if err != nil {
		return nil, err
	}
	features := sdk.NewMatrix(len(scores), 2)
	block := sdk.Block{Dense: &features, Columns: npy.StringsOf("log score", "log lift")}
	return []sdk.Block{block}, parallel.Chunks(ctx, q.Threads, len(scores), 1<<14, func(_, from, to int) {
		for i := from; i < to; i++ {
			pair, score, row := q.Pairs.At(i), float64(scores[i])+floor, features.Row(i)
			popularity := float64(1+m.Visits[pair.Head]) * float64(1+m.Visits[pair.Tail])
			row[0], row[1] = float32(math.Log(score)), float32(math.Log(score/popularity))
		}
	})
}
