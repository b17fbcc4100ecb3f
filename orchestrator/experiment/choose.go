package experiment

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/orchestrator/spec"
)

// choice is what the validation rows of one repeat say of a study's candidates.
type choice struct {
	// attempts has the trials by their numbers.
	attempts []*attempt
	// winner is the first of the best complete trials. Where there is none, err says why.
	winner *attempt
	err    error
}

// release lets the cache drop the winner's models.
func (c choice) release() {
	if c.winner != nil {
		c.winner.release(false)
	}
}

// chooser makes each repeat's choice once. It is safe for concurrent use.
type chooser struct {
	*Experiment
	// begin starts to validate a trial, and gives the call that waits for the outcome.
	begin func(context.Context, *plan.Trial) func() (stages.Validation, error)
	// ended, unless nil, is told each trial when it ends.
	ended   func(*plan.Study, record.Trial)
	choices sync.Map
}

// newChooser computes what the cache lacks.
func (e *Experiment) newChooser() *chooser { return &chooser{Experiment: e, begin: e.beginTrial} }

func (e *Experiment) beginTrial(ctx context.Context, t *plan.Trial) func() (stages.Validation, error) {
	// The trials that were laid out beforehand have been checked together.
	if t.Study.Search != nil || t.Study.Follows != nil {
		if err := e.checkTrials(ctx, []*plan.Trial{t}); err != nil {
			return func() (stages.Validation, error) { return stages.Validation{}, err }
		}
	}
	e.Runner.Start(ctx, t.Validate)
	return func() (stages.Validation, error) { return e.validation(ctx, t.Validate) }
}

func (e *Experiment) validation(ctx context.Context, stage *runner.Stage) (stages.Validation, error) {
	entry, err := e.Runner.Get(ctx, stage)
	if err != nil {
		return stages.Validation{}, err
	}
	return stages.ReadValidation(entry)
}

// choose does not seek again the candidate that a reopened run chose.
func (c *chooser) choose(ctx context.Context, study *plan.Study, repeat int) choice {
	once, _ := c.choices.LoadOrStore(studyRepeat{study, repeat}, sync.OnceValue(func() choice {
		if leader, in := study.Leader(repeat); leader != nil {
			return c.follow(ctx, study, repeat, c.choose(ctx, leader, in))
		}
		if recorded := c.recordedWinner(study, repeat); recorded != nil {
			return c.try(ctx, study, listed(recorded))
		}
		if study.Search == nil {
			return c.try(ctx, study, listed(study.Trials[repeat]...))
		}
		return c.try(ctx, study, c.searched(study, repeat))
	}))
	return once.(func() choice)()
}

// follow tries only the winner of another choice.
func (c *chooser) follow(ctx context.Context, study *plan.Study, repeat int, led choice) choice {
	if led.winner == nil {
		return choice{err: led.err}
	}
	candidate := led.winner.trial().Candidate
	if study.Vary != nil {
		var err error
		if candidate, err = study.Vary(candidate); err != nil {
			return choice{err: err}
		}
	}
	return c.try(ctx, study, listed(c.Plan.Trial(study, repeat, 0, candidate, nil)))
}

// recordedWinner is nil unless a run was reopened, and names a candidate that the study has.
func (c *chooser) recordedWinner(study *plan.Study, repeat int) *plan.Trial {
	recorded := c.ResultOf(study)
	if recorded == nil || repeat >= len(recorded.Chosen) {
		return nil
	}
	if study.Search != nil {
		candidate, err := study.Search.Recorded(recorded.Chosen[repeat])
		if err != nil {
			return nil
		}
		return c.Plan.Trial(study, repeat, 0, candidate, nil)
	}
	for _, t := range study.Trials[repeat] {
		if sameJSON(orEmpty(t.Candidate.Params), recorded.Chosen[repeat]) {
			return t
		}
	}
	return nil
}

// sweep is a search with the way from its steps to trials.
type sweep struct {
	*search.Search
	budgets []float64
	// lay gives a trial that has no stages if there is an error.
	lay func(search.Step) (*plan.Trial, error)
}

// listed tries each of some trials to its end.
func listed(trials ...*plan.Trial) sweep {
	each := search.Strategies[search.Grid](search.Space{{Choices: len(trials)}}, search.Options{})
	lay := func(step search.Step) (*plan.Trial, error) { return trials[step.Number], nil }
	return sweep{search.New(each, 1), search.Budgets(false), lay}
}

func (c *chooser) searched(study *plan.Study, repeat int) sweep {
	s := study.Search
	budgets := search.Budgets(s.Halving)
	strategy := search.Strategies[search.TPE](s.Space, search.Options{
		Trials: s.Trials, Seed: study.Seed, Stream: repeat, First: s.First, Parallel: s.Parallel,
	})
	candidates := map[int]spec.Candidate{}
	return sweep{search.New(strategy, len(budgets)), budgets, func(step search.Step) (*plan.Trial, error) {
		if step.Rung == 0 {
			candidate, err := s.Candidate(step.Point)
			if err != nil {
				return &plan.Trial{Study: study, Repeat: repeat, Number: step.Number, Candidate: candidate}, err
			}
			candidates[step.Number] = candidate
		}
		return c.Plan.Trial(study, repeat, step.Number, candidates[step.Number], budgets[:step.Rung+1]), nil
	}}
}

// validated is the outcome of a step.
type validated struct {
	search.Step
	stages.Validation
	err error
}

// try takes the steps of a sweep as it allows them, until it is over.
func (c *chooser) try(ctx context.Context, study *plan.Study, s sweep) choice {
	var attempts []*attempt
	var best *attempt
	outcomes, running, clock := make(chan validated), 0, newClock(c.Runner)
	end := func(a *attempt, state string) {
		a.State, a.Seconds = state, clock.secondsOf(a)
		loser := a
		if state == record.Complete && a.beats(best) {
			best, loser = a, best
		}
		if loser != nil {
			loser.release(true)
		}
		if c.ended != nil && ctx.Err() == nil {
			c.ended(study, a.Trial)
		}
	}
	for {
		if ctx.Err() == nil {
			steps, pruned := s.Ask()
			for _, number := range pruned {
				end(attempts[number], record.Pruned)
			}
			for _, step := range steps {
				if ctx.Err() != nil {
					break
				}
				if step.Rung == 0 {
					attempts = append(attempts, &attempt{})
				}
				wait := c.take(ctx, s, step, attempts[step.Number])
				running++
				go func() { outcomes <- wait() }()
			}
		}
		if running == 0 {
			return chooseAmong(ctx, study, attempts, best)
		}
		outcome := <-outcomes
		running--
		a := attempts[outcome.Number]
		a.note(outcome, s.budgets)
		switch ended := s.Tell(outcome.Step, a.loss()); {
		case outcome.err != nil:
			end(a, record.Failed)
		case ended:
			end(a, record.Complete)
		}
	}
}

// take begins a step, and gives the call that waits for its outcome.
func (c *chooser) take(ctx context.Context, s sweep, step search.Step, a *attempt) func() validated {
	t, err := s.lay(step)
	a.rungs = append(a.rungs, t)
	if err != nil {
		return func() validated { return validated{Step: step, err: err} }
	}
	a.holds = append(a.holds, c.Runner.Hold(t.Method.Stages()...))
	wait := c.begin(ctx, t)
	return func() validated {
		validation, err := wait()
		return validated{step, validation, err}
	}
}

func chooseAmong(ctx context.Context, study *plan.Study, attempts []*attempt, best *attempt) choice {
	c := choice{attempts: attempts}
	if ctx.Err() != nil {
		c.err = context.Cause(ctx)
		return c
	}
	for _, a := range attempts {
		if cache.IsFull(a.err) { // the trial might have won
			c.err = a.err
			return c
		}
	}
	c.winner = best
	switch first := attempts[0].err; { // the first is never pruned
	case c.winner != nil:
		c.winner.Won = true
	case study.Search != nil && slices.ContainsFunc(attempts, func(a *attempt) bool { return a.err == nil }):
		c.err = study.Search.Problem("all trials that halving kept failed; the first: %v", first)
	case len(attempts) == 1:
		c.err = first
	case study.Search != nil:
		c.err = study.Search.Problem("all %d trials failed; the first: %v", len(attempts), first)
	default:
		c.err = fmt.Errorf("all %d candidates failed; the first: %w", len(attempts), first)
	}
	return c
}

// attempt is a trial, with what became of it.
type attempt struct {
	record.Trial
	// rungs has the trial at each budget that it was given. validation and err are those of the last.
	rungs      []*plan.Trial
	validation stages.Validation
	err        error
	// holds keep its models in the cache while it may still win.
	holds []func(lost bool)
}

func (a *attempt) release(lost bool) {
	for _, release := range a.holds {
		release(lost)
	}
	a.holds = nil
}

// beats reports whether a complete trial is better than another, which may be nil. Of equals, the earlier is.
func (a *attempt) beats(other *attempt) bool {
	return other == nil || cmp.Or(cmp.Compare(a.loss(), other.loss()), a.Number-other.Number) < 0
}

func (a *attempt) trial() *plan.Trial { return a.rungs[len(a.rungs)-1] }

func (a *attempt) note(outcome validated, budgets []float64) {
	t := a.trial()
	a.validation, a.err = outcome.Validation, outcome.err
	a.Repeat, a.Number, a.Params = t.Repeat, t.Number, orEmpty(t.Candidate.Params)
	a.Budget, a.Valid = budgets[outcome.Rung], outcome.Values
	switch {
	case a.err != nil:
		a.Error = a.err.Error()
	case len(budgets) > 1:
		a.Rungs = append(a.Rungs, record.Rung{Budget: a.Budget, Value: outcome.Values[t.Study.Select]})
	}
}

// loss is the lower the better, and NaN for a failure. An undefined figure is the worst.
func (a *attempt) loss() float64 {
	metric := a.trial().Study.Select
	switch value := a.validation.Values[metric]; {
	case a.err != nil:
		return math.NaN()
	case !value.Defined():
		return math.MaxFloat64
	case metrics.Describe(metric).IsRank:
		return float64(value)
	default:
		return -float64(value)
	}
}
