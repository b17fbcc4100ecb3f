package app

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"strconv"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/slurm"
	"github.com/linklab/linklab/orchestrator/spec"
)

// Executors lists where stages can run, the default first.
var Executors = []string{"local", "slurm"}

// WorkerCommand is the command with which a Slurm job starts linklab.
const WorkerCommand = slurm.WorkerCommand

// cluster gives the options of the jobs, or nil for a local run.
func (r RunRequest) cluster(base spec.Slurm) (*slurm.Options, error) {
	o := r.Slurm
	switch {
	case r.Executor == "local" && o != (spec.Slurm{}):
		return nil, problem.New("the flags for Slurm need --executor slurm")
	case r.Executor == "local":
		return nil, nil
	case r.Executor != "slurm":
		return nil, problem.New("%s", problem.Unknown("executor", r.Executor, Executors))
	case o.CPUs < 0 || o.MaxJobs < 0:
		return nil, problem.New("--cpus and --max-jobs cannot be negative")
	}
	options := &slurm.Options{
		Partition: cmp.Or(o.Partition, base.Partition), Account: cmp.Or(o.Account, base.Account),
		Time: cmp.Or(o.Time, base.Time), CPUs: cmp.Or(o.CPUs, base.CPUs),
		MaxJobs: cmp.Or(o.MaxJobs, base.MaxJobs), GPUPartition: cmp.Or(o.GPUPartition, base.GPUPartition),
	}
	var err error
	memory := cmp.Or(o.Memory, base.Memory)
	options.WholeNode = noSize.MatchString(memory)
	if memory != "" && !options.WholeNode {
		options.Memory, err = parseBytes("a job's memory", slurmSize(memory))
	}
	return options, err
}

// noSize is how Slurm asks for all of a node's memory.
var noSize = regexp.MustCompile(`(?i)^0+ ?[kmgt]?b?$`)

var slurmUnits = regexp.MustCompile(`(?i)^([0-9.]+) ?([kmgt]?)b?$`)

// slurmSize reads a size as Slurm does: units are binary, and a bare number is in megabytes.
func slurmSize(size string) string {
	if parts := slurmUnits.FindStringSubmatch(size); parts != nil {
		return parts[1] + cmp.Or(parts[2], "M") + "iB"
	}
	return size
}

// Work runs the stages that a driver sends to this Slurm job through dir.
func (a *App) Work(ctx context.Context, dir string) error {
	cores, memory := slurm.Allocation()
	job := *a
	if memory > 0 {
		job.Memory = strconv.FormatInt(memory, 10)
	}
	s, err := job.open(Options{Jobs: cores})
	if err != nil {
		return err
	}
	defer s.close()
	s.workspace.Cache.SetCap(math.MaxInt64, nil) // the driver keeps to the cap
	return slurm.Work(ctx, dir, s.workspace.Runner.Driver)
}
