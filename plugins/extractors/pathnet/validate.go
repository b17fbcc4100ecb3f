package pathnet

import (
	"context"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/stopping"
)

const (
	checks = 10
	// leastChecked is the fewest validation links that decide anything. Each counts from both ends.
	leastChecked = 2 * stopping.MinRows
	// wider is the factor of the budget that is tried after training.
	wider = 4
)

// checkedLinks is how many validation links a check asks for, which keeps the checks to a small part of the time.
func checkedLinks(steps int) int { return min(max(steps/8, 100), 1000) }

// trainWithChecks makes all steps, unless the validation links, or the pilot's, show that fewer are better.
func (t *trainer) trainWithChecks(ctx context.Context) error {
	parts := min(checks, t.steps)
	stepsAfter := func(part int) int { return part * t.steps / parts }
	t.training = stopping.Trainer[[]float32]{
		First: 1, Last: parts, Patience: t.params.Patience,
		Checkpoints: t.fit.Checkpoints, State: []any{t.optimizer, &t.order, t.links, &t.loss},
		Step:     func(ctx context.Context, part int) error { return t.train(ctx, stepsAfter(part-1), stepsAfter(part)) },
		Check:    func(ctx context.Context, part int) ([]float64, error) { return t.check(ctx, stepsAfter(part)) },
		Snapshot: func(replaced []float32) []float32 { return append(replaced[:0], t.weights...) },
	}
	if t.pilot != nil {
		t.training.Last = max(parts-t.pilot.Cut, min(parts, 1))
	}
	earlier, err := t.training.Run(ctx)
	t.Cut = parts - t.training.Last
	if earlier != nil {
		t.Cut = parts - earlier.Step
		copy(t.weights, earlier.Snapshot)
		t.fit.Report.Logf("kept the model of step %d of %d, whose validation MRR was higher by %.3f",
			stepsAfter(earlier.Step), t.steps, earlier.Lead)
	}
	return err
}

func (t *trainer) check(ctx context.Context, step int) ([]float64, error) {
	if len(t.valid) < leastChecked {
		return nil, nil
	}
	rows, err := t.measure(ctx, t.Budget, (*pass).reciprocalRank)
	t.fit.Report.Metric("valid_mrr", step, stat.Mean(rows, nil))
	return rows, err
}

// chooseWidening tries a wider budget. It reaches more answers, but on a dense graph its sums are unlike training's.
func (t *trainer) chooseWidening(ctx context.Context) error {
	t.Widen = max(t.params.Widen, 1)
	if t.params.Widen > 0 || len(t.valid) < leastChecked {
		return ctx.Err()
	}
	narrow, err := t.measure(ctx, t.Budget, logLikelihood)
	if err != nil {
		return err
	}
	wide, err := t.measure(ctx, t.Budget.times(wider), logLikelihood)
	if stat.Mean(wide, nil) > stat.Mean(narrow, nil) {
		t.Widen = wider
	}
	return err
}

func logLikelihood(p *pass, answer int32) float64 { return float64(p.logShare(answer)) }

// shrinkPaths halves what the messages add to a score, as long as that makes the validation links clearly likelier.
// Training links may have paths that held-out ones lack, such as those through the rest of their document.
func (t *trainer) shrinkPaths(ctx context.Context) error {
	t.PathShare = 1
	if len(t.valid) < leastChecked {
		return nil
	}
	const mostHalvings = 5
	budget := t.Budget.times(t.Widen)
	before, err := t.measure(ctx, budget, logLikelihood)
	for i := 0; i < mostHalvings && err == nil; i++ {
		t.scalePaths(0.5)
		var after []float64
		after, err = t.measure(ctx, budget, logLikelihood)
		if !stopping.ClearlyAbove(after, before) {
			t.scalePaths(2)
			break
		}
		before, t.PathShare = after, t.PathShare/2
	}
	if t.PathShare < 1 {
		t.fit.Report.Logf("paths say less of the validation links than of the training links, "+
			"so they count %g times as much as was learned", t.PathShare)
	}
	return err
}

func (n *network) scalePaths(factor float32) {
	for query := range n.Final {
		rows := n.queries.part(query, n.queryRows).of(n.weights)
		for _, row := range [...]int{readoutRow, unreachedRow} {
			kernel.Scale(kernel.State(rows, row), factor, kernel.State(rows, row))
		}
	}
}

// measure gives a value for each validation link.
func (t *trainer) measure(ctx context.Context, b budget, value func(p *pass, answer int32) float64) ([]float64, error) {
	rows := make([]float64, len(t.valid))
	return rows, t.team.For(ctx, len(rows), func(worker, i int) {
		p := t.passes[worker]
		p.budget = b
		p.ask(t.valid[i])
		rows[i] = value(p, t.valid[i].to)
	})
}

// reciprocalRank counts the unreached nodes by their sample.
func (p *pass) reciprocalRank(answer int32) float64 {
	rank, own := 1.0, p.logits[p.slotOf(answer)]
	for slot, logit := range p.logits {
		switch {
		case logit < own || p.nodes[slot] == answer || arcs.Holds(p.known, p.nodes[slot]):
		case slot < p.reached:
			rank++
		default:
			rank += float64(p.standsFor[slot-p.reached])
		}
	}
	return 1 / rank
}
