package stages

import (
	"cmp"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// defaultCheckpointInterval leaves time for a last step and for writing, so that a kill loses less than a minute.
const defaultCheckpointInterval = 40 * time.Second

// Rungs are the shares of its training at which a fit has been stopped, in rising order. The last is the one that a
// stage is to reach; without any, or at 1, it trains to the end. A plugin that is not resumable always does.
//
// The others only say where a checkpoint may be found. They are in no key, since a fit that resumed has the same bits.
type Rungs []float64

// stop is the part of a training's arguments that says where it ends.
type stop struct {
	StopAt float64 `json:",omitempty"`
}

func stopAt(share float64) stop {
	if share >= 1 {
		return stop{}
	}
	return stop{share}
}

// training gives the stage that trains a plugin up to the last rung.
func (r Rungs) training(step spec.Step, stageOf func(stop) *runner.Stage) *runner.Stage {
	plugin := step.Plugin
	if !plugin.Resumable || len(r) == 0 {
		r = Rungs{1}
	}
	last := len(r) - 1
	s := calling(stageOf(stopAt(r[last])), step)
	s.Resumable, s.StopsEarly = plugin.Resumable, r[last] < 1
	for _, share := range r[:last] {
		if share < min(r[last], 1) {
			s.Earlier = append(s.Earlier, stageOf(stopAt(share)).Identity)
		}
	}
	return s
}

func (j *job) checkpoints(at stop) *wire.Checkpoints {
	if !j.Resumable {
		return nil
	}
	interval := cmp.Or(j.worker.CheckpointInterval, defaultCheckpointInterval)
	return &wire.Checkpoints{Dir: j.Checkpoints, Resume: j.Resume, Interval: interval.Seconds(), StopAt: at.StopAt}
}
