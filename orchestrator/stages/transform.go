package stages

import (
	"context"
	"errors"
	"os"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// columnHint spares an extractor the columns that no learner will see.
type columnHint struct {
	// training says that the pairs include the training rows, and blocks names the blocks of those.
	training bool
	blocks   string
}

// scoreColumn names an extractor's own score among features.
const scoreColumn = "score"

// transform writes one extractor's features of the pairs in a directory.
func (m *Model) transform(ctx context.Context, extractor int, pairsDir, output string, hint columnHint) error {
	if err := os.Mkdir(output, 0o777); err != nil {
		return err
	}
	s := m.Extractors[extractor]
	if !s.AsScore {
		query := m.query(extractor, 0, pairsDir, output)
		query.Columns, query.Training = hint.blocks, hint.training
		return m.worker.Processes.Transform(ctx, s.Command, query, m.report)
	}
	in, out := npy.At(pairsDir), npy.At(output)
	pairs := sdk.ReadPairs(in)
	column := sdk.NewMatrix(pairs.Len(), 1)
	err := m.ownScore(ctx, extractor, pairs, column.Data)
	sdk.WriteBlocks(out, []sdk.Block{{Dense: &column, Columns: npy.StringsOf(scoreColumn)}})
	return errors.Join(err, in.Close(), out.Close())
}

// ownScore asks an extractor for its own score. With cross-fitting each pair, edge or not, goes to
// the model that was trained without its share.
func (m *Model) ownScore(ctx context.Context, extractor int, pairs sdk.Pairs, scores []float32) error {
	shares := m.Extractors[extractor].Shares
	if shares <= 1 {
		return m.shareScore(ctx, extractor, 0, pairs, scores)
	}
	rows := make([][]int, shares)
	for row := range pairs.Len() {
		share := shareOf(pairs.At(row), shares)
		rows[share] = append(rows[share], row)
	}
	for share, rows := range rows {
		slices.SortFunc(rows, func(a, b int) int { return pairs.At(a).Compare(pairs.At(b)) })
		var list sdk.Triples
		for _, row := range rows {
			list.Append(pairs.At(row))
		}
		part := make([]float32, len(rows))
		if err := m.shareScore(ctx, extractor, share, sdk.Pairs{List: list}, part); err != nil {
			return err
		}
		for i, row := range rows {
			scores[row] = part[i]
		}
	}
	return nil
}

func (m *Model) shareScore(ctx context.Context, extractor, share int, pairs sdk.Pairs, scores []float32) error {
	if pairs.Len() == 0 {
		return nil
	}
	return m.withPairs(pairs, func(dir string) error {
		return m.callScore(ctx, m.Extractors[extractor], m.query(extractor, share, dir, ""), scores)
	})
}
