package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"runtime/debug"
	"slices"
	"sync"
	"time"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

// Work is a task with the means to do it.
type Work struct {
	*Task
	// Output is an empty directory.
	Output  string
	Threads int
	// Budget is the memory that the work may use, in bytes.
	Budget int64
	Report sdk.Reporter
	// Checkpoints is where resumable work makes a folder for each checkpoint, which it then reports by name.
	// Resume is the checkpoint to go on from, if any.
	Checkpoints, Resume string
}

// Worker does the work of any kind of stage.
type Worker func(ctx context.Context, work *Work) error

var (
	errOutputLost   = errors.New("its output was deleted while it ran")
	errInputChanged = errors.New("its input changed while it waited")
)

// VerifyInputs returns an error if an input's file was written to or removed since it was verified.
func (t *Task) VerifyInputs() error {
	for _, stamp := range t.Stamps {
		if !stamp.Holds() {
			return fmt.Errorf("its input %s changed while it ran; a plugin must write only to its output directory", stamp.Path)
		}
	}
	return nil
}

// produce does the work aside and commits it to the cache.
func produce(ctx context.Context, store *cache.Cache, worker Worker, work *Work) (entry *cache.Entry, err error) {
	work.Output, err = store.TempDir()
	if err != nil {
		return nil, store.Diagnose(err)
	}
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
		}
		if err != nil {
			err = store.Diagnose(err)
			if _, gone := os.Stat(work.Output); gone != nil {
				err = errors.Join(errOutputLost, err)
			}
			_ = os.RemoveAll(work.Output)
		}
	}()
	// A mapped input that a plugin truncates must cost a stage, not the process.
	defer debug.SetPanicOnFault(debug.SetPanicOnFault(true))

	journal := &journalWriter{Journal: cache.Journal{Kind: work.Kind}, next: work.Report, started: time.Now()}
	work.Report = journal.add
	defer journal.finishLog()
	if work.Resumable {
		checkpoints := keepCheckpoints(store, work, journal)
		defer func() { err = checkpoints.close(err) }()
	}
	if err := errors.Join(worker(ctx, work), work.VerifyInputs(), ctx.Err()); err != nil {
		return nil, err
	}
	return store.Commit(work.Key, work.Output, journal.soFar())
}

// journalWriter keeps a stage's notes, curves and log, so that a cached stage still has them.
type journalWriter struct {
	cache.Journal
	mu      sync.Mutex
	next    sdk.Reporter
	started time.Time
	log     stageLog
}

func (j *journalWriter) soFar() cache.Journal {
	j.mu.Lock()
	defer j.mu.Unlock()
	journal := j.Journal
	journal.Log = j.log.String()
	journal.Seconds += time.Since(j.started).Seconds()
	return journal
}

func (j *journalWriter) print(text string) {
	j.mu.Lock()
	defer j.mu.Unlock()
	if kept := j.log.add(text); kept != "" {
		j.next(sdk.Event{Output: kept})
	}
}

func (j *journalWriter) finishLog() {
	j.mu.Lock()
	defer j.mu.Unlock()
	if rest := j.log.rest(); rest != "" {
		j.next(sdk.Event{Output: rest})
	}
}

func (j *journalWriter) add(event sdk.Event) {
	if event.Output != "" {
		j.print(event.Output)
		return
	}
	j.next(event)
	j.mu.Lock()
	defer j.mu.Unlock()
	const mostNotes = 20
	if event.Log != "" && len(j.Notes) < mostNotes && !slices.Contains(j.Notes, event.Log) {
		j.Notes = append(j.Notes, event.Log)
	}
	const mostParams, longestParams = 100, 4096
	fits := len(j.Params) < mostParams && len(event.Params) <= longestParams
	if event.Params != "" && fits && !slices.Contains(j.Params, event.Params) {
		j.Params = append(j.Params, event.Params)
	}
	if p := event.Point; p != nil {
		i := slices.IndexFunc(j.Curves, func(c cache.Curve) bool { return c.Name == p.Name })
		if i < 0 {
			i = len(j.Curves)
			j.Curves = append(j.Curves, cache.Curve{Name: p.Name})
		}
		j.Curves[i].Steps = append(j.Curves[i].Steps, p.Step)
		j.Curves[i].Values = append(j.Curves[i].Values, number.Number(p.Value))
	}
}
