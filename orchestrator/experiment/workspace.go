// Package experiment takes a spec from its data to its run record.
package experiment

import (
	"errors"
	"path/filepath"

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
}

// Workspace is the equipment of one command: the cache, the plugin processes and the runner.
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
}

// OpenWorkspace opens the workspace at dir.
func OpenWorkspace(dir string, budget Budget, notef func(string, ...any)) (*Workspace, error) {
	store, err := cache.Open(dir)
	if err != nil {
		return nil, err
	}
	worker := &stages.Worker{Cache: store, Processes: host.NewProcesses()}
	registry := plugins.NewRegistry(worker.Processes)
	registry.Cache, registry.Outputs = store.Dir(), []string{store.Dir(), filepath.Join(dir, "runs")}
	return &Workspace{
		Budget: budget, Worker: worker, Plugins: registry, Plan: plan.New(),
		Runner:      runner.New(store, runner.NewLocal(store, worker.Do, budget.Cores, budget.Memory)),
		StageMemory: budget.Memory, Notef: notef,
	}, nil
}

// Close ends the plugin processes, and keeps the cache under its cap.
func (w *Workspace) Close() error {
	w.Processes.Close()
	return errors.Join(w.Cache.Trim(w.CacheSize), w.Cache.Close())
}
