package export

import (
	"context"
	"errors"
	"strconv"

	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// writeFold writes the graph of the test rows, and all rows. Training rows that do not rotate are all part 0.
func (j *job) writeFold(ctx context.Context, t *plan.Trial) error {
	data := j.experiment.DataOf(j.study)
	return j.experiment.WithFold(ctx, j.experiment.Plan.WholeFold(t), func(fold *protocol.Fold) error {
		edges := fold.Edits.Apply(data.Graph).Edges
		err := j.table(t.Repeat, "graph.tsv", nil, func(table *record.Table) error {
			for i := range edges.Len() {
				table.TripleRow(data.Schema, edges.At(i))
			}
			return nil
		})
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
