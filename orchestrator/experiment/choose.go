package experiment

import (
	"context"
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
)

// Choice is what the validation rows of one repeat say of a study's candidates.
type Choice struct {
	// Validations and Errors have an entry for each candidate.
	Validations []stages.Validation
	Errors      []error
	// Winner is nil if every candidate failed, and Best is its validation.
	Winner *plan.Trial
	Best   stages.Validation
}

// Choose validates the trials of one repeat. The first of the best wins.
func (e *Experiment) Choose(ctx context.Context, trials []*plan.Trial) Choice {
	for _, t := range trials {
		e.Runner.Start(ctx, t.Validate)
	}
	return choose(trials, func(t *plan.Trial) (stages.Validation, error) { return e.validation(ctx, t.Validate) })
}

func (e *Experiment) validation(ctx context.Context, stage *runner.Stage) (stages.Validation, error) {
	entry, err := e.Runner.Get(ctx, stage)
	if err != nil {
		return stages.Validation{}, err
	}
	return stages.ReadValidation(entry)
}

func choose(trials []*plan.Trial, validate func(*plan.Trial) (stages.Validation, error)) Choice {
	c := Choice{Validations: make([]stages.Validation, len(trials)), Errors: make([]error, len(trials))}
	for i, t := range trials {
		c.Validations[i], c.Errors[i] = validate(t)
		if c.Errors[i] != nil {
			continue
		}
		metric := t.Study.Select
		if c.Winner == nil || metrics.Better(metric, c.Validations[i].Values[metric], c.Best.Values[metric]) {
			c.Winner, c.Best = t, c.Validations[i]
		}
	}
	return c
}

// Err says why there is no winner.
func (c Choice) Err() error {
	switch {
	case c.Winner != nil:
		return nil
	case len(c.Errors) > 1:
		return fmt.Errorf("all %d candidates failed; the first: %w", len(c.Errors), c.Errors[0])
	}
	return c.Errors[0]
}
