package model

import (
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
	"github.com/linklab/linklab/plugins/sdk/wire"
)

// Weights asks the learner how its model of a relation weighs the columns.
func (m *Model) Weights(ctx context.Context, relation int32) (sdk.Explanation, error) {
	e, err := m.meanExplanation(func(part Part) (sdk.Explanation, error) { return m.weigh(ctx, part, relation, nil) })
	if m.Blend > 0 && e.Linear {
		e = m.withBlend(e, 1)
	}
	return e, err
}

// Contributions asks the learner what each column adds to the score of a pair.
func (m *Model) Contributions(ctx context.Context, pair sdk.Triple) (sdk.Explanation, error) {
	pairs := sdk.Pairs{List: sdk.TriplesOf(pair)}
	e, err := m.meanExplanation(func(part Part) (e sdk.Explanation, err error) {
		err = m.eachChunk(ctx, part, pairs, func(_ sdk.Pairs, _ int, rows *wire.Rows) error {
			e, err = m.weigh(ctx, part, pair.Relation, rows)
			return err
		})
		return e, err
	})
	if err != nil || m.Blend == 0 {
		return e, err
	}
	first := make([]float32, 1)
	err = m.FirstScore(ctx, pairs, first)
	return m.withBlend(e, float64(first[0])), err
}

// withBlend adds the blend to an explanation, given the first score: 1 for the model's own weights.
func (m *Model) withBlend(e sdk.Explanation, score float64) sdk.Explanation {
	isFirst := func(w sdk.ColumnWeight) bool { return w.Extractor == 0 && w.Column == scoreColumn }
	at := slices.IndexFunc(e.Weights, isFirst)
	if at < 0 {
		at = len(e.Weights)
		e.Weights = append(e.Weights, sdk.ColumnWeight{Column: scoreColumn, Value: score})
	}
	e.Weights[at].Weight += m.Blend * score
	return e
}

func (m *Model) weigh(ctx context.Context, part Part, relation int32, rows *wire.Rows) (sdk.Explanation, error) {
	query := &wire.Query{Call: m.Call(*m.Learner, ""), Model: part.Learner, Rows: rows, Relation: relation}
	return m.explain(ctx, *m.Learner, query)
}

// meanExplanation averages the parts' explanations column by column, as their scores are averaged.
func (m *Model) meanExplanation(explain func(Part) (sdk.Explanation, error)) (mean sdk.Explanation, err error) {
	places, n := map[sdk.ColumnWeight]int{}, float64(len(m.Parts))
	for _, part := range m.Parts {
		e, err := explain(part)
		if err != nil {
			return mean, err
		}
		mean.Linear = e.Linear
		mean.Bias += e.Bias / n
		for _, w := range e.Weights {
			column := sdk.ColumnWeight{Extractor: w.Extractor, Column: w.Column}
			if _, found := places[column]; !found {
				places[column] = len(mean.Weights)
				mean.Weights = append(mean.Weights, column)
			}
			mean.Weights[places[column]].Weight += w.Weight / n
			mean.Weights[places[column]].Value += w.Value / n
		}
	}
	return mean, nil
}

// Evidence asks an extractor what lies behind a pair's features, with up to limit paths for each.
func (m *Model) Evidence(ctx context.Context, extractor int, pair sdk.Triple, limit int) ([]sdk.Evidence, error) {
	var e sdk.Explanation
	s, fits := m.Extractors[extractor], m.Parts[0].Extractors[extractor].Fits
	err := m.WithPairs(sdk.Pairs{List: sdk.TriplesOf(pair)}, func(dir string) (err error) {
		query := m.query(s, fits[ShareOf(pair, len(fits))], dir, "")
		query.Limit = int32(limit)
		e, err = m.explain(ctx, s, query)
		return err
	})
	return e.Evidence, err
}

func (r *Runtime) explain(ctx context.Context, s Step, query *wire.Query) (e sdk.Explanation, err error) {
	err = r.WithScratch(func(out *npy.Dir) error {
		query.Call.Output = out.Path
		if err := r.Caller.Explain(ctx, s.Command, query, r.Report); err != nil {
			return fmt.Errorf("explaining: %w", err)
		}
		e = sdk.ReadExplanation(out)
		return nil
	})
	return e, err
}
