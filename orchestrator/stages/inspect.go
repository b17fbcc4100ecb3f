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

// EachValue visits each feature value of the pairs that is not zero, with the support that its
// column needs among the training rows.
func (m *Model) EachValue(ctx context.Context, pairs sdk.Triples, visit func(pair sdk.Triple, feature string, value float32, minSupport int)) error {
	for _, chunk := range Chunks(sdk.Pairs{List: pairs}, m.chunkRows()) {
		err := m.withFeatures(ctx, chunk, func(rows *wire.Rows) error {
			var err error
			for extractor, blocks := range rows.GetBlocks() {
				d := npy.At(blocks.GetDir())
				for _, block := range sdk.ReadBlocks(d) {
					names := make([]string, block.Width())
					eachValue(block, func(row, column int, value float32) {
						if names[column] == "" {
							names[column] = m.FeatureName(extractor, block.ColumnName(column))
						}
						visit(chunk.At(row), names[column], value, block.MinSupport)
					})
				}
				err = errors.Join(err, d.Close())
			}
			return err
		})
		if err != nil {
			return err
		}
	}
	return nil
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
		if err := m.worker.Pool.Embed(ctx, m.Extractors[extractor].Command, m.query(extractor, 0, "", out.Path), m.report); err != nil {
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
	e, err := m.explain(ctx, *m.Learner, &wire.Query{Call: m.call(*m.Learner, ""), Model: m.inputs[learnerInput], Relation: relation})
	if m.Blend > 0 && e.Linear {
		e = m.withBlend(e, 1)
	}
	return e, err
}

// Contributions asks the learner what each column adds to the score of a pair.
func (m *Model) Contributions(ctx context.Context, pair sdk.Triple) (e sdk.Explanation, err error) {
	err = m.withFeatures(ctx, sdk.Pairs{List: sdk.TriplesOf(pair)}, func(rows *wire.Rows) error {
		e, err = m.explain(ctx, *m.Learner, &wire.Query{Call: m.call(*m.Learner, ""), Model: m.inputs[learnerInput], Rows: rows, Relation: pair.Relation})
		return err
	})
	if err != nil || m.Blend == 0 {
		return e, err
	}
	first := make([]float32, 1)
	err = m.FirstScore(ctx, sdk.Pairs{List: sdk.TriplesOf(pair)}, first)
	return m.withBlend(e, float64(first[0])), err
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
		if err := m.worker.Pool.Explain(ctx, s.Command, query, m.report); err != nil {
			return fmt.Errorf("explaining: %w", err)
		}
		e = sdk.ReadExplanation(out)
		return nil
	})
	return e, err
}
