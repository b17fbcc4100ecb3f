package experiment

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"sync"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Experiment is a spec with its data read and its stages laid out.
//
// Studies has those of the spec, in their order, each followed by its ablations. Each has a resolved protocol, and its
// dataset is among Data. A record's results have the same order. Every choice, among candidates or among methods, is
// made on validation rows.
type Experiment struct {
	*Workspace
	Spec    *spec.Spec
	Data    []*Data
	Studies []*plan.Study
	// Past is the run that was reopened, or nil.
	Past *Past
	// digested has the digests of the test rows of fold stages.
	digested sync.Map
	// estimating guards the memory of stages, which trials of a search may share.
	estimating sync.Mutex
	// asking has searches check their trials in turn. Each call beside another would start a plugin process.
	asking sync.Mutex
}

// Prepare reads the spec's data and lays out its stages.
func (w *Workspace) Prepare(ctx context.Context, s *spec.Spec) (*Experiment, error) {
	e := &Experiment{Workspace: w, Spec: s}
	var mistakes distinctErrors
	for _, study := range s.Studies {
		data, err := e.dataOf(ctx, study.Dataset)
		if err != nil {
			return nil, s.LocateFor(study, err)
		}
		add := func(err error) { mistakes.add(s.LocateFor(study, err)) }
		add(checkTables(study, data.tables))
		study.Protocol, err = study.Protocol.Resolve(data.Dataset)
		add(err)
		if err == nil {
			study.Protocol = study.Protocol.SkippingEmptySplits(data.Dataset, study.Seed)
		}
		add(checkInductive(study))
		add(e.addStudy(study, data))
	}
	if len(mistakes) > 0 {
		return nil, errors.Join(mistakes...)
	}
	if err := e.checkPlanMemory(); err != nil {
		return nil, err
	}
	for _, study := range e.Studies {
		study.FoldMemory = study.Protocol.FoldMemory(e.DataOf(study).Dataset)
	}
	w.Plan.Fill(e.Studies)
	return e, nil
}

// dataOf loads a source once.
func (e *Experiment) dataOf(ctx context.Context, source readers.Source) (*Data, error) {
	if at := e.indexOf(source); at >= 0 {
		return e.Data[at], nil
	}
	data, err := e.Load(ctx, source)
	if err == nil {
		e.Data = append(e.Data, data)
	}
	return data, err
}

// indexOf goes by the source, since datasets that differ in their tables alone share a stage.
func (e *Experiment) indexOf(source readers.Source) int {
	return slices.IndexFunc(e.Data, func(d *Data) bool { return reflect.DeepEqual(d.source, source) })
}

func (e *Experiment) dataIndex(study *plan.Study) int { return e.indexOf(study.Dataset) }

// DataOf is a study's dataset.
func (e *Experiment) DataOf(study *plan.Study) *Data { return e.Data[e.dataIndex(study)] }

// Subject is what a study's models are trained on and asked about.
func (e *Experiment) Subject(study *plan.Study) model.Subject {
	data := e.DataOf(study)
	subject := model.Subject{
		Dataset: data.Dataset, Protocol: study.Protocol, Seed: study.Seed, NeighborTables: data.neighborTables,
	}
	for _, n := range study.Neighborhoods {
		subject.Dataset = subject.Naming([]graph.Relation{n.Relation})
	}
	return subject
}

// distinctErrors collects errors, each message once.
type distinctErrors []error

func (d *distinctErrors) add(err error) {
	const most = 20
	same := func(other error) bool { return other.Error() == err.Error() }
	if err != nil && len(*d) < most && !slices.ContainsFunc(*d, same) {
		*d = append(*d, err)
	}
}
