package experiment

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/record"
)

// gate runs the stages that it lets pass, and keeps the others waiting until the run ends.
type gate struct {
	runner.Executor
	holds func(*runner.Task) bool
}

func (g gate) Execute(ctx context.Context, task *runner.Task, watch runner.Observer) (*cache.Entry, error) {
	if g.holds(task) {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	return g.Executor.Execute(ctx, task, watch)
}

func TestAnInterruptedRunKeepsTheRepeatsThatAllMethodsShare(t *testing.T) {
	e, _ := prepare(t, `protocol: {baseline: false, split: {repeats: 3, valid: 0.2}}
methods:
- {name: quick, extractor: probe}
- {name: slow, extractor: {plugin: probe, params: {knows: slow}}}
- {name: slowest, extractor: {plugin: probe, params: {knows: slowest}}}`)
	held := []int{e.Plan.Test(e.Studies[1].Trials[2][0]).Order, e.Plan.Test(e.Studies[2].Trials[0][0]).Order}
	executor := e.Runner.Executor
	e.Runner.Executor = gate{executor, func(task *runner.Task) bool { return slices.Contains(held, task.Order) }}
	runs := t.TempDir()
	ctx, interrupt := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- e.Run(ctx, e.NewRecord(time.Now(), "test"), RunOptions{RunsDir: runs}) }()
	counts := func(r *record.Record) (counts []record.Unfinished) {
		for _, result := range r.Results {
			if result.Unfinished != nil {
				counts = append(counts, *result.Unfinished)
			}
		}
		return counts
	}
	want := []record.Unfinished{{Ended: 3, Planned: 3}, {Ended: 2, Planned: 3}, {Ended: 2, Planned: 3}}
	testkit.Eventually(t, "a partial record has all but the held repeats", func() bool {
		r, err := record.FindWithPartial(runs, "")
		return err == nil && !r.Partial.Stopped && slices.Equal(counts(r), want)
	})
	interrupt()
	if err := <-ended; !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
	if _, err := record.Find(runs, ""); err == nil {
		t.Error("the interrupted run passes for a finished one")
	}
	partial, err := record.FindWithPartial(runs, "")
	testkit.Must(t, err)
	quick, slow, slowest := partial.Results[0], partial.Results[1], partial.Results[2]
	if !partial.Partial.Stopped || len(quick.Repeats) != 2 || len(slow.Repeats) != 2 || slowest.Error == nil {
		t.Fatalf("%+v has %d and %d repeats, and %v", partial.Partial, len(quick.Repeats), len(slow.Repeats), slowest.Error)
	}
	if len(slowest.Trials) != 3 {
		t.Errorf("the method without a first repeat lists the trials %+v", slowest.Trials)
	}

	e.Runner.Executor = executor
	whole := e.NewRecord(time.Now(), "test")
	testkit.Must(t, e.Run(t.Context(), whole, RunOptions{RunsDir: runs}))
	got, all := slow.Metrics.Get(metrics.AUROC).Values, whole.Results[1].Metrics.Get(metrics.AUROC).Values
	if !slices.Equal(got, all[:2]) {
		t.Errorf("the partial record has %v, and the whole one %v", got, all)
	}
	if left, _ := os.ReadDir(runs); len(left) != 1 {
		t.Errorf("the run that took it up leaves %v", left)
	}
}

type startedLabels struct {
	runner.Unobserved
	mu     sync.Mutex
	labels []string
}

func (s *startedLabels) Started(job *runner.Job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.labels = append(s.labels, job.Label)
}

func TestProgressNamesTheDatasetTheMethodAndTheBestSoFar(t *testing.T) {
	e, fake := prepare(t, oneRepeat+`methods: [{name: mine, extractor: probe}]
sweep: {select: auroc, grid: {extractor.params.knows: [valid, test]}}`)
	knowAnswers(t, e, fake)
	started, firstEnded := &startedLabels{}, make(chan struct{})
	second := e.Studies[0].Trials[0][1].Validate.Order
	e.Runner.Observer = started
	e.Runner.Executor = gate{e.Runner.Executor, func(task *runner.Task) bool {
		if task.Order == second {
			<-firstEnded
		}
		return false
	}}
	once := sync.OnceFunc(func() { close(firstEnded) })
	options := RunOptions{RunsDir: t.TempDir(), Trials: func(int, record.Trial) { once() }}
	testkit.Must(t, e.Run(t.Context(), e.NewRecord(time.Now(), "test"), options))
	const want = "edges.tsv, mine: validate probe, repeat 0 (best of 1 trial: auroc 1.000)"
	if !slices.Contains(started.labels, want) {
		t.Errorf("the stages were shown as\n%s", strings.Join(started.labels, "\n"))
	}
}
