package model

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// ColumnHint spares an extractor the columns that no learner will see.
type ColumnHint struct {
	// Training says that the pairs include the training rows, and Blocks names the blocks of those.
	Training bool
	Blocks   string
}

// scoreColumn names an extractor's own score among features.
const scoreColumn = "score"

// Transform writes the features that a step's fits give the pairs in a folder.
func (r *Runtime) Transform(ctx context.Context, s Step, fits []Fit, pairsDir, output string, hint ColumnHint) error {
	if err := os.Mkdir(output, 0o777); err != nil {
		return err
	}
	if !s.AsScore {
		query := r.query(s, fits[0], pairsDir, output)
		query.Columns, query.Training = hint.Blocks, hint.Training
		return r.Caller.Transform(ctx, s.Command, query, r.Report)
	}
	in, out := npy.At(pairsDir), npy.At(output)
	pairs := sdk.ReadPairs(in)
	column := sdk.NewMatrix(pairs.Len(), 1)
	err := r.ownScore(ctx, s, fits, pairs, column.Data)
	sdk.WriteBlocks(out, []sdk.Block{{Dense: &column, Columns: npy.StringsOf(scoreColumn)}})
	return errors.Join(err, in.Close(), out.Close())
}

// eachChunk lends a part's features of the pairs, chunk by chunk, so that memory stays flat.
func (m *Model) eachChunk(
	ctx context.Context, part Part, pairs sdk.Pairs, use func(chunk sdk.Pairs, from int, rows *wire.Rows) error,
) error {
	from := 0
	for _, chunk := range Chunks(pairs, part.chunkRows(pairs.Len())) {
		err := m.WithPairs(chunk, func(dir string) error {
			rows := &wire.Rows{Pairs: dir}
			for i, e := range part.Extractors {
				output := filepath.Join(dir, fmt.Sprint("blocks-", i))
				if err := m.Transform(ctx, m.Extractors[i], e.Fits, dir, output, ColumnHint{Blocks: e.Columns}); err != nil {
					return err
				}
				rows.Blocks = append(rows.Blocks, &wire.Blocks{Dir: output})
			}
			return use(chunk, from, rows)
		})
		if err != nil {
			return err
		}
		from += chunk.Len()
	}
	return nil
}

// ShareOf is which of some equal shares of all pairs holds a triple. It ignores relation and direction, so that an
// edge's mirror and its twin have its share.
func ShareOf(t sdk.Triple, shares int) int {
	var mixer rand.PCG
	mixer.Seed(uint64(min(t.Head, t.Tail)), uint64(max(t.Head, t.Tail)))
	mixer.Uint64()
	return int(mixer.Uint64() % uint64(shares))
}

// ownScore asks an extractor for its own score. Each pair, edge or not, goes to the fit that lacked its share.
func (r *Runtime) ownScore(ctx context.Context, s Step, fits []Fit, pairs sdk.Pairs, scores []float32) error {
	if len(fits) == 1 {
		return r.fitScore(ctx, s, fits[0], pairs, scores)
	}
	rows := make([][]int, len(fits))
	for row := range pairs.Len() {
		share := ShareOf(pairs.At(row), len(fits))
		rows[share] = append(rows[share], row)
	}
	for share, rows := range rows {
		slices.SortFunc(rows, func(a, b int) int { return pairs.At(a).Compare(pairs.At(b)) })
		var list sdk.Triples
		for _, row := range rows {
			list.Append(pairs.At(row))
		}
		own := make([]float32, len(rows))
		if err := r.fitScore(ctx, s, fits[share], sdk.Pairs{List: list}, own); err != nil {
			return err
		}
		for i, row := range rows {
			scores[row] = own[i]
		}
	}
	return nil
}

func (r *Runtime) fitScore(ctx context.Context, s Step, fit Fit, pairs sdk.Pairs, scores []float32) error {
	if pairs.Len() == 0 {
		return nil
	}
	return r.WithPairs(pairs, func(dir string) error { return r.score(ctx, s, r.query(s, fit, dir, ""), scores) })
}
