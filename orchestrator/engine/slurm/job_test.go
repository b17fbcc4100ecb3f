package slurm

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk"
)

func TestATaskIsBlamedOnlyForWhatItDid(t *testing.T) {
	now := time.Now()
	hourOld := &job{since: now.Add(-time.Hour)}
	for _, c := range []struct {
		state   string
		started time.Time
		tries   int // after which it fails; 0 if never
		cause   string
	}{
		{"TIMEOUT", hourOld.since, 1, "ran out of time"},
		{"TIMEOUT", now.Add(-time.Minute), mostLosses, "ran out of time"},
		{"OUT_OF_MEMORY", hourOld.since, mostLosses, "ran out of memory"},
		{"PREEMPTED", hourOld.since, mostLosses, "PREEMPTED"},
		{"NODE_FAIL", time.Time{}, 0, ""},
	} {
		a := &assignment{request: &request{}, started: c.started}
		var err error
		tries := 0
		for ; err == nil && tries < 10; tries++ {
			err = a.countLoss(hourOld, c.state)
		}
		if (c.tries == 0) != (err == nil) || (err != nil && (tries != c.tries || !strings.Contains(err.Error(), c.cause))) {
			t.Errorf("%s: after %d tries: %v", c.state, tries, err)
		}
	}
}

func TestATaskOutlastsItsJobsWhileItsCheckpointsAdvance(t *testing.T) {
	store, err := cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer store.Close()
	e := &Executor{store: store, notef: func(string, ...any) {}, dispatcher: newDispatcher()}
	r := &request{Task: &runner.Task{Key: cache.Hash("fit")}, done: make(chan error, 1)}
	timeOut := func() {
		began := time.Now().Add(-time.Hour)
		tasks := map[string]*assignment{r.Key: {task: r.Task, request: r, started: began}}
		e.handleEnd(&job{ready: true, since: began, tasks: tasks}, "TIMEOUT")
	}
	for hours := 1; hours <= 2*mostLosses; hours++ {
		dir, _ := store.TempDir()
		if err := store.CommitCheckpoint(r.Key, dir, cache.Journal{Seconds: float64(3600 * hours)}); err != nil {
			t.Fatal(err)
		}
		timeOut()
		if len(r.done) > 0 || len(e.waiting) != hours {
			t.Fatalf("after %d jobs it does not wait for the next", hours)
		}
	}
	timeOut()
	if len(r.done) == 0 || !strings.Contains((<-r.done).Error(), "ran out of time") {
		t.Error("a job that saved nothing did not end it")
	}
}

func TestAMailboxSurvivesHalfALineAndCarriesNaN(t *testing.T) {
	path := filepath.Join(t.TempDir(), updatesFile)
	if err := os.WriteFile(path, []byte(`{"key": "cut sho`), 0o666); err != nil {
		t.Fatal(err)
	}
	box := mailbox[update]{path: path}
	if got := box.receive(); len(got) > 0 {
		t.Fatalf("half a line gave %v", got)
	}
	if err := box.send([]update{updateOf("a",
		sdk.Event{Point: &sdk.Point{Name: "loss", Value: math.NaN()}})}); err != nil {
		t.Fatal(err)
	}
	got := box.receive()
	if len(got) != 1 || got[0].Key != "a" || !math.IsNaN(got[0].event().Point.Value) || len(box.receive()) > 0 {
		t.Fatalf("received %+v", got)
	}
}

func TestACancelledRequestMakesWayForTheNext(t *testing.T) {
	e := &Executor{dir: t.TempDir(), options: Options{CPUs: 1, MaxJobs: 1}, dispatcher: newDispatcher()}
	j := e.newJob("")
	j.ready, e.jobs = true, []*job{j}
	ask := func() (*request, context.CancelFunc) {
		ctx, cancel := context.WithCancel(t.Context())
		r := &request{Task: &runner.Task{Key: "key"}, ctx: ctx, done: make(chan error, 1)}
		e.accept(r)
		return r, cancel
	}
	_, cancelWaiting := ask()
	cancelWaiting()
	_, cancelAssigned := ask()
	e.dispatch()
	cancelAssigned()
	live, _ := ask()
	e.dispatch()
	j.finish("key", nil)
	if sent := len(j.inbox.receive()); sent != 1 || len(e.waiting) > 0 || len(live.done) != 1 {
		t.Errorf("%d tasks were sent, %d wait, and the live request has %d answers", sent, len(e.waiting), len(live.done))
	}
}
