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
	e, err := meanExplanation(m.Parts, func(part Part) (sdk.Explanation, error) {
		return m.weigh(ctx, part, relation, nil)
	})
	if m.Blend.Any() && e.Linear {
		e = m.withBlend(e, 1)
	}
	return e, err
}

// Judges lists the members whose scores make the verdict on a canonical pair.
func (e *Ensemble) Judges(pair sdk.Triple) (judges []*Model) {
	for i, m := range e.Members {
		if !e.Abstains(i, pair) {
			judges = append(judges, m.Model)
		}
	}
	return judges
}

// Contributions gives what each column adds to the mean of some members' scores of a pair.
func (e *Ensemble) Contributions(ctx context.Context, members []*Model, pair sdk.Triple) (sdk.Explanation, error) {
	var mean sdk.Explanation
	pairs := sdk.Pairs{List: sdk.TriplesOf(pair)}
	explain := func(_ sdk.Pairs, _ int, shared *wire.Rows) (err error) {
		mean, err = meanExplanation(members, func(m *Model) (sdk.Explanation, error) {
			return m.contributions(ctx, pairs, shared)
		})
		return err
	}
	if !e.sharesFeatures() {
		err := explain(pairs, 0, nil)
		return mean, err
	}
	err := members[0].eachChunk(ctx, members[0].Parts[0], pairs, explain)
	return mean, err
}

// contributions asks the learner about one pair, whose features are in shared unless that is nil.
func (m *Model) contributions(ctx context.Context, pairs sdk.Pairs, shared *wire.Rows) (sdk.Explanation, error) {
	relation := pairs.At(0).Relation
	e, err := meanExplanation(m.Parts, func(part Part) (e sdk.Explanation, err error) {
		if shared != nil {
			return m.weigh(ctx, part, relation, shared)
		}
		err = m.eachChunk(ctx, part, pairs, func(_ sdk.Pairs, _ int, rows *wire.Rows) error {
			e, err = m.weigh(ctx, part, relation, rows)
			return err
		})
		return e, err
	})
	if err != nil || !m.Blend.Any() {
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
	e.Weights[at].Weight += m.Blend[0] * score
	return e
}

func (m *Model) weigh(ctx context.Context, part Part, relation int32, rows *wire.Rows) (sdk.Explanation, error) {
	query := &wire.Query{Call: m.Call(*m.Learner, ""), Model: part.Learner, Rows: rows, Relation: relation}
	return m.explain(ctx, *m.Learner, query)
}

// meanExplanation averages the explanations of parts or of members column by column, as their scores are averaged.
func meanExplanation[T any](models []T, explain func(T) (sdk.Explanation, error)) (mean sdk.Explanation, err error) {
	places, n := map[sdk.ColumnWeight]int{}, float64(len(models))
	for _, m := range models {
		e, err := explain(m)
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
