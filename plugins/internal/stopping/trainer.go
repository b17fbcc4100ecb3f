package stopping

import "context"

// Trainer makes the steps of a training, checks the model between them, and keeps the best as a checkpoint of type C.
type Trainer[C any] struct {
	// First and Last number the steps, which may be epochs, batches or trees. A call may bring Last forward.
	First, Last int
	// Patience is that of the [Rule]. With 0, checks decide nothing.
	Patience int

	Step func(ctx context.Context, step int) error
	// Check follows each step, and gives what [Rule.Observe] takes, or nil if no check is due.
	Check func(ctx context.Context, step int) ([]float64, error)
	// Checkpoint copies the model. It may reuse the memory of the checkpoint that it replaces.
	Checkpoint func(replaced C) C

	// WindDown, unless nil, gives the last step once the rule says stop. Otherwise training ends at once.
	WindDown func(step int) (last int)
	// Confirm, unless nil, must also find the best model better than the latest, for training to stop or to go back.
	// As it may be slow, it is asked only once in each stretch of Patience checks.
	Confirm func(best C) bool
}

// Earlier is a model that was clearly better than the last.
type Earlier[C any] struct {
	Checkpoint C
	Step       int
	// Lead is how far its score was above the last one.
	Lead float64
}

// Run trains, and gives the model to go back to, or nil if the last one stands.
func (t *Trainer[C]) Run(ctx context.Context) (*Earlier[C], error) {
	rule, best := Rule{Patience: t.Patience}, &Earlier[C]{}
	for step := t.First; step <= t.Last && ctx.Err() == nil; step++ {
		if err := t.Step(ctx, step); err != nil {
			return nil, err
		}
		rows, err := t.Check(ctx, step)
		if err != nil {
			return nil, err
		}
		if rows == nil || t.Patience == 0 {
			continue
		}
		if rule.Observe(rows) && step < t.Last {
			best.Checkpoint, best.Step = t.Checkpoint(best.Checkpoint), step
		}
		if rule.Stop() && (t.Confirm == nil || rule.waited()%t.Patience == 0 && t.Confirm(best.Checkpoint)) {
			t.stopAfter(step)
		}
	}
	if ctx.Err() != nil || !rule.GoBack() || t.Confirm != nil && !t.Confirm(best.Checkpoint) {
		return nil, ctx.Err()
	}
	best.Lead = rule.Lead()
	return best, nil
}

func (t *Trainer[C]) stopAfter(step int) {
	t.Last = step
	if t.WindDown != nil {
		t.Last = t.WindDown(step)
	}
}
