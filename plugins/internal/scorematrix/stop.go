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

// Stopper follows one training, and holds the model that it is to end with.
type Stopper[Model any] struct {
	Stopping
	fit          *sdk.ExtractorFit
	last         int
	rule         stopping.Rule
	best, latest Model
}

// NewStopper starts to follow a training of at most last steps.
func NewStopper[Model any](s Stopping, fit *sdk.ExtractorFit, last int) *Stopper[Model] {
	if s.Stop == ByValidation && !stopping.EnoughOfEachClass(fit.Valid.Labels) {
		s.Stop = Never
	}
	return &Stopper[Model]{Stopping: s, fit: fit, last: last, rule: stopping.Rule{Patience: s.Patience}}
}

// Due says that the model after this many steps is to be checked. The last always is.
func (s *Stopper[Model]) Due(step int) bool {
	return step == s.last || s.Stop != Never && step > 0 && step%s.Every == 0
}

// Check judges the model after this many steps by its matrix, and says whether training ends.
func (s *Stopper[Model]) Check(ctx context.Context, step int, model Model, m *Matrix) (stop bool, err error) {
	s.latest = model
	switch s.Stop {
	case ByValidation:
		stop, err = s.validate(ctx, step, m)
	case ByOverlap:
		stop, err = s.compareEdges(ctx, step, m)
	}
	return stop || step == s.last, err
}

// Kept is the model to save.
func (s *Stopper[Model]) Kept() Model {
	if s.rule.GoBack() {
		return s.best
	}
	return s.latest
}

func (s *Stopper[Model]) validate(ctx context.Context, step int, m *Matrix) (stop bool, err error) {
	scores, err := m.Scores(ctx, s.fit.Threads, sdk.Pairs{List: s.fit.Valid.Triples})
	if err != nil {
		return false, err
	}
	areas := stopping.Measure(scores, s.fit.Valid.Labels)
	s.fit.Report.Metric("valid_auroc", step, areas.AUROC)
	s.fit.Report.Metric("valid_auprc", step, areas.AUPRC)
	if s.rule.Observe(areas.Rows) {
		s.best = s.latest
	}
	return s.rule.Stop(), nil
}

func (s *Stopper[Model]) compareEdges(ctx context.Context, step int, m *Matrix) (stop bool, err error) {
	share, err := m.overlap(ctx, s.fit, step)
	s.fit.Report.Metric("edge_overlap", step, share)
	if share < s.Overlap && step == s.last {
		s.fit.Report.Logf("training ended at an edge overlap of %.2f, short of %g", share, s.Overlap)
	}
	return share >= s.Overlap, err
}
