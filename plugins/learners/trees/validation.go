package trees

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// validation follows the logits of the validation rows as boosting adds trees.
type validation struct {
	fit    *sdk.LearnerFit // nil if it does nothing
	logits []float32
}

func newValidation(fit *sdk.LearnerFit, patience int) (*validation, error) {
	labels := fit.Valid.Labels
	if patience == 0 || !stopping.EnoughOfEachClass(labels) {
		return &validation{}, nil
	}
	// The validation rows may have another class ratio than the training rows, so they start from their own.
	logits := slices.Repeat([]float32{float32(logOdds(labels))}, len(labels))
	return &validation{fit, logits}, input.CheckFinite(fit.Valid.Features)
}

// add takes the tree with a number, and gives each row's log likelihood.
func (v *validation) add(ctx context.Context, number int, tree []treeNode) ([]float64, error) {
	if v.fit == nil {
		return nil, nil
	}
	valid := v.fit.Valid
	e := &ensemble{Width: valid.Features.Width(), Scale: 1}
	e.add(tree)
	steps, err := newScorer(e, valid.Features).score(ctx, v.fit.Threads, valid.Features, len(v.logits))
	if err != nil {
		return nil, err
	}
	likelihoods := make([]float64, len(steps))
	for i, step := range steps {
		v.logits[i] += step
		wrong := float64(v.logits[i]) * (1 - 2*float64(valid.Labels[i]))
		likelihoods[i] = -max(wrong, 0) - math.Log(1+math.Exp(-math.Abs(wrong)))
	}
	v.fit.Report.Metric("valid_loss", number, -floats.Sum(likelihoods)/float64(len(steps)))
	return likelihoods, nil
}

func (v *validation) snapshot(replaced []float32) []float32 {
	return append(replaced[:0], v.logits...)
}

// ordersBetter tells harm from overconfidence, which raises the loss while the order of the rows still improves.
func (v *validation) ordersBetter(logits []float32) bool {
	best, latest := stopping.Measure(logits, v.fit.Valid.Labels), stopping.Measure(v.logits, v.fit.Valid.Labels)
	return stopping.ClearlyAbove(best.Rows, latest.Rows)
}
