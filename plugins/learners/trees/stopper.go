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

// stopper follows the validation loss of boosting. Without enough rows it keeps all trees.
type stopper struct {
	fit                *sdk.LearnerFit // nil if it does nothing
	rule               stopping.Rule
	logits, bestLogits []float32
	trees, bestTrees   int
}

func newStopper(fit *sdk.LearnerFit, patience int) (*stopper, error) {
	labels := fit.Valid.Labels
	if patience == 0 || !stopping.EnoughOfEachClass(labels) {
		return &stopper{}, nil
	}
	// The validation rows may have another class ratio than the training rows, so they start from their own.
	logits := slices.Repeat([]float32{float32(logOdds(labels))}, len(labels))
	s := &stopper{fit: fit, rule: stopping.Rule{Patience: patience}, logits: logits}
	return s, input.CheckFinite(fit.Valid.Features)
}

func (s *stopper) observe(ctx context.Context, tree []treeNode) {
	if s.fit == nil {
		return
	}
	valid := s.fit.Valid
	e := &ensemble{Width: valid.Features.Width(), Scale: 1}
	e.add(tree)
	steps, err := newScorer(e, valid.Features).score(ctx, s.fit.Threads, valid.Features, len(s.logits))
	if err != nil {
		return
	}
	likelihoods := make([]float64, len(steps))
	for i, step := range steps {
		s.logits[i] += step
		wrong := float64(s.logits[i]) * (1 - 2*float64(valid.Labels[i]))
		likelihoods[i] = -max(wrong, 0) - math.Log(1+math.Exp(-math.Abs(wrong)))
	}
	s.trees++
	if s.rule.Observe(likelihoods) {
		s.bestTrees = s.trees
		s.bestLogits = append(s.bestLogits[:0], s.logits...)
	}
	s.fit.Report.Metric("valid_loss", s.trees, -floats.Sum(likelihoods)/float64(len(steps)))
}

// exhausted looks only once in each stretch of patience, since sorting the rows can cost more than a tree.
func (s *stopper) exhausted() bool {
	return s.trees > 0 && (s.trees-s.bestTrees)%s.rule.Patience == 0 && s.rule.Stop() && s.bestOrdersBetter()
}

// keep drops the trees after the best, if they clearly do harm.
func (s *stopper) keep(trees [][]treeNode) [][]treeNode {
	if s.rule.GoBack() && s.bestOrdersBetter() {
		return trees[:s.bestTrees]
	}
	return trees
}

// bestOrdersBetter tells harm from overconfidence, which raises the loss while the order of the rows still improves.
func (s *stopper) bestOrdersBetter() bool {
	best, latest := stopping.Measure(s.bestLogits, s.fit.Valid.Labels), stopping.Measure(s.logits, s.fit.Valid.Labels)
	return stopping.ClearlyAbove(best.Rows, latest.Rows)
}
