package experiment

import (
	"context"
	"errors"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Data is a dataset and the stage that read it.
type Data struct {
	*datasets.Dataset
	Stage *runner.Stage

	source        readers.Source
	tables        stages.Tables
	neighborhoods []stages.Neighborhood
	// neighborTables has the folders of the tables that these come from, by name.
	neighborTables map[string]string
}

// Load reads a dataset with its tables, or maps them from the cache.
func (w *Workspace) Load(ctx context.Context, source readers.Source) (*Data, error) {
	content, err := readers.Identify(ctx, source, readers.Options{Threads: w.Cores, Notef: w.Notef})
	if err != nil {
		return nil, err
	}
	stage := w.Plan.Add(stages.Dataset(source, content), "")
	entry, err := w.Runner.Get(ctx, stage)
	if err != nil {
		return nil, err
	}
	cached, err := w.Open(entry.Dir)
	if err != nil {
		return nil, err
	}
	data := &Data{
		Dataset: new(*cached), Stage: stage, source: source, tables: stages.Tables{}, neighborTables: map[string]string{},
	}
	// The cache may have read the same bytes under other names.
	data.Summary = cached.Summary.At(source.Files())
	data.Summary.Name = source.Title()
	for _, table := range source.Tables() {
		if err := w.loadTable(ctx, data, table); err != nil {
			return nil, err
		}
	}
	return data, nil
}

// WithFold maps the rows of a fold for the length of a call to use.
func (w *Workspace) WithFold(ctx context.Context, stage *runner.Stage, use func(*protocol.Fold) error) error {
	entry, err := w.Runner.Get(ctx, stage)
	if err != nil {
		return err
	}
	fold, release, err := stages.ReadFold(entry)
	if err == nil {
		err = use(fold)
	}
	return errors.Join(err, release())
}

func (w *Workspace) audit(ctx context.Context, t *plan.Trial) (protocol.Audit, error) {
	fold, err := w.Runner.Get(ctx, t.Fold)
	if err != nil {
		return protocol.Audit{}, err
	}
	return stages.ReadAudit(fold)
}
