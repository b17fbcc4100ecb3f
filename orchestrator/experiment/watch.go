package experiment

import (
	"fmt"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/plugins/sdk"
)

// CurveSink takes the points of learning curves as they come. It must not block.
type CurveSink func(result, candidate, repeat int, p sdk.Point)

// watcher passes a run's events on, and acts on some: curves go to their sink, and a failure may stop the run.
type watcher struct {
	runner.Observer
	sink CurveSink
	// curves lists, by a stage's order, the trials that train in it.
	curves map[int][]curveOwner
	stop   func(cause error) // nil unless the run fails fast
}

type curveOwner struct {
	result, candidate, repeat int
	step                      string
}

func (e *Experiment) newWatcher(sink CurveSink) *watcher {
	w := &watcher{Observer: e.Runner.Observer, sink: sink, curves: map[int][]curveOwner{}}
	if sink == nil {
		return w
	}
	for result, study := range e.Studies {
		for _, trials := range study.Trials {
			for _, t := range trials {
				trainers(t, func(step string, s *runner.Stage) {
					w.curves[s.Order] = append(w.curves[s.Order], curveOwner{result, t.Candidate, t.Repeat, step})
				})
			}
		}
	}
	return w
}

func (w *watcher) Reported(job *runner.Job, event sdk.Event) {
	w.Observer.Reported(job, event)
	if event.Point == nil {
		return
	}
	for _, owner := range w.curves[job.Order] {
		point := *event.Point
		point.Name = curveName(owner.step, point.Name)
		w.sink(owner.result, owner.candidate, owner.repeat, point)
	}
}

func (w *watcher) Ended(job *runner.Job, outcome runner.Outcome, err error) {
	w.Observer.Ended(job, outcome, err)
	if outcome == runner.Failed && w.stop != nil {
		w.stop(fmt.Errorf("stopped at the first failure, that of %s", job.Label))
	}
}

func curveName(step, curve string) string { return step + "." + curve }
