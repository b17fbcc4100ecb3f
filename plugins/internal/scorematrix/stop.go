package scorematrix

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
)

// The rules for stopping.
const (
	ByValidation = "validation"
	ByOverlap    = "overlap"
	Never        = "never"
)

// Stopping is the params that end training early.
type Stopping struct {
	Stop     string  `json:"stop" jsonschema:"enum=validation,enum=overlap,enum=never" jsonschema_description:"validation follows AUROC + AUPRC on the validation rows, and keeps an earlier model if it is clearly better than the last; with fewer than 20 rows of a class it is as never. overlap stops once a graph drawn from the model has enough of the input's edges."`
	Every    int     `json:"every" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"The steps between two checks of the stopping rule."`
	Patience int     `json:"patience" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"For validation: stop this many checks after a clear peak, or five times as many after the best check."`
	Overlap  float64 `json:"overlap" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"For overlap: the share of the input's edges to stop at."`
}

// Training is a model that learns in steps, numbered from First to Last.
type Training[Model any] struct {
	Stopping
	First, Last int
	Step        func(ctx context.Context, step int) error
	// State reaches all that the steps change.
	State []any
	// Snapshot gives the model as it is, which later steps leave alone, and its matrix.
	Snapshot func(ctx context.Context) (Model, *Matrix, error)
}

// Run trains until the rule stops it, and gives the model to save.
func (t Training[Model]) Run(ctx context.Context, fit *sdk.ExtractorFit) (latest Model, err error) {
	if t.Stop == ByValidation && !stopping.EnoughOfEachClass(fit.Valid.Labels) {
		t.Stop = Never
	}
	fit.Report.Params(map[string]any{"stop": t.Stop})
	fit.Report.Unused(t.Stop == Never, "every")
	fit.Report.Unused(t.Stop != ByValidation, "patience")
	fit.Report.Unused(t.Stop != ByOverlap, "overlap")
	trainer := stopping.Trainer[Model]{
		First: t.First, Last: t.Last, Patience: t.Patience, Step: t.Step, Snapshot: func(Model) Model { return latest },
		Checkpoints: fit.Checkpoints, State: []any{&latest, t.State},
	}
	trainer.Check = func(ctx context.Context, step int) ([]float64, error) {
		if step < t.Last && (t.Stop == Never || step == 0 || step%t.Every != 0) {
			return nil, nil
		}
		model, m, err := t.Snapshot(ctx)
		latest = model
		if err != nil || t.Stop == Never {
			return nil, err
		}
		if t.Stop == ByValidation {
			return validate(ctx, fit, step, m)
		}
		enough, err := t.compareEdges(ctx, fit, step, m)
		if enough {
			trainer.Last = step
		}
		return nil, err
	}
	earlier, err := trainer.Run(ctx)
	if earlier != nil {
		return earlier.Snapshot, err
	}
	if err == nil && trainer.Paused() {
		latest, _, err = t.Snapshot(ctx)
	}
	return latest, err
}

func validate(ctx context.Context, fit *sdk.ExtractorFit, step int, m *Matrix) ([]float64, error) {
	scores, err := m.Scores(ctx, fit.Threads, sdk.Pairs{List: fit.Valid.Triples})
	if err != nil {
		return nil, err
	}
	areas := stopping.Measure(scores, fit.Valid.Labels)
	fit.Report.Metric("valid_auroc", step, areas.AUROC)
	fit.Report.Metric("valid_auprc", step, areas.AUPRC)
	return areas.Rows, nil
}

func (t Training[Model]) compareEdges(ctx context.Context, fit *sdk.ExtractorFit, step int, m *Matrix) (bool, error) {
	share, err := m.overlap(ctx, fit, step)
	fit.Report.Metric("edge_overlap", step, share)
	if share < t.Overlap && step == t.Last {
		fit.Report.Logf("training ended at an edge overlap of %.2f, short of %g", share, t.Overlap)
	}
	return share >= t.Overlap, err
}
