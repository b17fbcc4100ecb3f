package export

import (
	"context"
	"errors"
	"strconv"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

// writeFeatures lists the values that are not zero, of the columns that a learner would see.
func (j *Job) writeFeatures(ctx context.Context, member *experiment.Member) error {
	schema, rows := j.DataOf(j.Cell).Schema, member.Method.Rows
	if member.Method.Learner == nil {
		rows = j.Plan.WholeFold(member.Trial)
	}
	return j.WithFold(ctx, rows, func(fold *protocol.Fold) error {
		return j.table(member.Repeat, "features.tsv", []string{"feature", "value"}, func(table *record.Table) error {
			support := map[string]int{}
			count := func(_ sdk.Triple, feature string, _ float32, _ int) { support[feature]++ }
			write := func(pair sdk.Triple, feature string, value float32, minSupport int) {
				if support[feature] >= minSupport {
					table.TripleRow(schema, pair, feature, strconv.FormatFloat(float64(value), 'g', -1, 32))
				}
			}
			if err := member.Model.EachTrainingValue(ctx, fold.Train.Triples, count); err != nil {
				return err
			}
			err := errors.Join(member.Model.EachTrainingValue(ctx, fold.Train.Triples, write),
				member.Model.EachValue(ctx, fold.Valid.Triples, write), member.Model.EachValue(ctx, fold.Test.Triples, write))
			return err
		})
	})
}
