// Package runner runs a graph of stages through the cache, under a budget of cores and memory.
package runner

import (
	"context"
	"encoding/json"
	"sync/atomic"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/plugins/sdk"
)

// Stage is a unit of cached work.
//
// Its output depends only on its Kind, its Identity and the content of its inputs, which together make its key.
// Nothing else of the Job may change a bit of it. Inputs form no cycle, and are fixed once a Runner has seen the stage.
type Stage struct {
	Job
	// Identity is all that the output depends on beside the inputs: params, code, seed.
	Identity string
	Inputs   map[string]Input
	// Earlier are the identities of stages that stop the same work sooner, the furthest last. A checkpoint that one
	// has left on the same inputs saves time, and changes nothing else.
	Earlier []string
}

// Job is what an executor needs to know of a stage.
type Job struct {
	Kind  string          `json:"kind"`
	Args  json.RawMessage `json:"args"`
	Label string          `json:"label"`
	// Group names the stages that do like work, such as all fits of one plugin.
	Group string `json:"group"`
	// Order is the stage's place in the queue.
	Order int `json:"order"`
	// Urgent puts it ahead of the stages that are not, since it completes a result.
	Urgent bool `json:"urgent,omitempty"`
	// Parallel says that it can use several cores.
	Parallel bool `json:"parallel"`
	// Memory is its expected peak in bytes, or 0 if that is small or unknown.
	Memory int64 `json:"memory"`
	// Needs are what the user has asked for it.
	Needs Needs `json:"needs,omitzero"`
	// OnDriver keeps it off a cluster: it checks the user's input, or costs less than a submission.
	OnDriver bool `json:"on_driver"`
	// Resumable says that its work saves checkpoints, and can go on from one.
	Resumable bool `json:"resumable,omitempty"`
	// StopsEarly keeps its last checkpoint when it ends, for a stage that takes the work further.
	StopsEarly bool `json:"stops_early,omitempty"`
}

// Compare is negative if j is ahead of other in the queue.
func (j *Job) Compare(other *Job) int {
	switch {
	case j.Urgent == other.Urgent:
		return j.Order - other.Order
	case j.Urgent:
		return -1
	}
	return 1
}

// Needs are the GPUs, the cores and the bytes of memory that a stage is to have. A zero leaves it to the executor.
type Needs struct {
	GPUs   int   `json:"gpus,omitempty"`
	CPUs   int   `json:"cpus,omitempty"`
	Memory int64 `json:"memory,omitempty"`
}

// Input is a part of another stage's output.
type Input struct {
	Stage *Stage
	Part  string
}

// Part is a file or a directory of the stage's output, as an input.
func (s *Stage) Part(name string) Input { return Input{s, name} }

// Task is a stage whose inputs are ready. It is plain data, so it can run on another machine.
type Task struct {
	Job
	Key string `json:"key"`
	// Earlier are the keys of the stage's Earlier.
	Earlier []string `json:"earlier,omitempty"`
	// Inputs are paths by name. A part without files is absent.
	Inputs map[string]string `json:"inputs"`
	// InputKeys are the keys of the entries that have the inputs.
	InputKeys []string `json:"input_keys,omitempty"`
	// Stamps cover the files of the inputs.
	Stamps []cache.Stamp `json:"stamps"`
	// Exclusive asks that nothing run beside the task, so that no other can change its inputs.
	Exclusive bool `json:"-"`
	// Cramped counts the attempts that found the disk full.
	Cramped int `json:"cramped,omitempty"`
	// Unfinished counts the stages of the task's group that are yet to end, this one among them.
	Unfinished *atomic.Int64 `json:"-"`
}

// Executor runs tasks and commits their output to the cache. Execute is called for all ready tasks
// at once, and returns when the task has ended.
type Executor interface {
	Execute(ctx context.Context, task *Task, watch Observer) (*cache.Entry, error)
}

// Outcome is how a stage ended.
type Outcome int

// The outcomes.
const (
	Ran Outcome = iota
	Cached
	Failed
	// Skipped stages were cancelled or not needed, have a failed input, or have the key of another stage of this run.
	Skipped
)

// Observer follows a run. Its methods are called concurrently.
type Observer interface {
	// Expected announces stages, each of which will end.
	Expected(jobs []*Job)
	Started(job *Job)
	Reported(job *Job, event sdk.Event)
	Ended(job *Job, outcome Outcome, err error)
}

// Unobserved is the observer that ignores everything.
type Unobserved struct{}

// Expected implements Observer.
func (Unobserved) Expected([]*Job) {}

// Started implements Observer.
func (Unobserved) Started(*Job) {}

// Reported implements Observer.
func (Unobserved) Reported(*Job, sdk.Event) {}

// Ended implements Observer.
func (Unobserved) Ended(*Job, Outcome, error) {}
