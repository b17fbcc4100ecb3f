package export

import (
	"context"
	"errors"
	"strconv"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// writeFeatures lists the values that are not zero, of the columns that a learner would see.
func (j *job) writeFeatures(ctx context.Context, member *experiment.Member) error {
	schema, rows := j.experiment.DataOf(j.study).Schema, member.Method.Rows
	if member.Method.Learner == nil {
		rows = j.experiment.Plan.WholeFold(member.Trial)
	}
	tested, err := j.experiment.TestModel(ctx, member)
	if err != nil {
		return err
	}
	return j.experiment.WithFold(ctx, rows, func(fold *protocol.Fold) error {
		return j.table(member.Repeat, "features.tsv", []string{"feature", "value"}, func(table *record.Table) error {
			support := map[string]int{}
			count := func(_ graph.Triple, feature string, _ float32, _ int) { support[feature]++ }
			write := func(pair graph.Triple, feature string, value float32, minSupport int) {
				if support[feature] >= minSupport {
					table.TripleRow(schema, pair, feature, strconv.FormatFloat(float64(value), 'g', -1, 32))
				}
			}
			m := member.Model
			if err := j.eachTrainingValue(ctx, member, fold, count); err != nil {
				return err
			}
			return errors.Join(j.eachTrainingValue(ctx, member, fold, write),
				m.EachBlock(ctx, fold.Valid.Triples, m.Values(write)),
				tested.EachBlock(ctx, fold.Test.Triples, tested.Values(write)))
		})
	})
}

// eachTrainingValue visits the feature values that the learner was fitted to. Rows that rotate have theirs from the
// graphs of their parts, so they cannot be asked for again.
func (j *job) eachTrainingValue(
	ctx context.Context, member *experiment.Member, fold *protocol.Fold, visit model.ValueVisitor,
) error {
	m := member.Model
	if member.Audit.Parts == 0 {
		return m.EachBlock(ctx, fold.Train.Triples, m.Values(visit))
	}
	entry, err := j.experiment.Runner.Get(ctx, member.Method.Rows)
	if err != nil {
		return err
	}
	rows := &wire.Rows{Pairs: entry.Path(member.Method.Train)}
	for _, e := range m.Parts[0].Extractors {
		rows.Blocks = append(rows.Blocks, &wire.Blocks{Dir: e.Columns})
	}
	return model.ReadBlocks(rows, m.Values(visit))
}
