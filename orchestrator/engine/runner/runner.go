package runner

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/linklab/linklab/orchestrator/engine/cache"
)

// Runner resolves stages to cache entries. It is safe for concurrent use once its fields are set.
//
// A stage's key is known when its inputs are resolved, and one execution at a time works on a key. Its success or
// failure is final, and all who ask share it; only an entry that is found damaged or dropped is made again. An
// execution runs under the context of the caller who began it. If that is cancelled, the next caller with a live
// context begins anew.
//
// The inputs of a stage are held until it ends. The output of a stage that a caller has asked for is held for good.
type Runner struct {
	Cache *cache.Cache
	// Driver runs the stages that stay on this machine, and Executor all others.
	Driver, Executor Executor
	Observer         Observer

	mu       sync.Mutex
	nodes    map[*Stage]*node
	outputs  map[string]*output
	groups   map[string]*atomic.Int64
	outcomes [Skipped + 1]int
	holds    holds
	// changes counts the outputs that were made again and came out different.
	changes atomic.Int64
}

// node is the state of a stage.
type node struct {
	expected bool
	// ctx is that of the caller who began the stage, or nil until one has.
	ctx   context.Context
	ended bool
	// cancelled says that err is the end of ctx, and no fault of the stage.
	cancelled bool
	// done is closed when output and err are set.
	done   chan struct{}
	output *output
	err    error
	// former is what the stage gave before an input changed.
	former *output
}

// New returns a runner that runs everything with executor.
func New(store *cache.Cache, executor Executor) *Runner {
	return &Runner{
		Cache: store, Driver: executor, Executor: executor, Observer: Unobserved{},
		nodes: map[*Stage]*node{}, outputs: map[string]*output{}, groups: map[string]*atomic.Int64{},
		holds: holds{counts: map[*Stage]int{}, keys: map[*Stage]string{}},
	}
}

// Counts are the numbers of stages by how they ended.
type Counts struct{ Run, Cached, Failed int }

// Counts says what has been done so far.
func (r *Runner) Counts() Counts {
	r.mu.Lock()
	defer r.mu.Unlock()
	return Counts{Run: r.outcomes[Ran], Cached: r.outcomes[Cached], Failed: r.outcomes[Failed]}
}

// Expect announces stages and all that they need, so that cores are shared out and time left is
// judged with the whole run in view.
func (r *Runner) Expect(stages ...*Stage) {
	var jobs []*Job
	var visit func(*Stage)
	visit = func(s *Stage) {
		if r.markExpected(s) {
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

// Forgo takes back the announcement of a stage that turns out not to be needed.
func (r *Runner) Forgo(s *Stage) {
	r.mu.Lock()
	n := r.nodeOf(s)
	idle := n.expected && n.ctx == nil
	if idle {
		n.expected = false
		r.group(s.Group).Add(-1)
	}
	r.mu.Unlock()
	if idle {
		r.Observer.Ended(&s.Job, Skipped, nil)
	}
}

// Start begins to resolve stages, without waiting for them.
func (r *Runner) Start(ctx context.Context, stages ...*Stage) {
	r.Expect(stages...)
	r.Hold(stages...)
	for _, s := range stages {
		r.begin(ctx, s)
	}
}

// Get returns a stage's output with verified files, from the cache or by running what it needs.
func (r *Runner) Get(ctx context.Context, s *Stage) (*cache.Entry, error) {
	r.Expect(s)
	r.Hold(s)
	entry, _, err := r.verifiedOutput(ctx, s)
	return entry, err
}

// Paths resolves inputs to verified files, for use outside a stage. A part without files is absent.
func (r *Runner) Paths(ctx context.Context, inputs map[string]Input) (map[string]string, error) {
	paths, changes := map[string]string{}, r.changes.Load()
	for name, in := range inputs {
		entry, err := r.Get(ctx, in.Stage)
		if err != nil {
			return nil, err
		}
		if entry.Has(in.Part) {
			paths[name] = entry.Path(in.Part)
		}
	}
	if r.changes.Load() != changes {
		return r.Paths(ctx, inputs) // some may rest on the former output of another
	}
	return paths, nil
}

// Journal is what a stage told about its run, or nil if it has not been resolved.
func (r *Runner) Journal(s *Stage) *cache.Journal {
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
	if n.former != nil {
		return &n.former.current().Journal
	}
	return nil
}

// begin starts to resolve a stage, unless that is under way or has ended for good.
func (r *Runner) begin(ctx context.Context, s *Stage) *node {
	r.mu.Lock()
	if r.nodeOf(s).cancelled && ctx.Err() == nil {
		delete(r.nodes, s)
	}
	n, unannounced := r.nodeOf(s), r.markExpected(s)
	first := n.ctx == nil
	if first {
		n.ctx = ctx
	}
	r.mu.Unlock()
	if unannounced {
		r.Observer.Expected([]*Job{&s.Job})
	}
	if first {
		release := r.holdWork(s)
		go r.settle(ctx, s, n, release)
	}
	return n
}

// await resolves a stage. A cancelled caller waits for the stage to stop, unless it goes on for another.
func (r *Runner) await(ctx context.Context, s *Stage) (*output, error) {
	for {
		n := r.begin(ctx, s)
		select {
		case <-n.done:
		case <-ctx.Done():
			if n.ctx.Err() == nil {
				return nil, context.Cause(ctx)
			}
			<-n.done
		}
		if !n.cancelled || ctx.Err() != nil {
			return n.output, n.err
		}
	}
}

func (r *Runner) settle(ctx context.Context, s *Stage, n *node, release func(lost bool)) {
	defer close(n.done)
	defer release(false)
	var outcome Outcome
	n.output, outcome, n.err = r.resolve(ctx, s)
	cancelled := n.err != nil && ctx.Err() != nil
	if cancelled {
		outcome, n.err = Skipped, context.Cause(ctx)
	}
	r.mu.Lock()
	n.ended, n.cancelled = true, cancelled
	r.outcomes[outcome]++
	r.group(s.Group).Add(-1)
	r.mu.Unlock()
	r.Observer.Ended(&s.Job, outcome, n.err)
}

func (r *Runner) resolve(ctx context.Context, s *Stage) (*output, Outcome, error) {
	for _, in := range s.Inputs {
		r.begin(ctx, in.Stage)
	}
	key, err := r.awaitKey(ctx, s)
	if err != nil {
		return nil, Skipped, err
	}
	r.setKey(s, key)
	out := r.outputOf(key)
	out.Lock()
	defer out.Unlock()
	if out.entry != nil || out.err != nil {
		r.replayLog(s, out)
		return out, Skipped, out.err
	}
	out.hold(r.Cache.Lookup(out.key))
	if out.entry != nil {
		r.replayLog(s, out)
		if s.Resumable && !s.StopsEarly {
			_ = r.Cache.DropCheckpoint(out.key) // a run that was killed as the stage ended has left it
		}
		return out, Cached, nil
	}
	err = r.execute(ctx, s, out)
	return out, out.conclude(ctx, err), err
}

// awaitKey resolves the inputs of a stage, and gives its key.
func (r *Runner) awaitKey(ctx context.Context, s *Stage) (string, error) {
	inputs := map[string]*output{}
	for _, name := range slices.Sorted(maps.Keys(s.Inputs)) {
		input, err := r.awaitCurrent(ctx, s.Inputs[name].Stage)
		if err != nil {
			return "", err
		}
		inputs[name] = input
	}
	return keyOf(s, s.Identity, func(name string) *cache.Entry { return inputs[name].current() }), nil
}

// awaitCurrent resolves a stage, and does so again if an input has changed since. A plugin that is not repeatable
// gives another model when a dropped one is made again, and that must not meet what was made from the former.
func (r *Runner) awaitCurrent(ctx context.Context, s *Stage) (*output, error) {
	out, err := r.await(ctx, s)
	if err != nil || r.changes.Load() == 0 {
		return out, err
	}
	key, err := r.awaitKey(ctx, s)
	if err != nil || key == out.current().Key() {
		return out, err
	}
	r.mu.Lock()
	if n := r.nodeOf(s); n.ended && n.output == out {
		r.nodes[s] = &node{done: make(chan struct{}), former: out}
	}
	r.mu.Unlock()
	return r.await(ctx, s)
}

func (r *Runner) outputOf(key string) *output {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.outputs[key] == nil {
		r.outputs[key] = &output{key: key}
	}
	return r.outputs[key]
}

// markExpected reports whether the stage is newly expected. It, nodeOf and group need r.mu held.
func (r *Runner) markExpected(s *Stage) bool {
	n := r.nodeOf(s)
	if n.expected {
		return false
	}
	n.expected = true
	r.group(s.Group).Add(1)
	return true
}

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
