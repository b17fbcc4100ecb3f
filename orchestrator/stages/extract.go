package stages

import (
	"context"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/runner"
)

type extractArgs struct{ Recipe recipe }

func (a extractArgs) withoutPaths() any { return a.Recipe.anywhere() }

// Extract makes one extractor's features of the method's rows. If they are pooled it takes the pool
// alone, so that all repeats with the same graph and model share its output.
func Extract(m Method, extractor int, pooled bool) *runner.Stage {
	alone := m.only(extractor)
	alone.Extractors[0].AsScore = m.Extractors[extractor].AsScore
	in := alone.Inputs()
	parts := []string{partTrain, partValid, partTest}
	if pooled {
		parts = []string{partPool}
	}
	for _, part := range parts {
		in[part] = m.Rows.Part(part)
	}
	s := newStage(KindExtract, alone.Name(), extractArgs{alone.recipe()}, in)
	s.Parallel = true
	return s
}

func (j *job) extract(ctx context.Context, args extractArgs) error {
	model, hint := j.model(args.Recipe), columnHint{training: true}
	for _, part := range []string{partPool, partTrain, partValid, partTest} {
		if j.Inputs[part] == "" {
			continue
		}
		output := filepath.Join(j.Output, part)
		if err := model.transform(ctx, 0, j.Inputs[part], output, hint); err != nil {
			return err
		}
		if hint.training {
			hint = columnHint{blocks: output}
		}
	}
	return nil
}
