package stages

import (
	"context"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

type extractArgs struct {
	Recipe recipe
	Parts  int `json:",omitempty"`
	// Guessed says that nothing but the plugin's description shows its features to mean the same in each fit.
	Guessed bool `json:",omitempty"`
}

func (a extractArgs) cacheIdentity() any {
	return extractArgs{a.Recipe.cacheIdentity(), a.Parts, a.Guessed}
}

// Extract makes one extractor's features of the method's rows. If they are those of the fold's pool it takes that
// alone, so that all repeats with the same graph and model share its output.
func Extract(m Method, extractor int) *runner.Stage {
	e := m.Extractors[extractor]
	alone := e.Alone()
	in := alone.Inputs()
	if e.IndexInto == FoldPool {
		in[poolDir] = m.Rows.Part(poolDir)
	} else {
		in[trainDir], in[validDir], in[testDir] = m.Rows.Part(m.Train), m.Rows.Part(validDir), m.Rows.Part(testDir)
	}
	e.withParts(in, m.Rows)
	guessed := len(e.Parts) > 0 && !e.AsScore && e.FeatureKind == ""
	s := newStage(KindExtract, alone.Name(), extractArgs{alone.recipe(), len(e.Parts), guessed}, in)
	return calling(s, alone.steps()...)
}

// fewRows is how many rows are transformed in one call and then parted. With so few, the work that
// an extractor does for each call outweighs a copy of their features. With 0 here, `linklab run
// experiments/hetionet-treats.yaml --set protocol.graph=disjoint --set extractor=rwr --set protocol.split.repeats=2`
// takes 3.9 s of CPU in place of 1.9 s, since rwr then walks from each source once for each list.
const fewRows = 20_000

func (j *job) extract(ctx context.Context, args extractArgs) error {
	m := j.model(args.Recipe, "")
	if args.Parts == 0 {
		return j.extractRows(ctx, m, model.ColumnHint{Training: true}, poolDir, trainDir, validDir, testDir)
	}
	if args.Guessed {
		if err := j.checkComparable(ctx, args.Recipe); err != nil {
			return err
		}
	}
	if err := j.extractParts(ctx, args.Recipe, args.Parts); err != nil {
		return err
	}
	return j.extractRows(ctx, m, model.ColumnHint{Blocks: filepath.Join(j.Output, trainDir)}, validDir, testDir)
}

// extractRows transforms those of some lists of rows that exist. A training hint holds for the first.
func (j *job) extractRows(ctx context.Context, m *model.Model, hint model.ColumnHint, names ...string) error {
	var dirs []string
	var lists []graph.Triples
	rows := 0
	for _, dir := range names {
		if j.Inputs[dir] != "" {
			list := graph.ReadTriples(j.in(dir), "")
			dirs = append(dirs, dir)
			lists = append(lists, list)
			rows += list.Len()
		}
	}
	if len(dirs) > 1 && rows <= fewRows {
		return j.extractAtOnce(ctx, m, dirs, lists, hint)
	}
	for _, dir := range dirs {
		output := filepath.Join(j.Output, dir)
		if err := transform(ctx, m, j.Inputs[dir], output, hint); err != nil {
			return err
		}
		if hint.Training {
			hint = model.ColumnHint{Blocks: output}
		}
	}
	return nil
}

func (j *job) extractAtOnce(
	ctx context.Context, m *model.Model, dirs []string, lists []graph.Triples, hint model.ColumnHint,
) error {
	all := graph.Union(lists...)
	return m.WithPairs(graph.Pairs{List: all}, func(pairs string) error {
		whole := j.dirs.keep(npy.At(filepath.Join(pairs, "blocks")))
		if err := transform(ctx, m, pairs, whole.Path, hint); err != nil {
			return err
		}
		blocks := block.ReadBlocks(whole)
		for i, dir := range dirs {
			rows, err := positions(lists[i], all)
			if err != nil {
				return err
			}
			picked := make([]block.Block, len(blocks))
			for b := range blocks {
				picked[b] = blocks[b].Pick(rows)
			}
			block.WriteBlocks(j.out(dir), picked)
		}
		return nil
	})
}

// transform has the one extractor of a model describe the pairs in a folder.
func transform(ctx context.Context, m *model.Model, pairsDir, output string, hint model.ColumnHint) error {
	return m.Transform(ctx, m.Extractors[0], m.Parts[0].Extractors[0].Fits, pairsDir, output, hint)
}
