// Package stages defines each kind of stage: what it takes, what it writes, and its work.
//
//	dataset → fold → graph → fit → extract → learn → validate → test
package stages

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"sync"
	"time"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/plugins"
)

// The kinds of stage, in the order in which data flows through them.
const (
	KindDataset       = "dataset"
	KindTable         = "table"
	KindNeighbors     = "neighbors"
	KindFold          = "fold"
	KindGraph         = "graph"
	KindAsked         = "pairs"
	KindFit           = "fit"
	KindHardNegatives = "hard-negatives"
	KindExtract       = "extract"
	KindDropPatterns  = "drop-patterns"
	KindLearn         = "learn"
	KindBlend         = "blend"
	KindValidate      = "validate"
	KindTest          = "test"
	KindExternalPairs = "external-pairs"
	KindExternal      = "external"
	KindEnsemble      = "ensemble"
	KindHoldout       = "holdout"
	KindCalibrate     = "calibrate"
)

// Kinds lists them in that order.
var Kinds = []string{
	KindDataset, KindTable, KindNeighbors, KindFold, KindGraph, KindAsked, KindFit, KindHardNegatives, KindExtract,
	KindDropPatterns, KindLearn, KindBlend, KindValidate, KindTest, KindExternalPairs, KindExternal, KindEnsemble,
	KindHoldout, KindCalibrate,
}

// Caller makes the calls to plugins that stages need. It is safe for concurrent use.
type Caller interface {
	model.Caller
	Check(ctx context.Context, command plugins.Command, request *wire.CheckRequest) (*wire.CheckReply, error)
	Fit(ctx context.Context, command plugins.Command, request *wire.FitRequest, report sdk.Reporter) error
}

// Worker does the work of stages in one process.
//
// A stage reads only its arguments and the folders of its inputs, and writes only its output, so any worker on any
// machine gives the same files. Between stages a Worker keeps nothing but mapped datasets. It is safe for concurrent
// use.
type Worker struct {
	Cache  *cache.Cache
	Caller Caller
	// CheckpointInterval is the time between two checkpoints of a training; 0 for the default.
	CheckpointInterval time.Duration

	mu       sync.Mutex
	datasets map[cache.Stamp]*datasets.Dataset
}

// Do is a runner.Worker.
func (w *Worker) Do(ctx context.Context, work *runner.Work) error {
	j := &job{Work: work, worker: w}
	err := j.dispatch(ctx)
	return errors.Join(err, j.failure, j.dirs.close())
}

// job is a stage at work.
type job struct {
	*runner.Work
	worker  *Worker
	dirs    openDirs
	failure error
}

func (j *job) dispatch(ctx context.Context) error {
	switch j.Kind {
	case KindDataset:
		return withArgs(ctx, j, j.readDataset)
	case KindTable:
		return withArgs(ctx, j, j.readTable)
	case KindNeighbors:
		return withArgs(ctx, j, j.findNeighbors)
	case KindFold:
		return withArgs(ctx, j, j.makeFold)
	case KindGraph:
		return withArgs(ctx, j, j.makeGraph)
	case KindAsked:
		return withArgs(ctx, j, j.listAsked)
	case KindFit:
		return withArgs(ctx, j, j.fit)
	case KindHardNegatives:
		return withArgs(ctx, j, j.findHardNegatives)
	case KindExtract:
		return withArgs(ctx, j, j.extract)
	case KindDropPatterns:
		return withArgs(ctx, j, j.dropPatterns)
	case KindLearn:
		return withArgs(ctx, j, j.learn)
	case KindBlend:
		return withArgs(ctx, j, j.chooseBlend)
	case KindValidate:
		return withArgs(ctx, j, j.validate)
	case KindTest:
		return withArgs(ctx, j, j.test)
	case KindExternalPairs:
		return withArgs(ctx, j, j.listExternalPairs)
	case KindExternal:
		return withArgs(ctx, j, j.scoreExternal)
	case KindHoldout:
		return withArgs(ctx, j, j.holdOut)
	case KindCalibrate:
		return withArgs(ctx, j, j.calibrate)
	case KindEnsemble:
		return withArgs(ctx, j, j.measureEnsemble)
	}
	return fmt.Errorf("unknown kind of stage %q", j.Kind)
}

func withArgs[Args any](ctx context.Context, j *job, work func(context.Context, Args) error) error {
	var args Args
	if err := json.Unmarshal(j.Args, &args); err != nil {
		return err
	}
	return work(ctx, args)
}

// in opens an input directory until the job ends.
func (j *job) in(name string) *npy.Dir { return j.dirs.keep(npy.Borrow(j.Inputs[name])) }

// out makes a directory in the output. Its errors fail the job.
func (j *job) out(name string) *npy.Dir {
	return j.dirs.keep(npy.Create(filepath.Join(j.Output, name)))
}

type openDirs []*npy.Dir

func (o *openDirs) keep(d *npy.Dir) *npy.Dir {
	*o = append(*o, d)
	return d
}

// err is the first error of a read or a write so far.
func (o openDirs) err() error {
	for _, d := range o {
		if err := d.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (o openDirs) close() error {
	var first error
	for _, d := range o {
		if err := d.Close(); first == nil {
			first = err
		}
	}
	return first
}

type inputs = map[string]runner.Input

// cacheIdentifier is arguments that hold more than the output depends on, such as paths. Only the rest enters the key.
type cacheIdentifier interface{ cacheIdentity() any }

func newStage(kind, subject string, args any, in inputs) *runner.Stage {
	group := kind
	if subject != "" {
		group += " " + subject
	}
	s := &runner.Stage{Job: runner.Job{Kind: kind, Group: group, Label: group, Args: mustJSON(args)}, Inputs: in}
	identity := s.Args
	if a, ok := args.(cacheIdentifier); ok {
		identity = mustJSON(a.cacheIdentity())
	}
	s.Identity = codeVersion(args) + string(identity)
	return s
}

func mustJSON(value any) json.RawMessage {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err) // the arguments of stages are plain data
	}
	return data
}
