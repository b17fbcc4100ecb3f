package app

import (
	"context"
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/linklab/linklab/internal/interrupt"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/engine/slurm"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/orchestrator/tracking"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// RunRequest asks for an experiment to be run.
type RunRequest struct {
	Spec    string
	Options Options
	// Executor is one of Executors.
	Executor string
	// Slurm wins over the spec's `slurm`.
	Slurm    spec.Slurm
	FailFast bool
	// Version is that of linklab, for the record.
	Version string
	// Stored, if set, gets the record as soon as it is stored, since a slow MLflow server can hold up Run's return.
	Stored func(*record.Record) error
}

// Run does what is not cached, stores the record and logs it to MLflow.
// If some trials failed, it gives both the record and an error.
func (a *App) Run(ctx context.Context, request RunRequest) (*record.Record, error) {
	s, err := a.open(request.Options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	if s.workspace.Cache.ReadOnly() {
		return nil, problem.InFile(a.Workspace, 0,
			"this workspace is read-only, so it cannot take a run's record; give --workspace another folder")
	}
	started := time.Now()
	readers.KeepStdin()
	e, err := s.prepare(ctx, request.Spec)
	if err != nil {
		return nil, err
	}
	cluster, err := request.cluster(e.Spec.Slurm)
	if err != nil {
		return nil, err
	}
	if cluster != nil {
		e.StageMemory, cluster.Needs = cluster.Memory, e.Needs()
	} else if err := e.CheckDevices(); err != nil {
		return nil, err
	}
	if err := e.Check(ctx, e.Studies, math.MaxInt); err != nil {
		return nil, err
	}
	e.NoteRerun()
	r := e.NewRecord(started, request.Version)
	r.Git = record.GitOf(ctx, e.Spec.Dir)
	r.Tracking, err = tracking.URI(e.Spec.Tracking.URI)
	if err != nil {
		return nil, e.Spec.Locate(err)
	}
	defer interrupt.Hold()() // for the partial record, the Slurm jobs and the run in MLflow
	if cluster != nil {
		executor, err := slurm.Start(e.Cache, r.Fingerprint, *cluster, s.display.Notef)
		if err != nil {
			return nil, err
		}
		defer executor.Close()
		e.Runner.Executor = executor
	}
	tracker := tracking.Start(ctx, r, e.Spec.Tracking.URI, e.Spec.Tracking.Experiment, s.display.Notef)
	defer tracker.Abort()
	options := experiment.RunOptions{
		RunsDir: a.runsDir(), FailFast: request.FailFast, Curves: tracker.Point, Trials: tracker.Trial,
	}
	if err := e.Run(ctx, r, options); err != nil {
		return nil, err
	}
	s.display.Close()
	if request.Stored != nil {
		if err := request.Stored(r); err != nil {
			return r, err
		}
	}
	tracker.Finish(ctx, r)
	if r.Stages.Failed > 0 {
		failed := text.Count(r.Stages.Failed, "stage")
		return r, fmt.Errorf("%s failed; the same command runs only what is missing, and `linklab logs --failed` shows why",
			failed)
	}
	return r, nil
}

// ValidateRequest asks for a spec, its plugins and its data to be checked.
type ValidateRequest struct {
	Spec    string
	Options Options
}

// DryRun is what a run would do.
type DryRun = experiment.DryRun

// StageKinds lists the keys of DryRun.ByKind in the order in which stages run.
var StageKinds = stages.Kinds

// Validate reads the data and makes the first fold of each condition, but runs no method.
func (a *App) Validate(ctx context.Context, request ValidateRequest) (DryRun, error) {
	s, err := a.open(request.Options)
	if err != nil {
		return DryRun{}, err
	}
	defer s.close()
	e, err := s.prepare(ctx, request.Spec)
	if err != nil {
		return DryRun{}, err
	}
	if _, err := tracking.URI(e.Spec.Tracking.URI); err != nil {
		return DryRun{}, e.Spec.Locate(err)
	}
	if err := errors.Join(e.Check(ctx, e.Studies, 1), e.Faults()); err != nil {
		return DryRun{}, err
	}
	e.NoteRerun()
	return e.DryRun(ctx), nil
}
