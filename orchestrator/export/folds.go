package export

import (
	"context"
	"errors"
	"strconv"

	"github.com/linklab/linklab/orchestrator/adapter"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// writeFold writes the graph of the test rows, and all rows. Training rows that do not rotate are all part 0.
func (j *job) writeFold(ctx context.Context, t *plan.Trial) error {
	data := j.experiment.DataOf(j.study)
	return j.experiment.WithFold(ctx, j.experiment.Plan.WholeFold(t), func(fold *protocol.Fold) error {
		err := j.writeGraphs(ctx, t)
		partOf := make([]int, fold.Train.Len())
		for k, part := range fold.Parts {
			for i := range part.Rows.Len() {
				row, _ := fold.Train.Search(part.Rows.At(i))
				partOf[row] = k
			}
		}
		err = errors.Join(err, j.table(t.Repeat, "train.tsv", []string{"label", "part"}, func(table *record.Table) error {
			for i, label := range fold.Train.Labels {
				table.TripleRow(data.Schema, fold.Train.At(i), strconv.Itoa(int(label)), strconv.Itoa(partOf[i]))
			}
			return nil
		}))
		for i, rows := range []graph.Examples{fold.Valid, fold.Test} {
			name := []string{"valid.tsv", "test.tsv"}[i]
			err = errors.Join(err, j.table(t.Repeat, name, []string{"label"}, func(table *record.Table) error {
				for i, label := range rows.Labels {
					table.TripleRow(data.Schema, rows.At(i), strconv.Itoa(int(label)))
				}
				return nil
			}))
		}
		return err
	})
}

// writeGraphs writes the graphs as plugins get them.
func (j *job) writeGraphs(ctx context.Context, t *plan.Trial) error {
	err := j.writeGraph(ctx, t, "graph.tsv", j.experiment.Plan.TestGraph(t))
	if j.study.Protocol.Split.Inference {
		err = errors.Join(err, j.writeGraph(ctx, t, "inference.tsv", j.experiment.Plan.InferenceGraph(t)))
	}
	return err
}

func (j *job) writeGraph(ctx context.Context, t *plan.Trial, name string, stage *runner.Stage) error {
	entry, err := j.experiment.Runner.Get(ctx, stage)
	if err != nil {
		return err
	}
	dir := npy.At(entry.Dir)
	g := graph.ReadGraph(graph.ReadSchema(dir), dir)
	if dir.Err() != nil {
		return dir.Close()
	}
	path, err := j.path(t.Repeat, name)
	if err == nil {
		err = adapter.WriteGraph(path, g)
	}
	return errors.Join(err, dir.Close())
}
