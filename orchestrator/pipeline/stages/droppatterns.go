package stages

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

var featureDirs = []string{poolDir, trainDir, validDir, testDir}

// DropPatterns gives the features of an extract stage without the patterns that cross some relations, which is what a
// graph without these would give. New pairs then get the training rows' columns alone.
//
// It spares an ablation its graphs and its counting. `linklab run experiments/hetionet-ablation.yaml` takes 9 s of
// CPU and 0.8 GB of cache. If `paths` does not declare its patterns it takes about 55 s and 10 GB, scaled up from
// two of its ten repeats.
func DropPatterns(dataset, features *runner.Stage, relations []int32) *runner.Stage {
	in := datasetInputs(dataset)
	for _, dir := range featureDirs {
		in[dir] = features.Part(dir)
	}
	return newStage(KindDropPatterns, "", relations, in)
}

func (j *job) dropPatterns(_ context.Context, relations []int32) error {
	dataset, err := j.dataset()
	if err != nil {
		return err
	}
	var names []string
	for _, relation := range relations {
		names = append(names, dataset.Relations[relation].Name)
	}
	for _, dir := range featureDirs {
		if j.Inputs[dir] == "" {
			continue
		}
		blocks := block.ReadBlocks(j.in(dir))
		for i, b := range blocks {
			if b.Sparse == nil {
				return fmt.Errorf("the extractor declares that its columns are patterns, but its block %d is not sparse", i)
			}
			blocks[i] = withoutPatterns(b, names)
		}
		block.WriteBlocks(j.out(dir), blocks)
	}
	return nil
}

func withoutPatterns(b block.Block, relations []string) block.Block {
	var kept npy.Strings
	numbers := make([]int32, b.Width())
	for column := range numbers {
		numbers[column] = block.Absent
		if name := b.Columns.At(column); !graph.PatternCrosses(name, relations) {
			numbers[column] = int32(kept.Len())
			kept.Append(name)
		}
	}
	rows := make([]int32, b.Rows())
	for row := range rows {
		rows[row] = int32(row)
	}
	b.Sparse, b.Columns = b.Sparse.Project(rows, numbers, kept.Len()), kept
	return b
}
