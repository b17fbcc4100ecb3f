package experiment

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
)

// outcome is what became of a study.
type outcome struct {
	repeats  []endedRepeat
	ensemble *runner.Stage
}

// endedRepeat has a test or an error. It is zero while the repeat goes on.
type endedRepeat struct {
	choice choice
	test   *runner.Stage
	err    error
}

func (r endedRepeat) goesOn() bool { return r.test == nil && r.err == nil }

// err is the failure of the first repeat that has one. A mean over the others would flatter the method.
func (o outcome) err() error {
	repeat := slices.IndexFunc(o.repeats, func(r endedRepeat) bool { return r.err != nil })
	if repeat < 0 {
		return nil
	}
	return fmt.Errorf("repeat %d: %w", repeat, o.repeats[repeat].err)
}

// ended counts the repeats that have ended.
func (o outcome) ended() int {
	return len(slices.DeleteFunc(slices.Clone(o.repeats), endedRepeat.goesOn))
}

// leading counts the repeats before the first that goes on.
func (o outcome) leading() int {
	if first := slices.IndexFunc(o.repeats, endedRepeat.goesOn); first >= 0 {
		return first
	}
	return len(o.repeats)
}

// RunOptions say where a run's output goes, and when it stops.
type RunOptions struct {
	RunsDir  string
	FailFast bool
	Curves   CurveSink
	Trials   TrialSink
}

// TrialSink is told each trial of a result when it has ended, cached or not. No trial has won by then. It is called
// from several goroutines, and must not block.
type TrialSink func(result int, t record.Trial)

// Run does all that is not cached, completes the record that [Experiment.NewRecord] began, and stores it. Trials that
// fail are part of the record, not an error. Until then, and if it is interrupted, it keeps a partial record.
func (e *Experiment) Run(ctx context.Context, r *record.Record, options RunOptions) error {
	recorder, err := e.newRecorder(r, options.RunsDir)
	if err != nil {
		return err
	}
	defer recorder.draft.Discard()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watcher := e.newWatcher(options.Curves, recorder)
	watcher.stop, watcher.failFast = stop, options.FailFast
	e.Runner.Observer = watcher

	positions := map[*plan.Study]int{}
	for i, study := range e.Studies {
		positions[study] = i
	}
	chooser := e.newChooser()
	chooser.begin = func(ctx context.Context, t *plan.Trial) func() (stages.Validation, error) {
		watcher.follow(positions[t.Study], t)
		return e.beginTrial(ctx, t)
	}
	chooser.ended = func(study *plan.Study, t record.Trial) {
		recorder.noteTrial(positions[study], t)
		watcher.captions.noteTrial(study, t)
		if options.Trials != nil {
			options.Trials(positions[study], t)
		}
	}

	done := make(chan struct{})
	go func() {
		defer close(done)
		// The trials of a large sweep take seconds to be announced, and as long to end after they are cancelled.
		_, _ = interrupt.Await(func() (any, error) {
			e.runStudies(ctx, chooser, watcher, recorder)
			return nil, nil
		})
	}()
	recorder.follow(ctx, done)
	if ctx.Err() != nil {
		recorder.saveStopped(ctx)
		return context.Cause(ctx)
	}
	begun := *r
	r.Results = slices.Clone(r.Results)
	err = recorder.commit(ctx)
	if err != nil && cache.IsFull(e.Cache.Diagnose(err)) {
		e.Cache.MakeRoom(true)
		*r = begun
		err = recorder.commit(ctx)
	}
	return err
}

func (e *Experiment) runStudies(ctx context.Context, chooser *chooser, watcher *watcher, recorder *recorder) {
	for i, study := range e.Studies {
		e.expect(study, func(t *plan.Trial) { watcher.follow(i, t) })
	}
	var studies sync.WaitGroup
	for i := range e.Studies {
		studies.Go(func() { e.runStudy(ctx, i, chooser, watcher, recorder) })
	}
	studies.Wait()
}

// expect announces the trials of a study that are sure to run, and a test for their repeats.
func (e *Experiment) expect(study *plan.Study, each func(*plan.Trial)) {
	var all []*runner.Stage
	for repeat, trials := range study.Trials {
		if leader, _ := study.Leader(repeat); leader != nil {
			continue
		}
		for _, t := range trials {
			each(t)
			all = append(all, t.Validate)
		}
		all = append(all, e.Plan.Test(trials[0]))
	}
	e.Runner.Expect(all...)
}

func (e *Experiment) runStudy(ctx context.Context, result int, chooser *chooser, watcher *watcher, recorder *recorder) {
	study := e.Studies[result]
	o := outcome{repeats: make([]endedRepeat, len(study.Trials))}
	external := len(e.DataOf(study).External) > 0
	var repeats sync.WaitGroup
	for repeat, trials := range study.Trials {
		repeats.Go(func() {
			choice := chooser.choose(ctx, study, repeat)
			ended := endedRepeat{choice: choice, err: choice.err}
			if choice.winner != nil {
				ended.test = e.Plan.Test(choice.winner.trial())
			}
			if standIn := e.Plan.Test(trials[0]); standIn != ended.test {
				e.Runner.Forgo(standIn)
			}
			if choice.winner != nil {
				watcher.claim(result, choice.winner.trial(), ended.test)
				_, ended.err = e.Runner.Get(ctx, ended.test)
			}
			if !external {
				choice.release()
			}
			o.repeats[repeat] = ended
			if ctx.Err() == nil {
				recorder.noteRepeat(result, repeat, ended)
			}
		})
	}
	repeats.Wait()
	for _, ended := range o.repeats {
		defer ended.choice.release()
	}
	if o.err() == nil && external {
		var winners []*plan.Trial
		for _, ended := range o.repeats {
			winners = append(winners, ended.choice.winner.trial())
		}
		ensemble := e.Plan.External(winners)
		watcher.logs.claim(result, winners[0], ensemble)
		_, _ = e.Runner.Get(ctx, ensemble) // the result reads it again, with its error
		if ctx.Err() == nil {
			recorder.noteEnsemble(result, ensemble)
		}
	}
}
