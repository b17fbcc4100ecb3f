package experiment

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	// partialEvery is the least time between two partial records, and before the first.
	partialEvery = 2 * time.Second
	// partialShare keeps the writing of large partial records to a fiftieth of the time.
	partialShare = 50
	// stoppedWithin keeps Ctrl-C quick.
	stoppedWithin = 400 * time.Millisecond
)

// recorder collects what becomes of the studies, and writes it down: as a partial record from time to time, and as
// the whole one at the end. Only its methods that note something are safe for concurrent use.
type recorder struct {
	*Experiment
	record *record.Record
	draft  *record.Draft
	// copied has the repeats whose scores are in the draft, by result and repeat.
	copied map[[2]int]copiedRepeat

	mu       sync.Mutex
	outcomes []outcome
	// trials has those of each study that have ended, whether or not their repeat has.
	trials  [][]record.Trial
	changed bool
	hasLogs bool
}

func (e *Experiment) newRecorder(r *record.Record, runsDir string) (*recorder, error) {
	draft, err := record.Begin(runsDir, r)
	if err != nil {
		return nil, err
	}
	c := &recorder{
		Experiment: e, record: r, draft: draft, copied: map[[2]int]copiedRepeat{},
		trials: make([][]record.Trial, len(e.Studies)),
	}
	for _, study := range e.Studies {
		c.outcomes = append(c.outcomes, outcome{repeats: make([]endedRepeat, len(study.Trials))})
	}
	return c, nil
}

func (c *recorder) note(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
	c.changed = true
}

func (c *recorder) noteTrial(result int, t record.Trial) {
	c.note(func() { c.trials[result] = append(c.trials[result], t) })
}

func (c *recorder) noteRepeat(result, repeat int, ended endedRepeat) {
	c.note(func() { c.outcomes[result].repeats[repeat] = ended })
}

// noteLog has a partial record saved, through which the logs are found.
func (c *recorder) noteLog() { c.note(func() { c.hasLogs = true }) }

func (c *recorder) noteEnsemble(result int, ensemble *runner.Stage) {
	c.note(func() { c.outcomes[result].ensemble = ensemble })
}

// follow saves partial records until done is closed. One that cannot be saved is no reason to stop the run.
func (c *recorder) follow(ctx context.Context, done <-chan struct{}) {
	for wait := partialEvery; ; {
		select {
		case <-done:
			return
		case <-time.After(wait):
		}
		c.mu.Lock()
		changed := c.changed
		c.changed = false
		c.mu.Unlock()
		if began := time.Now(); changed {
			_ = c.savePartial(ctx, record.Partial{})
			wait = max(partialEvery, partialShare*time.Since(began))
		}
	}
}

// saveStopped keeps what an interrupted run has, if that is anything.
func (c *recorder) saveStopped(ctx context.Context) {
	c.mu.Lock()
	hasAny := c.hasLogs || slices.ContainsFunc(c.trials, func(trials []record.Trial) bool { return len(trials) > 0 })
	c.mu.Unlock()
	if hasAny {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), stoppedWithin)
		defer cancel()
		_ = c.savePartial(ctx, record.Partial{Stopped: true}) // the last one that was saved stays
	}
}

func (c *recorder) savePartial(ctx context.Context, partial record.Partial) error {
	c.mu.Lock()
	outcomes, trials := slices.Clone(c.outcomes), slices.Clone(c.trials)
	for i, o := range outcomes {
		outcomes[i].repeats = slices.Clone(o.repeats)
	}
	c.mu.Unlock()

	r := *c.record
	r.Partial, r.Results = &partial, nil
	shared := c.sharedRepeats(outcomes)
	for i, o := range outcomes {
		result := c.newResult(c.Studies[i])
		if shown := min(o.leading(), shared[result.Dataset]); o.err() == nil && shown < len(o.repeats) {
			result.Unfinished = &record.Unfinished{Ended: o.ended(), Planned: len(o.repeats)}
			o = outcome{repeats: o.repeats[:shown]}
		}
		if len(o.repeats) == 0 {
			result.Error = new("no repeat has ended yet")
		} else if err := c.complete(ctx, &result, i, o); err != nil {
			return err
		}
		if result.Unfinished != nil {
			later := slices.DeleteFunc(slices.Clone(trials[i]), func(t record.Trial) bool { return t.Repeat < len(o.repeats) })
			slices.SortFunc(later, record.TrialOrder)
			result.Trials = append(result.Trials, later...)
		}
		r.Results = append(r.Results, result)
	}
	c.count(&r)
	return c.draft.SavePartial(r)
}

// sharedRepeats gives, for each dataset, how many repeats its results show. All show the same ones, so that they stay
// paired. A result that has none yet does not hold the others back.
func (c *recorder) sharedRepeats(outcomes []outcome) []int {
	shared := slices.Repeat([]int{1 << 30}, len(c.Data))
	for i, o := range outcomes {
		if n := o.leading(); o.err() == nil && n > 0 && n < len(o.repeats) {
			data := c.dataIndex(c.Studies[i])
			shared[data] = min(shared[data], n)
		}
	}
	return shared
}

func (c *recorder) count(r *record.Record) {
	r.Stages = record.Stages(c.Runner.Counts())
	r.Seconds = time.Since(r.Started).Seconds()
}

// commit completes the record and stores it.
func (c *recorder) commit(ctx context.Context) error {
	r := c.record
	for i, o := range c.outcomes {
		if err := c.complete(ctx, &r.Results[i], i, o); err != nil {
			return err
		}
	}
	err := os.WriteFile(filepath.Join(r.Dir, record.SpecFile), c.Spec.Resolved(), 0o666)
	if err := errors.Join(err, compare.Complete(r)); err != nil {
		return err
	}
	c.count(r)
	return c.draft.Commit()
}
