package discover

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/plan"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

// TopPatterns is how many patterns count as the top ones, for coverage and stability.
const TopPatterns = 100

// Weighs reports whether the method has a learner that can weigh its features.
func (s Subject) Weighs() bool {
	return !slices.ContainsFunc(s.Cell.Trials[0], func(t *plan.Trial) bool {
		return t.Method.Learner == nil || !t.Method.Learner.Plugin.Has("explain")
	})
}

// Patterns lists the features that weigh most for a relation, with the share of the test positives
// that have one of the first TopPatterns. A member that lacks a feature gives it the weight 0.
func (p *Panel) Patterns(ctx context.Context, relation int32, count int) ([]record.Pattern, metrics.Number, error) {
	if !p.Weighs() {
		return nil, 0, problem.New("%s has no learner that weighs features; explain a pair, with --head and --tail", p.Cell.Method)
	}
	explanations := make([]sdk.Explanation, len(p.Members))
	err := p.eachMember(ctx, func(ctx context.Context, i int, m *experiment.Member) (err error) {
		explanations[i], err = m.Model.Weights(ctx, relation)
		return err
	})
	if err != nil {
		return nil, 0, err
	}
	patterns := p.averagePatterns(explanations)
	patterns = patterns[:min(len(patterns), max(count, TopPatterns))]
	coverage, err := p.cover(ctx, relation, patterns)
	return patterns[:min(len(patterns), count)], coverage, err
}

func (p *Panel) averagePatterns(explanations []sdk.Explanation) []record.Pattern {
	sums, tops, linear := map[string]float64{}, map[string]int{}, true
	for i, e := range explanations {
		linear = linear && e.Linear
		slices.SortStableFunc(e.Weights, func(a, b sdk.ColumnWeight) int { return cmp.Compare(b.Weight, a.Weight) })
		for rank, w := range e.Weights {
			name := p.Members[i].Model.FeatureName(w.Extractor, w.Column)
			if sums[name] += w.Weight; rank < TopPatterns && w.Weight > 0 {
				tops[name]++
			}
		}
	}
	n := float64(len(explanations))
	names := slices.SortedFunc(maps.Keys(sums), func(a, b string) int { return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b)) })
	patterns := make([]record.Pattern, len(names))
	for i, name := range names {
		patterns[i] = record.Pattern{
			Name: name, Weight: metrics.Number(sums[name] / n), OddsRatio: metrics.Undefined(), Stability: metrics.Number(float64(tops[name]) / n),
		}
		if linear {
			patterns[i].OddsRatio = metrics.Number(math.Exp(sums[name] / n))
		}
	}
	return patterns
}

// cover gives each pattern the share of the members' test positives that have it, and returns the
// share that has one of the top patterns, of those that speak for a link.
func (p *Panel) cover(ctx context.Context, relation int32, patterns []record.Pattern) (metrics.Number, error) {
	ranks := map[string]int{}
	for rank, pattern := range patterns {
		ranks[pattern.Name] = rank
	}
	type census struct {
		positives int
		having    []int
		covered   map[sdk.Triple]bool
	}
	counts := make([]census, len(p.Members))
	err := p.eachMember(ctx, func(ctx context.Context, i int, m *experiment.Member) error {
		return p.Experiment.WithFold(ctx, m.Fold, func(fold *protocol.Fold) error {
			positives := fold.Test.Positives()
			positives = positives.Slice(positives.Span(relation))
			counts[i] = census{positives.Len(), make([]int, len(patterns)), map[sdk.Triple]bool{}}
			return m.Model.EachValue(ctx, positives, func(pair sdk.Triple, feature string, _ float32, _ int) {
				if rank, listed := ranks[feature]; listed {
					if counts[i].having[rank]++; rank < TopPatterns && patterns[rank].Weight > 0 {
						counts[i].covered[pair] = true
					}
				}
			})
		})
	})
	if err != nil {
		return 0, err
	}
	var positives, covered metrics.Number
	for _, c := range counts {
		positives, covered = positives+metrics.Number(c.positives), covered+metrics.Number(len(c.covered))
		for rank, having := range c.having {
			patterns[rank].Coverage += metrics.Number(having)
		}
	}
	for rank := range patterns {
		patterns[rank].Coverage /= positives
	}
	return covered / positives, nil
}
