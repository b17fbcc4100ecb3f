package trees

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/learners/internal/input"
	"github.com/linklab/linklab/plugins/sdk"
)

// minValidation is the number of rows of each class below which a validation loss is mostly noise.
const minValidation = 20

// stopper follows the validation loss of boosting. Without enough rows it keeps all trees.
type stopper struct {
	fit      *sdk.LearnerFit
	patience int // 0 if it does nothing
	logits   []float32
	losses   []float64 // after each tree
	best     int
}

func newStopper(fit *sdk.LearnerFit, patience int) (*stopper, error) {
	labels := fit.Valid.Labels
	if patience == 0 || input.SmallerClass(labels) < minValidation {
		return &stopper{}, nil
	}
	// The validation rows may have another class ratio than the training rows, so they start from their own.
	logits := slices.Repeat([]float32{float32(logOdds(labels))}, len(labels))
	return &stopper{fit: fit, patience: patience, logits: logits}, input.CheckFinite(fit.Valid.Features)
}

func (s *stopper) observe(ctx context.Context, tree []vertex) {
	if s.patience == 0 {
		return
	}
	valid := s.fit.Valid
	e := &ensemble{Width: valid.Features.Width(), Scale: 1}
	e.add(tree)
	steps, err := newScorer(e, valid.Features).score(ctx, s.fit.Threads, valid.Features, len(s.logits))
	if err != nil {
		return
	}
	loss := 0.0
	for i, step := range steps {
		s.logits[i] += step
		wrong := float64(s.logits[i]) * (1 - 2*float64(valid.Labels[i]))
		loss += (max(wrong, 0) + math.Log(1+math.Exp(-math.Abs(wrong)))) / float64(len(steps))
	}
	if s.losses = append(s.losses, loss); loss < s.losses[s.best] {
		s.best = len(s.losses) - 1
	}
	s.fit.Report.Metric("valid_loss", len(s.losses), loss)
}

func (s *stopper) exhausted() bool { return s.patience > 0 && len(s.losses)-1-s.best >= s.patience }

// keep drops the trees after the best.
func (s *stopper) keep(trees [][]vertex) [][]vertex {
	if len(s.losses) == 0 {
		return trees
	}
	return trees[:s.best+1]
}
