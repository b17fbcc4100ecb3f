// Package experiment takes a spec from its data to its run record.
package experiment

import (
	"errors"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/registry/plugins"
)

// Budget is what a command may use of this machine.
type Budget struct {
	Cores int
	// Memory and CacheSize are in bytes.
	Memory, CacheSize int64
	// CheckpointEvery is the time between two checkpoints of a training; 0 for the default.
	CheckpointEvery time.Duration
}

// Workspace is the cache, the plugin processes and the runner of one command.
//
// All its experiments add to one plan and run through one runner, so a stage that they share runs once. The folders
// of stages, and the models that read them, are valid until Close.
type Workspace struct {
	Budget
	*stages.Worker
	Plugins *plugins.Registry
	Runner  *runner.Runner
	Plan    *plan.Plan
	// StageMemory is the most memory that one stage can get, here or on a cluster; 0 if that is unknown.
	StageMemory int64
	// Notef tells the user what is going on.
	Notef func(format string, args ...any)

	processes *host.Processes
}

// OpenWorkspace opens the workspace at dir.
func OpenWorkspace(dir string, budget Budget, notef func(string, ...any)) (*Workspace, error) {
	store, err := cache.Open(dir)
	if err != nil {
		return nil, err
	}
	store.SetCap(budget.CacheSize, func(needed int64) {
		notef("the running trials and the best so far need %s of the cache, so it exceeds LINKLAB_CACHE_SIZE (%s) "+
			"while they do; raise that, or lower --jobs",
			humanize.Bytes(uint64(needed)), humanize.Bytes(uint64(budget.CacheSize)))
	})
	processes := host.NewProcesses()
	worker := &stages.Worker{Cache: store, Caller: processes, CheckpointInterval: budget.CheckpointEvery}
	registry := plugins.NewRegistry(processes)
	registry.Dependencies = store.Dependencies()
	registry.Outputs = []string{store.Dir(), filepath.Join(dir, "cache"), filepath.Join(dir, "runs")}
	local := runner.NewLocal(store, worker.Do, budget.Cores, budget.Memory)
	local.GPUs = func() int { return len(host.Devices()) }
	local.CloseFiles = processes.StopIdle
	return &Workspace{
		Budget: budget, Worker: worker, Plugins: registry, Plan: plan.New(),
		Runner:      runner.New(store, local),
		StageMemory: budget.Memory, Notef: notef, processes: processes,
	}, nil
}

// Close ends the plugin processes, and keeps the cache under its cap.
func (w *Workspace) Close() error {
	w.processes.Close()
	// An overdue command leaves the trimming to the next.
	failure, _ := interrupt.Await(func() (error, error) { return w.Cache.Trim(), nil })
	return errors.Join(failure, w.Cache.Close())
}
