package stopping

import (
	"cmp"
	"context"
	"iter"

	"github.com/linklab/linklab/plugins/sdk"
)

// Trainer makes the steps of a training, checks the model between them, and keeps the best as a snapshot of type S.
// It stops and resumes where the fit's checkpoints say.
type Trainer[S any] struct {
	// First and Last number the steps, which may be epochs, batches or trees. A call may bring Last forward.
	First, Last int
	// Patience is that of the [Rule]. With 0, checks decide nothing.
	Patience int

	Checkpoints *sdk.Checkpoints
	// State reaches all that the steps and the checks change, as [sdk.Checkpoints] describes.
	State []any

	// Step makes a step. A long one goes through [Trainer.Batches].
	Step func(ctx context.Context, step int) error
	// Check, unless nil, follows each step, and gives what [Rule.Observe] takes, or nil if no check is due.
	Check func(ctx context.Context, step int) ([]float64, error)
	// Snapshot copies the model. It may reuse the memory of the snapshot that it replaces.
	Snapshot func(replaced S) S

	// WindDown, unless nil, gives the last step once the rule says stop. Otherwise training ends at once.
	WindDown func(step int) (last int)
	// Confirm, unless nil, must also find the best model better than the latest, for training to stop or to go back.
	// As it may be slow, it is asked only once in each stretch of Patience checks.
	Confirm func(best S) bool

	// next is what is to be done next, and began what was next when this call began.
	next, began struct{ step, batch int }
	rule        Rule
	best        Earlier[S]

	planned int // steps
	paused  bool
	err     error
}

// Earlier is a model that was clearly better than the last.
type Earlier[S any] struct {
	Snapshot S
	Step     int
	// Lead is how far its score was above the last one.
	Lead float64
}

// Run trains, and gives the model to go back to, or nil if the last one stands.
func (t *Trainer[S]) Run(ctx context.Context) (*Earlier[S], error) {
	t.next.step, t.rule, t.planned = t.First, Rule{Patience: t.Patience}, t.Last-t.First+1
	t.err = t.Checkpoints.Restore(t.state()...)
	t.began = t.next
	for t.next.step <= t.Last && ctx.Err() == nil && t.goesOn(0) {
		if err := t.advance(ctx); err != nil {
			return nil, err
		}
	}
	if err := cmp.Or(ctx.Err(), t.err); err != nil {
		return nil, err
	}
	if !t.paused {
		t.err = t.Checkpoints.Finish(t.state()...)
	}
	if t.err != nil || !t.rule.GoBack() || t.Confirm != nil && !t.Confirm(t.best.Snapshot) {
		return nil, t.err
	}
	t.best.Lead = t.rule.Lead()
	return &t.best, nil
}

// Batches numbers the parts of the present step from 0, so that a checkpoint or a stop need not wait for its end.
// It leaves out those that were done before a checkpoint, and those after a stop.
func (t *Trainer[S]) Batches(count int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; t.next.batch < count; t.next.batch++ {
			if t.MidStep() && !t.goesOn(float64(t.next.batch)/float64(count)) || !yield(t.next.batch) {
				return
			}
		}
	}
}

// MidStep reports whether some batches of the present step are done, as when it resumes.
func (t *Trainer[S]) MidStep() bool { return t.next.batch > 0 }

// Paused reports whether training was stopped short of its end, to be taken further by another fit.
func (t *Trainer[S]) Paused() bool { return t.paused }

func (t *Trainer[S]) state() []any { return []any{&t.next, &t.Last, &t.rule, &t.best, t.State} }

// goesOn saves a checkpoint if one is due, with a share of the present step done, and reports whether to train on.
func (t *Trainer[S]) goesOn(share float64) bool {
	if t.paused || t.err != nil {
		return false
	}
	t.paused = t.Checkpoints.Reached(float64(t.next.step-t.First)+share, float64(t.planned))
	if t.paused || t.next != t.began && t.Checkpoints.Due() {
		t.err = t.Checkpoints.Save(t.state()...)
	}
	return !t.paused && t.err == nil
}

// advance makes the next step and its check.
func (t *Trainer[S]) advance(ctx context.Context) error {
	step := t.next.step
	if err := t.Step(ctx, step); err != nil || t.paused || t.err != nil {
		return err
	}
	t.next.step, t.next.batch = step+1, 0
	if t.Check == nil {
		return nil
	}
	rows, err := t.Check(ctx, step)
	if err != nil || rows == nil || t.Patience == 0 {
		return err
	}
	if t.rule.Observe(rows) && step < t.Last {
		t.best.Snapshot, t.best.Step = t.Snapshot(t.best.Snapshot), step
	}
	if t.rule.Stop() && (t.Confirm == nil || t.rule.waited()%t.Patience == 0 && t.Confirm(t.best.Snapshot)) {
		t.stopAfter(step)
	}
	return nil
}

func (t *Trainer[S]) stopAfter(step int) {
	t.Last = step
	if t.WindDown != nil {
		t.Last = t.WindDown(step)
	}
}
