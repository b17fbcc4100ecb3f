package runner

import (
	"context"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/linklab/linklab/orchestrator/engine/cache"
)

// Runner resolves stages to cache entries, and runs each at most once.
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
}

// node is the state of a stage.
type node struct {
	expected, begun bool
	done            chan struct{}
	output          *output
	err             error
}

// New returns a runner that runs everything with executor.
func New(store *cache.Cache, executor Executor) *Runner {
	return &Runner{
		Cache: store, Driver: executor, Executor: executor, Observer: Unobserved{},
		nodes: map[*Stage]*node{}, outputs: map[string]*output{}, groups: map[string]*atomic.Int64{},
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

// Forgo takes back the announcement of a stage that turns out not to be needed.
func (r *Runner) Forgo(s *Stage) {
	r.mu.Lock()
	n := r.nodeOf(s)
	idle := n.expected && !n.begun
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
	for _, s := range stages {
		r.begin(ctx, s)
	}
}

// Get returns a stage's output with sound files, from the cache or by running what it needs.
func (r *Runner) Get(ctx context.Context, s *Stage) (*cache.Entry, error) {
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
		if entry.Has(in.Part) {
			paths[name] = entry.Path(in.Part)
		}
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
	return nil
}

func (r *Runner) begin(ctx context.Context, s *Stage) *node {
	r.mu.Lock()
	defer r.mu.Unlock()
	n := r.nodeOf(s)
	if !n.begun {
		n.begun = true
		go r.settle(ctx, s, n)
	}
	return n
}

func (r *Runner) settle(ctx context.Context, s *Stage, n *node) {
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
	out := r.outputOf(keyOf(s, func(name string) *cache.Entry { return inputs[name].output.current() }))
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
