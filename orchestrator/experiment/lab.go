// Package experiment takes a spec from its data to its run record.
package experiment

import (
	"errors"
	"path/filepath"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/host"
	"github.com/linklab/linklab/orchestrator/plan"
	"github.com/linklab/linklab/orchestrator/stages"
	"github.com/linklab/linklab/registry/plugins"
)

// Budget is what a command may use of this machine.
type Budget struct {
	Cores int
	// Memory and CacheSize are in bytes.
	Memory, CacheSize int64
}

// Lab is the equipment of one command: the cache, the plugin processes and the runner.
type Lab struct {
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

// OpenLab opens the workspace at dir.
func OpenLab(dir string, budget Budget, notef func(string, ...any)) (*Lab, error) {
	store, err := cache.Open(dir)
	if err != nil {
		return nil, err
	}
	worker := &stages.Worker{Cache: store, Processes: host.NewProcesses()}
	registry := plugins.NewRegistry(worker.Processes)
	registry.Cache, registry.Outputs = store.Dir(), []string{store.Dir(), filepath.Join(dir, "runs")}
	return &Lab{
		Budget: budget, Worker: worker, Plugins: registry, Plan: plan.New(),
		Runner:      runner.New(store, runner.NewLocal(store, worker.Do, budget.Cores, budget.Memory)),
		StageMemory: budget.Memory, Notef: notef,
	}, nil
}

// Close ends the plugin processes, and keeps the cache under its cap.
func (l *Lab) Close() error {
	l.Processes.Close()
	return errors.Join(l.Cache.Trim(l.CacheSize), l.Cache.Close())
}
