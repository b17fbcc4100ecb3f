package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/workspace"
)

// Runner resolves stages to cache entries, and runs each at most once.
type Runner struct {
	Cache *workspace.Cache
	// Driver runs the stages that stay on this machine, and Executor all others.
	Driver, Executor Executor
	Observer         Observer

	mu       sync.Mutex
	nodes    map[*Stage]*node
	outputs  map[string]*output
	groups   map[string]*atomic.Int64
	outcomes [Skipped + 1]int
}

// node is the state of a stage.
type node struct {
	expected bool
	start    sync.Once
	done     chan struct{}
	output   *output
	err      error
}

// output is the state of a key. Stages whose inputs turn out equal share one.
type output struct {
	sync.Mutex
	key   string
	entry *workspace.Entry
	// stamps is set once the entry's files are known to be sound.
	stamps map[string]workspace.Stamp
	err    error
}

// New returns a runner that runs everything with executor.
func New(cache *workspace.Cache, executor Executor) *Runner {
	return &Runner{
		Cache: cache, Driver: executor, Executor: executor, Observer: Unobserved{},
		nodes: map[*Stage]*node{}, outputs: map[string]*output{}, groups: map[string]*atomic.Int64{},
	}
}

// Counts says what has been done so far.
func (r *Runner) Counts() record.Stages {
	r.mu.Lock()
	defer r.mu.Unlock()
	return record.Stages{Run: r.outcomes[Ran], Cached: r.outcomes[Cached], Failed: r.outcomes[Failed]}
}

// Expect announces stages and all that they need, so that cores are shared out and time left is
// judged with the whole run in view.
func (r *Runner) Expect(stages ...*Stage) {
	var jobs []*Job
	var visit func(*Stage)
	visit = func(s *Stage) {
		if n := r.nodeOf(s); !n.expected {
			n.expected = true
			r.group(s.Group).Add(1)
			jobs = append(jobs, &s.Job)
			for _, in := range s.Inputs {
				visit(in.Stage)
			}
		}
	}
	r.mu.Lock()
	for _, s := range stages {
		visit(s)
	}
	r.mu.Unlock()
	if len(jobs) > 0 {
		r.Observer.Expected(jobs)
	}
}

// Replace lets a stage take the place of an expected one of its group that will not be needed.
func (r *Runner) Replace(expected, actual *Stage) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if from, to := r.nodeOf(expected), r.nodeOf(actual); from.expected && !to.expected {
		from.expected, to.expected = false, true
	}
}

// Start begins to resolve stages, without waiting for them.
func (r *Runner) Start(ctx context.Context, stages ...*Stage) {
	r.Expect(stages...)
	for _, s := range stages {
		r.begin(ctx, s)
	}
}

// Get returns a stage's output with sound files, from the cache or by running what it needs.
func (r *Runner) Get(ctx context.Context, s *Stage) (*workspace.Entry, error) {
	r.Expect(s)
	n := r.begin(ctx, s)
	if <-n.done; n.err != nil {
		return nil, n.err
	}
	entry, _, err := r.sound(ctx, s)
	return entry, err
}

// Paths resolves inputs to sound files, for use outside a stage. A part without files is absent.
func (r *Runner) Paths(ctx context.Context, inputs map[string]Input) (map[string]string, error) {
	paths := map[string]string{}
	for name, in := range inputs {
		entry, err := r.Get(ctx, in.Stage)
		if err != nil {
			return nil, err
		}
		if len(entry.Part(in.Part)) > 0 {
			paths[name] = entry.Path(in.Part)
		}
	}
	return paths, nil
}

// Journal is what a stage told about its run, or nil if it has not been resolved.
func (r *Runner) Journal(s *Stage) *workspace.Journal {
	r.mu.Lock()
	n := r.nodeOf(s)
	r.mu.Unlock()
	select {
	case <-n.done:
		if n.err == nil {
			return &n.output.current().Journal
		}
	default:
	}
	return nil
}

func (r *Runner) begin(ctx context.Context, s *Stage) *node {
	r.mu.Lock()
	n := r.nodeOf(s)
	r.mu.Unlock()
	n.start.Do(func() {
		go func() {
			defer close(n.done)
			var outcome Outcome
			n.output, outcome, n.err = r.resolve(ctx, s)
			if ctx.Err() != nil && n.err != nil {
				outcome, n.err = Skipped, context.Cause(ctx)
			}
			r.mu.Lock()
			r.outcomes[outcome]++
			r.group(s.Group).Add(-1)
			r.mu.Unlock()
			r.Observer.Ended(&s.Job, outcome, n.err)
		}()
	})
	return n
}

func (r *Runner) resolve(ctx context.Context, s *Stage) (*output, Outcome, error) {
	inputs := map[string]*node{}
	for name, in := range s.Inputs {
		inputs[name] = r.begin(ctx, in.Stage)
	}
	for _, name := range slices.Sorted(maps.Keys(inputs)) {
		if <-inputs[name].done; inputs[name].err != nil {
			return nil, Skipped, inputs[name].err
		}
	}
	out := r.outputOf(keyOf(s, func(name string) *workspace.Entry { return inputs[name].output.current() }))
	out.Lock()
	defer out.Unlock()
	if out.entry != nil || out.err != nil {
		return out, Skipped, out.err
	}
	if out.entry = r.Cache.Lookup(out.key); out.entry != nil {
		return out, Cached, nil
	}
	if out.err = r.execute(ctx, s, out); out.err != nil {
		return out, Failed, out.err
	}
	return out, Ran, nil
}

// sound returns the output of a resolved stage, and computes it again if its files are damaged.
func (r *Runner) sound(ctx context.Context, s *Stage) (*workspace.Entry, map[string]workspace.Stamp, error) {
	out := r.begin(ctx, s).output
	out.Lock()
	defer out.Unlock()
	if out.err != nil || out.stamps != nil {
		return out.entry, out.stamps, out.err
	}
	if stamps := out.entry.Stamps(); out.entry.Verify() == nil {
		out.stamps = stamps
		return out.entry, stamps, nil
	}
	if out.err = r.Cache.Evict(out.entry); out.err == nil {
		out.err = r.execute(ctx, s, out)
	}
	outcome := Ran
	if out.err != nil {
		outcome = Failed
	}
	r.mu.Lock()
	r.outcomes[outcome]++
	r.mu.Unlock()
	r.Observer.Expected([]*Job{&s.Job})
	r.Observer.Ended(&s.Job, outcome, out.err)
	return out.entry, out.stamps, out.err
}

// execute runs a stage. If its inputs change under it, by a faulty plugin or because the cache was
// deleted, they are made again and so is the stage.
func (r *Runner) execute(ctx context.Context, s *Stage, out *output) error {
	const attempts = 4
	executor := r.Executor
	if s.OnDriver {
		executor = r.Driver
	}
	for attempt := 1; ; attempt++ {
		task, err := r.task(ctx, s)
		if err != nil {
			return err
		}
		entry, err := executor.Execute(ctx, task, r.Observer)
		if err == nil {
			out.entry, out.stamps = entry, entry.Stamps()
			return nil
		}
		if ctx.Err() != nil || (task.InputsHold() == nil && !errors.Is(err, errOutputLost)) {
			return err
		}
		for _, in := range s.Inputs {
			r.begin(ctx, in.Stage).output.doubt()
		}
		if attempt == attempts {
			return err
		}
	}
}

func (r *Runner) task(ctx context.Context, s *Stage) (*Task, error) {
	task := &Task{Job: s.Job, Inputs: map[string]string{}}
	entries := map[string]*workspace.Entry{}
	for name, in := range s.Inputs {
		entry, stamps, err := r.sound(ctx, in.Stage)
		if err != nil {
			return nil, fmt.Errorf("its input could not be made again: %w", err)
		}
		entries[name] = entry
		for _, file := range entry.Part(in.Part) {
			task.Inputs[name] = entry.Path(in.Part)
			task.Stamps = append(task.Stamps, stamps[file.Name])
		}
	}
	// An input that was made again may differ, if its plugin is not deterministic.
	task.Key = keyOf(s, func(name string) *workspace.Entry { return entries[name] })
	r.mu.Lock()
	defer r.mu.Unlock()
	task.Unfinished = r.group(s.Group)
	return task, nil
}

func keyOf(s *Stage, entryOf func(input string) *workspace.Entry) string {
	texts := []string{s.Kind, s.Identity}
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		texts = append(texts, name, entryOf(name).Digest(s.Inputs[name].Part))
	}
	return workspace.Hash(texts...)
}

func (o *output) current() *workspace.Entry {
	o.Lock()
	defer o.Unlock()
	return o.entry
}

// doubt has the entry verified again before its next use.
func (o *output) doubt() {
	o.Lock()
	defer o.Unlock()
	o.stamps = nil
}

func (r *Runner) outputOf(key string) *output {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outputs[key] == nil {
		r.outputs[key] = &output{key: key}
	}
	return r.outputs[key]
}

// nodeOf and group need r.mu held.
func (r *Runner) nodeOf(s *Stage) *node {
	if r.nodes[s] == nil {
		r.nodes[s] = &node{done: make(chan struct{})}
	}
	return r.nodes[s]
}

func (r *Runner) group(name string) *atomic.Int64 {
	if r.groups[name] == nil {
		r.groups[name] = new(atomic.Int64)
	}
	return r.groups[name]
}
