package model

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// asksOneFit reports whether all scores come from one fit of one extractor, which has an optional call.
func (m *Model) asksOneFit(call string) bool {
	return len(m.Extractors) == 1 && m.Extractors[0].Has(call) && len(m.Parts) == 1 &&
		len(m.Parts[0].Extractors[0].Fits) == 1 && m.Rerank == 0
}

// HasVectors reports whether [Model.WithVectors] can be asked.
func (m *Model) HasVectors() bool { return m.Learner == nil && m.asksOneFit(wire.Vectors) }

// WithVectors lends the vectors that stand for the scores of some queries, or nil if the extractor's params allow none.
// A query is a triple with one end [sdk.Sought].
func (m *Model) WithVectors(ctx context.Context, queries sdk.Triples, nodes int, use func(*sdk.Vectors) error) error {
	return m.embedQueries(ctx, func(in *npy.Dir) { queries.Write(in, "") }, func(out *npy.Dir) error {
		vectors := block.ReadVectors(out, queries.Len(), nodes)
		if out.Err() != nil {
			return nil
		}
		return use(vectors)
	})
}

// HasTerms reports whether [Model.WithTerms] can be asked.
func (m *Model) HasTerms() bool {
	return m.Additive && m.asksOneFit(wire.Terms) && !m.Extractors[0].AsScore && !m.Blend.Any()
}

// WithTerms lends a table of what each node adds to the score as the sought end of each of some queries, which are in
// the order of their relations. The extractor applies the learner's weights, so no pair's features are built.
func (m *Model) WithTerms(ctx context.Context, queries sdk.Triples, nodes int, use func(sdk.Matrix) error) error {
	weights, err := m.linearWeights(ctx, queries.Relation)
	if err != nil {
		return err
	}
	write := func(in *npy.Dir) {
		queries.Write(in, "")
		weights.Write(in, wire.TermWeights)
	}
	return m.embedQueries(ctx, write, func(out *npy.Dir) error {
		terms := block.ReadTerms(out, queries.Len(), nodes)
		if out.Err() != nil {
			return nil
		}
		return use(terms)
	})
}

func (m *Model) embedQueries(ctx context.Context, write func(in *npy.Dir), read func(out *npy.Dir) error) error {
	s, e := m.Extractors[0], m.Parts[0].Extractors[0]
	return m.WithScratch(func(in *npy.Dir) error {
		write(in)
		return m.WithScratch(func(out *npy.Dir) error {
			query := m.query(s, e.Fits[0], in.Path, out.Path)
			query.Columns = e.Columns
			if err := cmp.Or(in.Err(), m.Caller.Embed(ctx, s.Command, query, m.Report)); err != nil {
				return err
			}
			err := read(out)
			if out.Err() != nil {
				return fmt.Errorf("plugin %s: %w", s.Plugin, out.Err())
			}
			return err
		})
	})
}

// linearWeights gives a row of a linear learner's weights for each of some relations. One call scores, under each, a
// row of zeros and a row for each column alone.
func (m *Model) linearWeights(ctx context.Context, relations []int32) (weights sdk.Matrix, err error) {
	// So large a value keeps the bias from rounding a small weight away.
	const probe = 1 << 20
	training := npy.At(m.Parts[0].Extractors[0].Columns)
	defer func() { err = cmp.Or(training.Close(), err) }()
	blocks := sdk.ReadBlocks(training)
	if len(blocks) != 1 || blocks[0].Sparse == nil {
		return weights, fmt.Errorf("plugin %s: one sparse block is due of an extractor with terms", m.Extractors[0].Plugin)
	}
	width, distinct := blocks[0].Width(), slices.Compact(slices.Clone(relations))
	rows, table := sdk.Triples{}, &sdk.CSR{Cols: width, Start: []int64{0}}
	for _, relation := range distinct {
		for column := -1; column < width; column++ {
			if column >= 0 {
				table.Index, table.Value = append(table.Index, int32(column)), append(table.Value, probe)
			}
			table.Start = append(table.Start, int64(len(table.Index)))
			rows.Append(sdk.Triple{Relation: relation})
		}
	}
	scores := sdk.NewMatrix(len(distinct), 1+width)
	err = m.WithScratch(func(d *npy.Dir) error {
		rows.Write(d, "")
		sdk.WriteBlocks(d, []sdk.Block{{Sparse: table, Columns: blocks[0].Columns}})
		return m.scoreRows(ctx, m.Parts[0], &wire.Rows{Pairs: d.Path, Blocks: []*wire.Blocks{{Dir: d.Path}}}, scores.Data)
	})
	weights = sdk.NewMatrix(len(relations), width)
	for i, relation := range relations {
		own := scores.Row(slices.Index(distinct, relation))
		for column, score := range own[1:] {
			weights.Row(i)[column] = (score - own[0]) / probe
		}
	}
	return weights, err
}
