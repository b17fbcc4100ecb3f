package runner

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/linklab/linklab/orchestrator/engine/cache"
)

// fixture runs stages that write their identity, less anything after a "#", and then their inputs.
type fixture struct {
	*testing.T
	dir    string
	mu     sync.Mutex
	ran    []string
	hook   func(*Work) error
	before func(context.Context, *Work)
}

func newFixture(t *testing.T) *fixture { return &fixture{T: t, dir: t.TempDir()} }

func stage(identity string, inputs ...*Stage) *Stage {
	s := &Stage{Job: Job{Kind: "join", Group: "join", Label: identity}, Identity: identity, Inputs: map[string]Input{}}
	for i, in := range inputs {
		s.Inputs[fmt.Sprint(i)] = in.Part("text")
	}
	return s
}

func (r *fixture) work(ctx context.Context, w *Work) error {
	r.mu.Lock()
	r.ran = append(r.ran, w.Label)
	r.mu.Unlock()
	if r.before != nil {
		r.before(ctx, w)
	}
	if r.hook != nil {
		if err := r.hook(w); err != nil {
			return err
		}
	}
	text, _, _ := strings.Cut(w.Label, "#")
	for _, name := range slices.Sorted(maps.Keys(w.Inputs)) {
		data, err := os.ReadFile(w.Inputs[name])
		if err != nil {
			return err
		}
		text += "(" + string(data) + ")"
	}
	return os.WriteFile(filepath.Join(w.Output, "text"), []byte(text), 0o666)
}

func (r *fixture) runner(cores int, memory int64) *Runner {
	store, err := cache.Open(r.dir)
	if err != nil {
		r.Fatal(err)
	}
	r.Cleanup(func() { _ = store.Close() })
	r.ran = nil
	return New(store, NewLocal(store, r.work, cores, memory))
}

// expect runs a stage in a new run, and checks its text and the stages that had to run.
func (r *fixture) expect(s *Stage, text string, ran ...string) {
	r.Helper()
	entry, err := r.runner(2, 1).Get(r.Context(), s)
	if err != nil {
		r.Fatal(err)
	}
	got, _ := os.ReadFile(entry.Path("text"))
	slices.Sort(r.ran)
	if string(got) != text || !slices.Equal(r.ran, ran) {
		r.Fatalf("got %q by running %q, want %q by running %q", got, r.ran, text, ran)
	}
}

func (r *fixture) damage(s *Stage) {
	entry, err := r.runner(1, 1).Get(r.Context(), s)
	if err != nil {
		r.Fatal(err)
	}
	overwrite(r.T, entry.Path("text"))
}

func overwrite(t *testing.T, path string) {
	if err := errors.Join(os.Chmod(path, 0o666), os.WriteFile(path, []byte("junk"), 0o666)); err != nil {
		t.Error(err)
	}
}

func TestOnlyAffectedStagesRunAgain(t *testing.T) {
	r := newFixture(t)
	r.expect(stage("c", stage("a"), stage("b")), "c(a)(b)", "a", "b", "c")
	r.expect(stage("c", stage("a"), stage("b")), "c(a)(b)")
	r.expect(stage("c", stage("a"), stage("x")), "c(a)(x)", "c", "x")
	r.expect(stage("c", stage("a#same output"), stage("b")), "c(a)(b)", "a#same output")
}

func TestStagesWithEqualInputsRunOnce(t *testing.T) {
	newFixture(t).expect(stage("c", stage("b", stage("a#1")), stage("b", stage("a#2"))), "c(b(a))(b(a))", "a#1", "a#2",
		"b", "c")
}

func TestDamagedEntriesAreMadeAgain(t *testing.T) {
	r := newFixture(t)
	a := stage("a")
	b := stage("b", a)
	r.expect(b, "b(a)", "a", "b")
	r.damage(b)
	r.damage(a)
	r.expect(b, "b(a)", "a", "b")
	r.damage(a)
	r.expect(stage("c", a), "c(a)", "a", "c")
}

func TestAStageThatWritesToItsInputFailsAndSpoilsNothing(t *testing.T) {
	r := newFixture(t)
	r.hook = func(w *Work) error {
		if w.Label == "writer" {
			overwrite(t, w.Inputs["0"])
		}
		return nil
	}
	a, runner := stage("a"), r.runner(1, 1)
	if _, err := runner.Get(t.Context(), stage("writer", a)); err == nil ||
		!strings.Contains(err.Error(), "changed while it ran") {
		t.Fatalf("got the error %v", err)
	}
	entry, err := runner.Get(t.Context(), stage("b", a))
	if err != nil {
		t.Fatal(err)
	}
	if text, _ := os.ReadFile(entry.Path("text")); string(text) != "b(a)" {
		t.Fatalf("the next stage made %q", text)
	}
}

func TestASlowStageOutlastsAWriterToItsInput(t *testing.T) {
	r := newFixture(t)
	slowStarted, written := make(chan struct{}), make(chan struct{})
	noteStart := sync.OnceFunc(func() { close(slowStarted) })
	noteWrite := sync.OnceFunc(func() { close(written) })
	r.hook = func(w *Work) error {
		switch w.Label {
		case "slow":
			noteStart()
			<-written
		case "writer":
			<-slowStarted
			overwrite(t, w.Inputs["0"])
			noteWrite()
		}
		return nil
	}
	a, runner := stage("a"), r.runner(2, 1)
	writer, slow := stage("writer", a), stage("slow", a)
	runner.Start(t.Context(), writer, slow)
	if _, err := runner.Get(t.Context(), slow); err != nil {
		t.Error(err)
	}
	if _, err := runner.Get(t.Context(), writer); err == nil {
		t.Error("the writer did not fail")
	}
}

func TestTheCacheMayBeDeletedDuringARun(t *testing.T) {
	r := newFixture(t)
	var once sync.Once
	r.hook = func(w *Work) (err error) {
		if w.Label == "b" {
			once.Do(func() { err = os.RemoveAll(filepath.Join(r.dir, "cache")) })
		}
		return err
	}
	r.expect(stage("b", stage("a")), "b(a)", "a", "a", "b", "b")
}

func TestAFailureOrAPanicCostsOnlyWhatNeedsIt(t *testing.T) {
	r := newFixture(t)
	r.hook = func(w *Work) error {
		if w.Label == "panics" {
			panic("boom")
		}
		return nil
	}
	runner := r.runner(2, 1)
	if _, err := runner.Get(t.Context(), stage("b", stage("panics"))); err == nil ||
		!strings.Contains(err.Error(), "boom") {
		t.Fatalf("got the error %v", err)
	}
	if _, err := runner.Get(t.Context(), stage("a")); err != nil {
		t.Fatal(err)
	}
	if got, want := runner.Counts(), (Counts{Run: 1, Failed: 1}); got != want {
		t.Fatalf("counted %+v, want %+v", got, want)
	}
}

func TestBudgetsHoldAndALoneStageGetsAllCores(t *testing.T) {
	for _, c := range []struct {
		stages, threads, concurrency int
		memory                       int64
	}{{1, 4, 1, 0}, {2, 2, 2, 0}, {8, 1, 4, 0}, {2, 4, 1, 60}} {
		r := newFixture(t)
		var arrived sync.WaitGroup
		arrived.Add(c.concurrency)
		var running, cores, started int
		r.hook = func(w *Work) error {
			r.mu.Lock()
			running, cores, started = running+1, cores+w.Threads, started+1
			first := started <= c.concurrency
			if running > c.concurrency || cores > 4 || (first && w.Threads != c.threads) {
				t.Errorf("%+v: %d stages run on %d cores, the last with %d", c, running, cores, w.Threads)
			}
			r.mu.Unlock()
			if first {
				arrived.Done()
				arrived.Wait() // hangs unless that many run side by side
			}
			r.mu.Lock()
			defer r.mu.Unlock()
			running, cores = running-1, cores-w.Threads
			return nil
		}
		var all []*Stage
		for i := range c.stages {
			s := stage(fmt.Sprint(i))
			s.Group, s.Parallel, s.Memory = "work", true, c.memory
			all = append(all, s)
		}
		runner := r.runner(4, 100)
		runner.Start(t.Context(), all...)
		for _, s := range all {
			if _, err := runner.Get(t.Context(), s); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestForecastCountsWhatARunWouldFind(t *testing.T) {
	r := newFixture(t)
	r.expect(stage("b", stage("a")), "b(a)", "a", "b")
	forecast := NewForecast(r.runner(1, 1).Cache)
	forecast.Add(stage("d", stage("b", stage("a")), stage("c")))
	if got, want := forecast.Kinds["join"], (KindCount{Stages: 4, Cached: 2}); got != want || len(r.ran) > 0 {
		t.Fatalf("forecast %+v, want %+v; ran %q", got, want, r.ran)
	}
}

// openStages counts, by group, the stages that were announced and have not ended.
type openStages struct {
	Unobserved
	sync.Mutex
	open map[string]int
}

func (l *openStages) Expected(jobs []*Job) {
	l.Lock()
	defer l.Unlock()
	for _, job := range jobs {
		l.open[job.Group]++
	}
}

func (l *openStages) Ended(job *Job, _ Outcome, _ error) {
	l.Lock()
	defer l.Unlock()
	l.open[job.Group]--
}

func TestEveryAnnouncedStageEndsInItsOwnGroup(t *testing.T) {
	r, l := newFixture(t), &openStages{open: map[string]int{}}
	runner, shared := r.runner(1, 1), stage("a")
	runner.Observer = l
	standIn, winner := stage("b", shared), stage("c", shared)
	winner.Group = "another"
	runner.Expect(standIn)
	runner.Forgo(standIn)
	if _, err := runner.Get(t.Context(), winner); err != nil {
		t.Fatal(err)
	}
	runner.Forgo(winner)
	if !maps.Equal(l.open, map[string]int{"join": 0, "another": 0}) || slices.Contains(r.ran, "b") {
		t.Errorf("open: %v; ran: %v", l.open, r.ran)
	}
}
