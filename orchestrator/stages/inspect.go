package stages

import (
	"context"
	"errors"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// FeatureName tells a column from those of the method's other extractors.
func (m *Model) FeatureName(extractor int, column string) string {
	if len(m.Extractors) == 1 {
		return column
	}
	return m.names[extractor] + ": " + column
}

// ValueVisitor gets a feature value that is not zero, with the support that its column needs among the training rows.
type ValueVisitor func(pair sdk.Triple, feature string, value float32, minSupport int)

// EachValue visits the feature values of some pairs.
func (m *Model) EachValue(ctx context.Context, pairs sdk.Triples, visit ValueVisitor) error {
	for _, chunk := range Chunks(sdk.Pairs{List: pairs}, m.chunkRows()) {
		if err := m.eachBlock(ctx, chunk, m.valuesOf(chunk, visit)); err != nil {
			return err
		}
	}
	return nil
}

// EachTrainingValue visits the feature values that the learner was fitted to. Rows that rotate have theirs from the
// graphs of their parts, so they cannot be asked for again.
func (m *Model) EachTrainingValue(ctx context.Context, rows sdk.Triples, visit ValueVisitor) error {
	if m.inputs[blocksInput(0, partTrain)] == "" {
		return m.EachValue(ctx, rows, visit)
	}
	d := npy.At(m.inputs[partTrain])
	return errors.Join(readBlocks(m.extracted(partTrain, d.Path), m.valuesOf(sdk.ReadPairs(d), visit)), d.Close())
}

func (m *Model) valuesOf(pairs sdk.Pairs, visit ValueVisitor) func(int, sdk.Block) {
	return func(extractor int, block sdk.Block) {
		names := make([]string, block.Width())
		eachValue(block, func(row, column int, value float32) {
			if names[column] == "" {
				names[column] = m.FeatureName(extractor, block.ColumnName(column))
			}
			visit(pairs.At(row), names[column], value, block.MinSupport)
		})
	}
}

// eachBlock visits the features of some pairs, which are valid during the visit.
func (m *Model) eachBlock(ctx context.Context, pairs sdk.Pairs, visit func(extractor int, block sdk.Block)) error {
	return m.withFeatures(ctx, pairs, func(rows *wire.Rows) error { return readBlocks(rows, visit) })
}

func readBlocks(rows *wire.Rows, visit func(extractor int, block sdk.Block)) (err error) {
	for extractor, blocks := range rows.GetBlocks() {
		d := npy.At(blocks.GetDir())
		for _, block := range sdk.ReadBlocks(d) {
			visit(extractor, block)
		}
		err = errors.Join(err, d.Close())
	}
	return err
}

func eachValue(block sdk.Block, visit func(row, column int, value float32)) {
	if block.Sparse != nil {
		for row := range block.Rows() {
			columns, values := block.Sparse.Row(row)
			for k, column := range columns {
				if values[k] != 0 {
					visit(row, int(column), values[k])
				}
			}
		}
		return
	}
	values := make([]float32, block.Width())
	for row := range block.Rows() {
		block.Row(row, values)
		for column, value := range values {
			if value != 0 {
				visit(row, column, value)
			}
		}
	}
}

// EachEmbedding visits an extractor's tables, which are valid during the visit.
func (m *Model) EachEmbedding(ctx context.Context, extractor int, visit func(sdk.Embedding) error) error {
	return m.withScratch(func(out *npy.Dir) error {
		if err := m.worker.Processes.Embed(ctx, m.Extractors[extractor].Command, m.query(extractor, 0, "", out.Path), m.report); err != nil {
			return err
		}
		for _, table := range sdk.ReadEmbeddings(out) {
			if err := visit(table); err != nil {
				return err
			}
		}
		return nil
	})
}

// Weights asks the learner how its model of a relation weighs the columns.
func (m *Model) Weights(ctx context.Context, relation int32) (sdk.Explanation, error) {
	e, err := m.meanExplanation(func(member *Model) (sdk.Explanation, error) { return member.weigh(ctx, relation, nil) })
	if err != nil || !m.Blends() || !e.Linear {
		return e, err
	}
	return m.withBlend(e, 1)
}

// Contributions asks the learner what each column adds to the score of a pair.
func (m *Model) Contributions(ctx context.Context, pair sdk.Triple) (sdk.Explanation, error) {
	pairs := sdk.Pairs{List: sdk.TriplesOf(pair)}
	e, err := m.meanExplanation(func(member *Model) (e sdk.Explanation, err error) {
		err = member.withFeatures(ctx, pairs, func(rows *wire.Rows) error {
			e, err = member.weigh(ctx, pair.Relation, rows)
			return err
		})
		return e, err
	})
	if err != nil || !m.Blends() {
		return e, err
	}
	first := make([]float32, 1)
	if err := m.FirstScore(ctx, pairs, first); err != nil {
		return e, err
	}
	return m.withBlend(e, float64(first[0]))
}

func (m *Model) weigh(ctx context.Context, relation int32, rows *wire.Rows) (sdk.Explanation, error) {
	query := &wire.Query{Call: m.call(*m.Learner, ""), Model: m.inputs[learnerInput], Rows: rows, Relation: relation}
	return m.explain(ctx, *m.Learner, query)
}

// meanExplanation averages the members' explanations column by column, as their scores are averaged.
func (m *Model) meanExplanation(explain func(member *Model) (sdk.Explanation, error)) (mean sdk.Explanation, err error) {
	places, n := map[sdk.ColumnWeight]int{}, float64(len(m.members))
	for _, member := range m.members {
		e, err := explain(member)
		if err != nil {
			return mean, err
		}
		mean.Linear, mean.Bias = e.Linear, mean.Bias+e.Bias/n
		for _, w := range e.Weights {
			column := sdk.ColumnWeight{Extractor: w.Extractor, Column: w.Column}
			if _, found := places[column]; !found {
				places[column], mean.Weights = len(mean.Weights), append(mean.Weights, column)
			}
			mean.Weights[places[column]].Weight += w.Weight / n
			mean.Weights[places[column]].Value += w.Value / n
		}
	}
	return mean, nil
}

// Evidence asks an extractor what lies behind a pair's features, with up to limit paths for each.
func (m *Model) Evidence(ctx context.Context, extractor int, pair sdk.Triple, limit int) (evidence []sdk.Evidence, err error) {
	err = m.withPairs(sdk.Pairs{List: sdk.TriplesOf(pair)}, func(dir string) error {
		query := m.query(extractor, shareOf(pair, max(m.Extractors[extractor].Shares, 1)), dir, "")
		query.Limit = int32(limit)
		e, err := m.explain(ctx, m.Extractors[extractor], query)
		evidence = e.Evidence
		return err
	})
	return evidence, err
}

func (m *Model) explain(ctx context.Context, s step, query *wire.Query) (e sdk.Explanation, err error) {
	err = m.withScratch(func(out *npy.Dir) error {
		query.Call.Output = out.Path
		if err := m.worker.Processes.Explain(ctx, s.Command, query, m.report); err != nil {
			return fmt.Errorf("explaining: %w", err)
		}
		e = sdk.ReadExplanation(out)
		return nil
	})
	return e, err
}
