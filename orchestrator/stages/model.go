package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Model is a fitted method, ready for calls to its plugins.
type Model struct {
	worker *Worker
	recipe
	names   []string // of the extractors
	inputs  map[string]string
	threads int
	memory  int64
	report  sdk.Reporter
	// chunkRows is how many rows' features are held at once.
	chunkRows func() int
}

// Model readies a method, given the paths of its [Method.Inputs].
func (w *Worker) Model(m Method, inputs map[string]string, threads int) *Model {
	model := w.model(m.recipe(), inputs, threads)
	for _, e := range m.Extractors {
		model.names = append(model.names, e.Name)
	}
	return model
}

func (w *Worker) model(r recipe, inputs map[string]string, threads int) *Model {
	m := &Model{worker: w, recipe: r, inputs: inputs, threads: threads}
	m.chunkRows = sync.OnceValue(m.measureChunk)
	return m
}

func (j *job) model(r recipe) *Model {
	m := j.worker.model(r, j.Inputs, j.Threads)
	m.memory, m.report = j.Budget, j.Report
	return m
}

// Score writes the method's score of each pair into scores.
func (m *Model) Score(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	if m.Learner == nil {
		return m.ownScore(ctx, 0, pairs, scores)
	}
	if err := m.unblended(ctx, pairs, scores); err != nil {
		return err
	}
	return m.blend(ctx, pairs, scores)
}

// unblended is the learner's score. Its memory is flat: the features of many pairs are made and
// dropped chunk by chunk.
func (m *Model) unblended(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	for _, chunk := range Chunks(pairs, m.chunkRows()) {
		err := m.withFeatures(ctx, chunk, func(rows *wire.Rows) error {
			return m.learnerScore(ctx, rows, scores[:chunk.Len()])
		})
		if err != nil {
			return err
		}
		scores = scores[chunk.Len():]
	}
	return nil
}

// withFeatures has every extractor transform the pairs, for the length of a call to use.
func (m *Model) withFeatures(ctx context.Context, pairs sdk.Pairs, use func(*wire.Rows) error) error {
	return m.withPairs(pairs, func(dir string) error {
		rows := &wire.Rows{Pairs: dir}
		for i := range m.Extractors {
			blocks := &wire.Blocks{Dir: filepath.Join(dir, fmt.Sprint("blocks-", i))}
			if err := m.transform(ctx, i, dir, blocks.Dir, columnHint{blocks: m.trainingBlocks(i)}); err != nil {
				return err
			}
			rows.Blocks = append(rows.Blocks, blocks)
		}
		return use(rows)
	})
}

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
		return m.worker.Pool.Transform(ctx, s.Command, query, m.report)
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

func (m *Model) learnerScore(ctx context.Context, rows *wire.Rows, scores []float32) error {
	query := &wire.Query{Call: m.call(*m.Learner, ""), Model: m.inputs[learnerInput], Rows: rows}
	return m.callScore(ctx, *m.Learner, query, scores)
}

func (m *Model) callScore(ctx context.Context, s step, query *wire.Query, scores []float32) error {
	return m.withScratch(func(out *npy.Dir) error {
		query.Call.Output = out.Path
		return m.worker.Pool.Score(ctx, s.Command, query, m.report, scores)
	})
}

func (m *Model) call(s step, output string) *wire.Call {
	return &wire.Call{Plugin: s.Plugin, Params: string(s.Params), Output: output, Threads: int32(m.threads), Memory: m.memory}
}

func (m *Model) query(extractor, share int, pairsDir, output string) *wire.Query {
	query := &wire.Query{
		Call:  m.call(m.Extractors[extractor], output),
		Model: m.inputs[modelInput(extractor, share)],
		Graph: graphAt(m.inputs[graphInput(extractor, share)]),
	}
	if pairsDir != "" {
		query.Rows = &wire.Rows{Pairs: pairsDir}
	}
	return query
}

func (m *Model) trainingBlocks(extractor int) string {
	return cmp.Or(m.inputs[blocksInput(extractor, partPool)], m.inputs[blocksInput(extractor, partTrain)])
}

// extracted names a part of the rows with the features that the extract stages made of it.
func (m *Model) extracted(part string) *wire.Rows {
	rows := &wire.Rows{Pairs: m.inputs[part]}
	for i := range m.Extractors {
		blocks := &wire.Blocks{Dir: m.inputs[blocksInput(i, part)]}
		if pool := m.inputs[blocksInput(i, partPool)]; pool != "" {
			blocks = &wire.Blocks{Dir: pool, Rows: m.inputs[part+poolRowsOf]}
		}
		rows.Blocks = append(rows.Blocks, blocks)
	}
	return rows
}

func (m *Model) withPairs(pairs sdk.Pairs, use func(dir string) error) error {
	return m.withScratch(func(d *npy.Dir) error {
		if pairs.Write(d); d.Err() != nil {
			return nil
		}
		return use(d.Path)
	})
}

// withScratch lends a directory, and returns its errors along with those of use.
func (m *Model) withScratch(use func(*npy.Dir) error) error {
	path, err := m.worker.Cache.TempDir()
	if err != nil {
		return err
	}
	d := npy.At(path)
	return errors.Join(use(d), d.Close(), os.RemoveAll(path))
}
