package export

import (
	"context"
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
			err := member.Model.EachValue(ctx, fold.Train.Triples, func(_ sdk.Triple, feature string, _ float32, _ int) { support[feature]++ })
			for _, rows := range []sdk.Examples{fold.Train, fold.Valid, fold.Test} {
				if err != nil {
					break
				}
				err = member.Model.EachValue(ctx, rows.Triples, func(pair sdk.Triple, feature string, value float32, minSupport int) {
					if support[feature] >= minSupport {
						table.TripleRow(schema, pair, feature, strconv.FormatFloat(float64(value), 'g', -1, 32))
					}
				})
			}
			return err
		})
	})
}
