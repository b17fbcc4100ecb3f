package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

// output is the state of a key. Stages whose inputs turn out equal share one.
type output struct {
	sync.Mutex
	key   string
	entry *cache.Entry
	// printed says that the entry has a log, which is not held in memory.
	printed bool
	// stamps is set once the entry's files are verified.
	stamps map[string]cache.Stamp
	err    error
}

// verifiedOutput returns the output of a stage that is held, and computes it again if its files are damaged or gone.
func (r *Runner) verifiedOutput(ctx context.Context, s *Stage) (*cache.Entry, map[string]cache.Stamp, error) {
	out, err := r.awaitCurrent(ctx, s)
	if err != nil {
		return nil, nil, err
	}
	out.Lock()
	defer out.Unlock()
	former := out.entry
	present := !former.Dropped && former.Present()
	if out.err != nil || out.stamps != nil && present {
		return former, out.stamps, out.err
	}
	out.stamps = nil
	if present {
		if stamps := former.Stamps(); former.Verify() == nil {
			out.stamps = stamps
			return former, stamps, nil
		}
		err = r.Cache.Evict(former)
	}
	if err == nil {
		defer r.holdWork(s)(false)
		err = r.execute(ctx, s, out)
	}
	if out.entry.Digest("") != former.Digest("") {
		r.changes.Add(1)
	}
	outcome := out.conclude(ctx, err)
	r.mu.Lock()
	r.outcomes[outcome]++
	r.mu.Unlock()
	r.Observer.Expected([]*Job{&s.Job})
	r.Observer.Ended(&s.Job, outcome, err)
	return out.entry, out.stamps, err
}

// execute runs a stage. If its inputs change under it, by a faulty plugin or because the cache was
// deleted, they are made again, and the stage runs by itself, so that only the stage that changed them fails.
// So it does on a full disk, once room has been made.
func (r *Runner) execute(ctx context.Context, s *Stage, out *output) error {
	const attempts = 4
	executor := r.Executor
	if s.OnDriver {
		executor = r.Driver
	}
	for failures, full := 0, 0; ; {
		task, err := r.task(ctx, s)
		if err != nil {
			return err
		}
		task.Exclusive, task.Cramped = failures > 0 || full > 0, full
		entry, err := executor.Execute(ctx, task, r.Observer)
		if err == nil {
			out.hold(entry)
			out.stamps = entry.Stamps()
			return nil
		}
		if cache.IsFull(err) && ctx.Err() == nil && full < 2 {
			full++
			continue
		}
		lost := errors.Is(err, errOutputLost) || errors.Is(err, errCheckpointLost)
		if ctx.Err() != nil || (task.VerifyInputs() == nil && !lost) {
			return err
		}
		for _, in := range s.Inputs {
			if input, err := r.await(ctx, in.Stage); err == nil {
				input.invalidate()
			}
		}
		if !errors.Is(err, errInputChanged) {
			failures++
		}
		if failures == attempts {
			return err
		}
	}
}

func (r *Runner) task(ctx context.Context, s *Stage) (*Task, error) {
	task := &Task{Job: s.Job, Inputs: map[string]string{}}
	entries, changes := map[string]*cache.Entry{}, r.changes.Load()
	for name, in := range s.Inputs {
		entry, stamps, err := r.verifiedOutput(ctx, in.Stage)
		if err != nil {
			return nil, fmt.Errorf("its input could not be made again: %w", err)
		}
		entries[name], task.InputKeys = entry, append(task.InputKeys, entry.Key())
		if entry.Has(in.Part) {
			task.Inputs[name] = entry.Path(in.Part)
		}
		for _, file := range entry.Part(in.Part) {
			task.Stamps = append(task.Stamps, stamps[file.Name])
		}
	}
	// An input that was made again may differ, if its plugin is not repeatable. Others may rest on it.
	if r.changes.Load() != changes {
		return r.task(ctx, s)
	}
	entryOf := func(name string) *cache.Entry { return entries[name] }
	task.Key = keyOf(s, s.Identity, entryOf)
	r.setKey(s, task.Key)
	for _, identity := range s.Earlier {
		task.Earlier = append(task.Earlier, keyOf(s, identity, entryOf))
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	task.Unfinished = r.group(s.Group)
	return task, nil
}

func keyOf(s *Stage, identity string, entryOf func(input string) *cache.Entry) string {
	texts := []string{s.Kind, identity}
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		texts = append(texts, name, entryOf(name).Digest(s.Inputs[name].Part))
	}
	return cache.Hash(texts...)
}

// conclude keeps the error of an execution, unless it was cancelled. It needs the lock held.
func (o *output) conclude(ctx context.Context, err error) Outcome {
	switch {
	case err == nil:
		return Ran
	case ctx.Err() != nil:
		return Skipped
	}
	o.err = err
	return Failed
}

// hold takes an entry, if there is one. It needs the lock held.
func (o *output) hold(entry *cache.Entry) {
	if entry != nil {
		o.entry, o.printed = entry, entry.Log != ""
		entry.Log = ""
	}
}

// replayLog tells the observer what was printed for a stage that need not run. It needs the output's lock held.
func (r *Runner) replayLog(s *Stage, out *output) {
	if !out.printed {
		return
	}
	if entry := r.Cache.Lookup(out.key); entry != nil {
		r.Observer.Reported(&s.Job, sdk.Event{Output: entry.Log})
	}
}

func (o *output) current() *cache.Entry {
	o.Lock()
	defer o.Unlock()
	return o.entry
}

// invalidate has the entry verified again before its next use.
func (o *output) invalidate() {
	o.Lock()
	defer o.Unlock()
	o.stamps = nil
}
