package slurm

import (
	"context"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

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
