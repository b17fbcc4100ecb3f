package stages

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Model is a fitted method, ready for calls to its plugins.
type Model struct {
	*caller
	recipe
	names  []string // of the extractors
	inputs map[string]string
	// members are the model itself and the others of its average, and first makes a reranker's shortlists.
	members []*Model
	first   *Model
	// chunkRows is how many rows' features are held at once.
	chunkRows   func() int
	blendWeight func() (float64, error)
}

// caller is how the models of one method call their plugins.
type caller struct {
	worker  *Worker
	threads int
	memory  int64
	report  sdk.Reporter
}

// Model readies a method, given the paths of its [Method.Inputs].
func (w *Worker) Model(m Method, inputs map[string]string, threads int) *Model {
	model := (&caller{worker: w, threads: threads}).model(m.recipe(), inputs)
	for _, e := range m.Extractors {
		model.names = append(model.names, e.Name)
	}
	return model
}

func (j *job) model(r recipe) *Model {
	return (&caller{j.worker, j.Threads, j.Budget, j.Report}).model(r, j.Inputs)
}

func (c *caller) model(r recipe, inputs map[string]string) *Model {
	m := &Model{caller: c, recipe: r, inputs: inputs}
	m.members, m.chunkRows, m.blendWeight = []*Model{m}, sync.OnceValue(m.measureChunk), sync.OnceValues(m.readBlend)
	for i := range r.Others {
		m.members = append(m.members, c.model(recipe{Extractors: r.Extractors, Learner: r.Learner}, nested(inputs, otherPrefix(i))))
	}
	if r.Rerank > 0 {
		m.first = c.model(recipe{Extractors: r.Extractors[:1]}, nested(inputs, firstPrefix))
	}
	return m
}

// nested gives the inputs that [nest] put under a prefix.
func nested(inputs map[string]string, prefix string) map[string]string {
	inner := map[string]string{}
	for name, path := range inputs {
		if name, found := strings.CutPrefix(name, prefix); found {
			inner[name] = path
		}
	}
	return inner
}

// Score writes the method's score of each pair into scores.
func (m *Model) Score(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	switch {
	case m.Learner == nil:
		return m.ownScore(ctx, 0, pairs, scores)
	case m.Additive && pairs.Grid != nil && pairs.Len() > 0:
		return m.additiveScore(ctx, *pairs.Grid, scores)
	}
	if err := m.unblended(ctx, pairs, scores); err != nil {
		return err
	}
	return m.blend(ctx, pairs, scores)
}

// additiveScore fills a grid from its first row and its first column.
func (m *Model) additiveScore(ctx context.Context, grid sdk.Grid, scores []float32) error {
	firstRow, firstColumn := grid, grid
	firstRow.Anchors, firstColumn.Candidates = grid.Anchors[:1], grid.Candidates[:1]
	row, column := make([]float32, len(grid.Candidates)), make([]float32, len(grid.Anchors))
	err := errors.Join(m.unblended(ctx, sdk.Pairs{Grid: &firstRow}, row), m.unblended(ctx, sdk.Pairs{Grid: &firstColumn}, column))
	for i, term := range column {
		term -= column[0]
		for k, out := 0, scores[i*len(row):][:len(row)]; k < len(row); k++ {
			out[k] = row[k] + term
		}
	}
	return err
}

// unblended is the learner's score. Its memory is flat: the features of many pairs are made and
// dropped chunk by chunk.
func (m *Model) unblended(ctx context.Context, pairs sdk.Pairs, scores []float32) error {
	return m.average(scores, func(member *Model, scores []float32) error {
		for _, chunk := range Chunks(pairs, member.chunkRows()) {
			err := member.withFeatures(ctx, chunk, func(rows *wire.Rows) error {
				return member.learnerScore(ctx, rows, scores[:chunk.Len()])
			})
			if err != nil {
				return err
			}
			scores = scores[chunk.Len():]
		}
		return nil
	})
}

// average writes the mean of the members' scores.
func (m *Model) average(scores []float32, score func(member *Model, scores []float32) error) error {
	if err := score(m, scores); err != nil || len(m.members) == 1 {
		return err
	}
	own := make([]float32, len(scores))
	for _, member := range m.members[1:] {
		if err := score(member, own); err != nil {
			return err
		}
		for i, s := range own {
			scores[i] += s
		}
	}
	for i := range scores {
		scores[i] /= float32(len(m.members))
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

func (m *Model) learnerScore(ctx context.Context, rows *wire.Rows, scores []float32) error {
	query := &wire.Query{Call: m.call(*m.Learner, ""), Model: m.inputs[learnerInput], Rows: rows}
	return m.callScore(ctx, *m.Learner, query, scores)
}

func (m *Model) callScore(ctx context.Context, s step, query *wire.Query, scores []float32) error {
	return m.withScratch(func(out *npy.Dir) error {
		query.Call.Output = out.Path
		return m.worker.Processes.Score(ctx, s.Command, query, m.report, scores)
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

// extracted names some rows with the features that the extract stages made of them.
func (m *Model) extracted(part, pairsDir string) *wire.Rows {
	rows := &wire.Rows{Pairs: pairsDir}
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
