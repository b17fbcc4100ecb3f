package stages

import (
	"context"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

type extractArgs struct {
	Recipe recipe
	Parts  int `json:",omitempty"`
	// Guessed says that nothing but the plugin's description shows its features to mean the same in each fit.
	Guessed bool `json:",omitempty"`
}

func (a extractArgs) withoutPaths() any { return extractArgs{a.Recipe.anywhere(), a.Parts, a.Guessed} }

// Extract makes one extractor's features of the method's rows. If they are those of the fold's pool it takes that
// alone, so that all repeats with the same graph and model share its output.
func Extract(m Method, extractor int) *runner.Stage {
	e := m.Extractors[extractor]
	alone := e.Alone()
	in := alone.Inputs()
	if e.Pool == FoldPool {
		in[partPool] = m.Rows.Part(partPool)
	} else {
		in[partTrain], in[partValid], in[partTest] = m.Rows.Part(m.Train), m.Rows.Part(partValid), m.Rows.Part(partTest)
	}
	e.withParts(in, m.Rows)
	guessed := len(e.Parts) > 0 && !e.AsScore && e.FeatureKind == ""
	s := newStage(KindExtract, alone.Name(), extractArgs{alone.recipe(), len(e.Parts), guessed}, in)
	s.Parallel = true
	return s
}

// fewRows is how many rows are transformed in one call and then parted. With so few, the work that
// an extractor does for each call outweighs a copy of their features.
const fewRows = 20_000

func (j *job) extract(ctx context.Context, args extractArgs) error {
	m := j.model(args.Recipe, "")
	if args.Parts == 0 {
		return j.extractRows(ctx, m, model.ColumnHint{Training: true}, partPool, partTrain, partValid, partTest)
	}
	if args.Guessed {
		if err := j.checkComparable(ctx, args.Recipe); err != nil {
			return err
		}
	}
	if err := j.extractParts(ctx, args.Recipe, args.Parts); err != nil {
		return err
	}
	return j.extractRows(ctx, m, model.ColumnHint{Blocks: filepath.Join(j.Output, partTrain)}, partValid, partTest)
}

// extractRows transforms those of some lists of rows that exist. A training hint holds for the first.
func (j *job) extractRows(ctx context.Context, m *model.Model, hint model.ColumnHint, names ...string) error {
	var parts []string
	var lists []sdk.Triples
	rows := 0
	for _, part := range names {
		if j.Inputs[part] != "" {
			list := sdk.ReadTriples(j.in(part), "")
			parts, lists, rows = append(parts, part), append(lists, list), rows+list.Len()
		}
	}
	if len(parts) > 1 && rows <= fewRows {
		return j.extractAtOnce(ctx, m, parts, lists, hint)
	}
	for _, part := range parts {
		output := filepath.Join(j.Output, part)
		if err := transform(ctx, m, j.Inputs[part], output, hint); err != nil {
			return err
		}
		if hint.Training {
			hint = model.ColumnHint{Blocks: output}
		}
	}
	return nil
}

func (j *job) extractAtOnce(ctx context.Context, m *model.Model, parts []string, lists []sdk.Triples, hint model.ColumnHint) error {
	all := sdk.Union(lists...)
	return m.WithPairs(sdk.Pairs{List: all}, func(dir string) error {
		whole := j.dirs.keep(npy.At(filepath.Join(dir, "blocks")))
		if err := transform(ctx, m, dir, whole.Path, hint); err != nil {
			return err
		}
		blocks := sdk.ReadBlocks(whole)
		for i, part := range parts {
			rows, err := positions(lists[i], all)
			if err != nil {
				return err
			}
			picked := make([]sdk.Block, len(blocks))
			for b, block := range blocks {
				picked[b] = block.Pick(rows)
			}
			sdk.WriteBlocks(j.out(part), picked)
		}
		return nil
	})
}

// transform has the one extractor of a model describe the pairs in a folder.
func transform(ctx context.Context, m *model.Model, pairsDir, output string, hint model.ColumnHint) error {
	return m.Transform(ctx, m.Extractors[0], m.Parts[0].Extractors[0].Fits, pairsDir, output, hint)
}
