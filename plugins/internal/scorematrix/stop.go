package scorematrix

import (
	"cmp"
	"context"
	"slices"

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
	Stop     string  `json:"stop" jsonschema:"enum=validation,enum=overlap,enum=never" jsonschema_description:"validation keeps the model with the best AUROC + AUPRC on the validation rows, and without such rows is as never. overlap stops once a graph drawn from the model has enough of the input's edges."`
	Every    int     `json:"every" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"The steps between two checks of the stopping rule."`
	Patience int     `json:"patience" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"For validation: stop after this many checks in a row without gain."`
	Overlap  float64 `json:"overlap" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"For overlap: the share of the input's edges to stop at."`
}

// Stopper follows one training.
type Stopper struct {
	Stopping
	fit          *sdk.ExtractorFit
	last, misses int
	best         float64
}

// Stopper starts to follow a training of at most last steps.
func (s Stopping) Stopper(fit *sdk.ExtractorFit, last int) *Stopper {
	bothClasses := slices.Contains(fit.Valid.Labels, 0) && slices.Contains(fit.Valid.Labels, 1)
	if s.Stop == ByValidation && !bothClasses {
		s.Stop = Never
	}
	return &Stopper{Stopping: s, fit: fit, last: last}
}

// Due says that the model after this many steps is to be checked. The last always is.
func (s *Stopper) Due(step int) bool {
	return step == s.last || s.Stop != Never && step > 0 && step%s.Every == 0
}

// Verdict is the outcome of a check. The first check keeps its model.
type Verdict struct {
	Keep bool // this model, in place of the one kept before
	Stop bool
}

// Check judges the model after this many steps.
func (s *Stopper) Check(ctx context.Context, step int, m *Matrix) (Verdict, error) {
	switch s.Stop {
	case ByValidation:
		return s.validate(ctx, step, m)
	case ByOverlap:
		share, err := m.overlap(ctx, s.fit, step)
		s.fit.Report.Metric("edge_overlap", step, share)
		if share < s.Overlap && step == s.last {
			s.fit.Report.Logf("training ended at an edge overlap of %.2f, short of %g", share, s.Overlap)
		}
		return Verdict{Keep: true, Stop: share >= s.Overlap || step == s.last}, err
	}
	return Verdict{Keep: true, Stop: true}, nil
}

func (s *Stopper) validate(ctx context.Context, step int, m *Matrix) (Verdict, error) {
	scores, err := m.Scores(ctx, s.fit.Threads, sdk.Pairs{List: s.fit.Valid.Triples})
	auroc, auprc := Areas(scores, s.fit.Valid.Labels)
	s.fit.Report.Metric("valid_auroc", step, auroc)
	s.fit.Report.Metric("valid_auprc", step, auprc)
	if s.misses++; auroc+auprc > s.best {
		s.best, s.misses = auroc+auprc, 0
	}
	return Verdict{Keep: s.misses == 0, Stop: s.misses >= s.Patience || step == s.last}, err
}

// Areas are the AUROC and the average precision. Tied scores count as one threshold.
func Areas(scores []float32, labels []uint8) (auroc, auprc float64) {
	order := make([]int, len(scores))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	var seen, before [2]float64 // by label
	for at, row := range order {
		seen[labels[row]]++
		if at+1 == len(order) || scores[order[at+1]] != scores[row] {
			auroc += (seen[0] - before[0]) * (seen[1] + before[1]) / 2
			auprc += (seen[1] - before[1]) * seen[1] / (seen[0] + seen[1])
			before = seen
		}
	}
	return auroc / (seen[0] * seen[1]), auprc / seen[1]
}
