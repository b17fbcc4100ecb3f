package experiment

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
)

// outcome is what became of a study.
type outcome struct {
	choices []choice
	// tests and errors have an entry for each repeat.
	tests    []*runner.Stage
	errors   []error
	ensemble *runner.Stage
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

// Run does all that is not cached, completes the record that [Experiment.NewRecord] began, and stores
// it. Trials that fail are part of the record, not an error.
func (e *Experiment) Run(ctx context.Context, r *record.Record, options RunOptions) error {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	watcher := e.newWatcher(options.Curves)
	if options.FailFast {
		watcher.stop = stop
	}
	e.Runner.Observer = watcher

	positions := map[*plan.Study]int{}
	for i, study := range e.Studies {
		positions[study] = i
		e.expect(study, func(t *plan.Trial) { watcher.follow(i, t) })
	}
	chooser := e.newChooser()
	chooser.begin = func(ctx context.Context, t *plan.Trial) func() (stages.Validation, error) {
		watcher.follow(positions[t.Study], t)
		return e.beginTrial(ctx, t)
	}
	if options.Trials != nil {
		chooser.ended = func(study *plan.Study, t record.Trial) { options.Trials(positions[study], t) }
	}

	outcomes := make([]outcome, len(e.Studies))
	var studies sync.WaitGroup
	for i, study := range e.Studies {
		studies.Go(func() { outcomes[i] = e.runStudy(ctx, chooser, study) })
	}
	studies.Wait()
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	return e.store(ctx, r, options.RunsDir, outcomes)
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

func (e *Experiment) runStudy(ctx context.Context, chooser *chooser, study *plan.Study) outcome {
	n := len(study.Trials)
	o := outcome{choices: make([]choice, n), tests: make([]*runner.Stage, n), errors: make([]error, n)}
	var repeats sync.WaitGroup
	for repeat, trials := range study.Trials {
		repeats.Go(func() {
			choice := chooser.choose(ctx, study, repeat)
			o.choices[repeat], o.errors[repeat] = choice, choice.err
			if choice.winner != nil {
				o.tests[repeat] = e.Plan.Test(choice.winner.trial())
			}
			if standIn := e.Plan.Test(trials[0]); standIn != o.tests[repeat] {
				e.Runner.Forgo(standIn)
			}
			if choice.winner != nil {
				_, o.errors[repeat] = e.Runner.Get(ctx, o.tests[repeat])
			}
		})
	}
	repeats.Wait()
	if o.err() == nil && len(e.DataOf(study).External) > 0 {
		var winners []*plan.Trial
		for _, choice := range o.choices {
			winners = append(winners, choice.winner.trial())
		}
		o.ensemble = e.Plan.External(winners)
		_, _ = e.Runner.Get(ctx, o.ensemble) // the result reads it again, with its error
	}
	return o
}

// err is the failure of the first repeat that has one. A mean over the others would flatter the method.
func (o outcome) err() error {
	repeat := slices.IndexFunc(o.errors, func(err error) bool { return err != nil })
	if repeat < 0 {
		return nil
	}
	return fmt.Errorf("repeat %d: %w", repeat, o.errors[repeat])
}

func (e *Experiment) store(ctx context.Context, r *record.Record, runsDir string, outcomes []outcome) error {
	draft, err := record.Begin(runsDir, r)
	if err != nil {
		return err
	}
	defer draft.Discard()
	for i, o := range outcomes {
		if err := e.complete(ctx, r, i, o); err != nil {
			return err
		}
	}
	err = os.WriteFile(filepath.Join(r.Dir, record.SpecFile), e.Spec.Resolved(), 0o666)
	if err := errors.Join(err, compare.Complete(r)); err != nil {
		return err
	}
	r.Stages = record.Stages(e.Runner.Counts())
	r.Seconds = time.Since(r.Started).Seconds()
	return draft.Commit()
}
