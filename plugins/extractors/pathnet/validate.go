package pathnet

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/stat"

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

// trainWithChecks makes all steps, unless the validation links show that the model has passed its best.
func (t *trainer) trainWithChecks(ctx context.Context) error {
	rule := stopping.Rule{Patience: t.params.Patience}
	var best []float32
	var bestStep int
	for check := range checks {
		from, to := check*t.steps/checks, (check+1)*t.steps/checks
		if from == to {
			continue
		}
		if err := t.train(ctx, from, to); err != nil {
			return err
		}
		if len(t.valid) < leastChecked || t.params.Patience == 0 {
			continue
		}
		rows, err := t.measure(ctx, t.Budget, (*pass).reciprocalRank)
		if err != nil {
			return err
		}
		t.fit.Report.Metric("valid_mrr", to, stat.Mean(rows, nil))
		if rule.Observe(rows) {
			best, bestStep = slices.Clone(t.weights), to
		}
		if rule.Stop() {
			break
		}
	}
	if rule.GoBack() {
		copy(t.weights, best)
		t.fit.Report.Logf("kept the model of step %d of %d, whose validation MRR was higher by %.3f",
			bestStep, t.steps, rule.Lead())
	}
	return nil
}

// chooseWidening tries a wider budget. It reaches more answers, but on a dense graph its sums are unlike training's.
func (t *trainer) chooseWidening(ctx context.Context) error {
	t.Widen = max(t.params.Widen, 1)
	if t.params.Widen > 0 || len(t.valid) < leastChecked {
		return ctx.Err()
	}
	logShare := func(p *pass, answer int32) float64 { return float64(p.logShare(answer)) }
	narrow, err := t.measure(ctx, t.Budget, logShare)
	if err != nil {
		return err
	}
	wide, err := t.measure(ctx, t.Budget.times(wider), logShare)
	if stat.Mean(wide, nil) > stat.Mean(narrow, nil) {
		t.Widen = wider
	}
	return err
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
		case logit < own || p.nodes[slot] == answer || holds(p.known, p.nodes[slot]):
		case slot < p.reached:
			rank++
		default:
			rank += float64(p.standsFor[slot-p.reached])
		}
	}
	return 1 / rank
}
