package export

import (
	"context"
	"errors"

	"github.com/linklab/linklab/orchestrator/adapter"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// writePairs writes what a method that runs elsewhere may see: the graph, and the pairs to score.
func (j *job) writePairs(ctx context.Context, t *plan.Trial) (err error) {
	t = j.experiment.Plan.Outside(t)
	entry, err := j.experiment.Runner.Get(ctx, j.experiment.Plan.Asked(t, true))
	if err != nil {
		return err
	}
	dir := npy.At(entry.Dir)
	defer func() { err = errors.Join(err, dir.Close()) }()
	asked, name := adapter.ReadAsked(dir), "pairs.tsv"
	if asked.Queries {
		name = "queries.tsv"
	}
	if asked.Queries && t.Repeat == 0 {
		j.Notef("the pairs are too many to list, so queries.tsv stands for pairs.tsv: score the best candidates of each")
	}
	path, err := j.path(t.Repeat, name)
	if err != nil {
		return err
	}
	return errors.Join(asked.WriteTSV(path, j.experiment.DataOf(j.study).Schema), j.writeGraphs(ctx, t))
}
