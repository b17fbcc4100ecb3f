package stages

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// AllRows names all training rows of a fold, and FoldPool the rows of all its repeats.
const (
	AllRows  = trainDir
	FoldPool = poolDir
)

// PartRows names the rows of one part of the training rows.
func PartRows(part int) string { return fmt.Sprint(trainDir, ".", part) }

func partEditsDir(part int) string { return fmt.Sprint(editsDir, ".", part) }

func partPrefix(part int) string { return fmt.Sprintf("part.%d/", part) }

// withParts adds each part's rows, graph and model to the inputs.
func (e Extractor) withParts(in inputs, rows *runner.Stage) {
	for k, fit := range e.Parts {
		inner := Extractor{Step: e.Step, Fits: []Fitted{fit}}.Alone().Inputs()
		inner[trainDir], inner[trainDir+labelsSuffix] = rows.Part(fit.Rows), rows.Part(fit.Rows+labelsSuffix)
		nest(in, partPrefix(k), inner)
	}
}

// extractParts gives each part's rows their features on the part's graph, and joins them as the training rows'.
func (j *job) extractParts(ctx context.Context, r recipe, parts int) error {
	m := j.model(r, "")
	output := filepath.Join(j.Output, trainDir)
	if parts == 1 {
		return transform(ctx, j.model(r, partPrefix(0)), j.Inputs[trainDir], output, model.ColumnHint{Training: true})
	}
	all := graph.ReadTriples(j.in(trainDir), "")
	return m.WithScratch(func(scratch *npy.Dir) error {
		hint, err := j.commonColumns(ctx, r, scratch)
		if err != nil {
			return err
		}
		var pieces []piece
		for k := range parts {
			rows, dir := partPrefix(k)+trainDir, scratch.File(fmt.Sprint(k))
			if j.Inputs[rows] == "" {
				continue
			}
			if err := transform(ctx, j.model(r, partPrefix(k)), j.Inputs[rows], dir, hint); err != nil {
				return err
			}
			p := piece{blocks: block.ReadBlocks(j.dirs.keep(npy.At(dir)))}
			p.rows, err = positions(graph.ReadTriples(j.in(rows), ""), all)
			if err != nil {
				return err
			}
			pieces = append(pieces, p)
		}
		if err := j.dirs.err(); err != nil {
			return err
		}
		blocks, err := join(pieces, all.Len())
		block.WriteBlocks(j.out(trainDir), blocks)
		return err
	})
}

// commonColumns spares the parts their rare sparse columns, which no part can tell by itself. On the whole graph,
// which holds each part's, a column has no less support. That call pays only where a few positives already have many
// columns: `bench/semmeddb.py --rotate` takes a third of the CPU time with it, and Hetionet would take longer.
func (j *job) commonColumns(ctx context.Context, r recipe, scratch *npy.Dir) (model.ColumnHint, error) {
	const sampled, manyColumns = 24, 300
	sample := thinned(j.rows(partPrefix(0)+trainDir).Positives(), sampled)
	prunes := false
	err := j.model(r, partPrefix(0)).EachBlock(ctx, sample, func(_ graph.Pairs, _ int, b block.Block) {
		prunes = prunes || b.MinSupport > 1 && b.Width() > manyColumns
	})
	if err != nil || !prunes {
		return model.ColumnHint{}, err
	}
	hint := model.ColumnHint{Blocks: scratch.File("whole")}
	return hint, transform(ctx, j.model(r, ""), j.Inputs[trainDir], hint.Blocks, model.ColumnHint{Training: true})
}
