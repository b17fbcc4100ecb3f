package experiment

import (
	"fmt"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/plugins/sdk"
)

// CurveSink takes the points of learning curves as they come, with the number of their trial. It must not block.
type CurveSink func(result, number, repeat int, p sdk.Point)

// watcher passes a run's events on, and acts on some: curves go to their sink, and a failure may stop the run.
type watcher struct {
	runner.Observer
	captions *captions
	logs     *logKeeper
	sink     CurveSink
	// curves lists, by a stage's order, the trials that train in it.
	curves map[int][]curveOwner
	mu     sync.Mutex
	// stop ends the run: on a full disk, and with failFast at any failure.
	stop     func(cause error)
	failFast bool
}

type curveOwner struct {
	result, number, repeat int
	step                   string
}

func (e *Experiment) newWatcher(sink CurveSink, r *recorder) *watcher {
	return &watcher{
		Observer: e.Runner.Observer, captions: e.newCaptions(), logs: newLogKeeper(r), sink: sink,
		curves: map[int][]curveOwner{},
	}
}

// follow has the curves of a trial go to a result, and its stages be shown under the result's name.
func (w *watcher) follow(result int, t *plan.Trial) {
	w.claim(result, t, t.Validate)
	if w.sink == nil {
		return
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	trainers(t, func(step string, s *runner.Stage) {
		if owner := (curveOwner{result, t.Number, t.Repeat, step}); !slices.Contains(w.curves[s.Order], owner) {
			w.curves[s.Order] = append(w.curves[s.Order], owner)
		}
	})
}

// claim has a stage of a trial, and all that it needs, shown and logged under a result.
func (w *watcher) claim(result int, t *plan.Trial, last *runner.Stage) {
	w.captions.claim(t, last)
	w.logs.claim(result, t, last)
}

func (w *watcher) Started(job *runner.Job) {
	shown := *job
	shown.Label = w.captions.of(job)
	w.Observer.Started(&shown)
}

func (w *watcher) Reported(job *runner.Job, event sdk.Event) {
	w.Observer.Reported(job, event)
	if event.Output != "" {
		w.logs.printed(job, event.Output)
	}
	if event.Point == nil {
		return
	}
	w.mu.Lock()
	owners := w.curves[job.Order]
	w.mu.Unlock()
	for _, owner := range owners {
		point := *event.Point
		point.Name = curveName(owner.step, point.Name)
		w.sink(owner.result, owner.number, owner.repeat, point)
	}
}

func (w *watcher) Ended(job *runner.Job, outcome runner.Outcome, err error) {
	w.Observer.Ended(job, outcome, err)
	if outcome != runner.Failed {
		return
	}
	w.logs.failed(job, err)
	if cache.IsFull(err) {
		w.stop(fmt.Errorf("%s: %w", job.Label, err))
	} else if w.failFast {
		w.stop(fmt.Errorf("stopped at the first failure, that of %s", job.Label))
	}
}

func curveName(step, curve string) string { return step + "." + curve }
