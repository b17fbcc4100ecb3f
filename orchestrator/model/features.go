package model

import (
	"context"
	"errors"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// FeatureName tells a column from those of the method's other extractors.
func (m *Model) FeatureName(extractor int, column string) string {
	if len(m.Extractors) == 1 {
		return column
	}
	return m.Names[extractor] + ": " + column
}

// ValueVisitor gets a feature value that is not zero, with the support that its column needs among the training rows.
type ValueVisitor func(pair sdk.Triple, feature string, value float32, minSupport int)

// BlockVisitor gets an extractor's features of some pairs, which are valid during the visit.
type BlockVisitor func(pairs sdk.Pairs, extractor int, block sdk.Block)

// Values turns a visitor of values into one of blocks.
func (m *Model) Values(visit ValueVisitor) BlockVisitor {
	return func(pairs sdk.Pairs, extractor int, block sdk.Block) {
		names := make([]string, block.Width())
		EachNonZero(block, func(row, column int, value float32) {
			if names[column] == "" {
				names[column] = m.FeatureName(extractor, block.ColumnName(column))
			}
			visit(pairs.At(row), names[column], value, block.MinSupport)
		})
	}
}

// EachBlock visits the first part's features of some pairs.
func (m *Model) EachBlock(ctx context.Context, pairs sdk.Triples, visit BlockVisitor) error {
	return m.eachChunk(ctx, m.Parts[0], sdk.Pairs{List: pairs}, func(_ sdk.Pairs, _ int, rows *wire.Rows) error {
		return ReadBlocks(rows, visit)
	})
}

// ReadBlocks visits features that are ready.
func ReadBlocks(rows *wire.Rows, visit BlockVisitor) (err error) {
	in := npy.At(rows.GetPairs())
	pairs := sdk.ReadPairs(in)
	for extractor, blocks := range rows.GetBlocks() {
		d := npy.At(blocks.GetDir())
		for _, block := range sdk.ReadBlocks(d) {
			if in.Err() == nil {
				visit(pairs, extractor, block)
			}
		}
		err = errors.Join(err, d.Close())
	}
	return errors.Join(err, in.Close())
}

// EachNonZero visits the values of a block.
func EachNonZero(block sdk.Block, visit func(row, column int, value float32)) {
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

// EachEmbedding visits the tables of an extractor's first fit, which are valid during the visit.
func (m *Model) EachEmbedding(ctx context.Context, extractor int, visit func(sdk.Embedding) error) error {
	return m.WithScratch(func(out *npy.Dir) error {
		s, fit := m.Extractors[extractor], m.Parts[0].Extractors[extractor].Fits[0]
		if err := m.Caller.Embed(ctx, s.Command, m.query(s, fit, "", out.Path), m.Report); err != nil {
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
