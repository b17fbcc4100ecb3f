package predict

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// TopPatterns is how many patterns count as the top ones, for coverage and stability.
const TopPatterns = 100

// Patterns lists the features that weigh most for a relation, with the share of its known links
// that have one of the first TopPatterns. A member that lacks a feature gives it the weight 0.
func (p *Predictor) Patterns(ctx context.Context, relation int32, count int) ([]record.Pattern, metrics.Number, error) {
	if !p.Members[0].Weighs() {
		return nil, 0, problem.New("%s has no learner that weighs features; explain a pair, with --head and --tail", p.Name)
	}
	explanations := make([]graph.Explanation, len(p.Members))
	err := p.EachMember(ctx, func(ctx context.Context, i int, m *model.Model) (err error) {
		explanations[i], err = m.Weights(ctx, relation)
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

func (p *Predictor) averagePatterns(explanations []graph.Explanation) []record.Pattern {
	sums, tops, bottoms, linear := map[string]float64{}, map[string]int{}, map[string]int{}, true
	for i, e := range explanations {
		linear = linear && e.Linear
		slices.SortStableFunc(e.Weights, func(a, b graph.ColumnWeight) int { return cmp.Compare(b.Weight, a.Weight) })
		for rank, w := range e.Weights {
			name := p.Members[i].FeatureName(w.Extractor, w.Column)
			sums[name] += w.Weight
			if rank < TopPatterns && w.Weight > 0 {
				tops[name]++
			} else if rank >= len(e.Weights)-TopPatterns && w.Weight < 0 {
				bottoms[name]++
			}
		}
	}
	n := float64(len(explanations))
	names := slices.SortedFunc(maps.Keys(sums), func(a, b string) int {
		return cmp.Or(cmp.Compare(sums[b], sums[a]), cmp.Compare(a, b))
	})
	patterns := make([]record.Pattern, len(names))
	for i, name := range names {
		patterns[i] = record.Pattern{
			Name: name, Weight: metrics.Number(sums[name] / n), OddsRatio: metrics.Undefined(),
			Stability: metrics.Number(float64(tops[name]) / n),
		}
		if sums[name] < 0 {
			patterns[i].Stability = metrics.Number(float64(bottoms[name]) / n)
		}
		if linear {
			patterns[i].OddsRatio = metrics.Number(math.Exp(sums[name] / n))
		}
	}
	return patterns
}

// mostCovered bounds the known links on which coverage is measured.
const mostCovered = 2000

// cover gives each pattern the share of the known links that have it, and returns the share that has one of the top
// patterns, of those that speak for a link.
func (p *Predictor) cover(ctx context.Context, relation int32, patterns []record.Pattern) (metrics.Number, error) {
	ranks := map[string]int{}
	for rank, pattern := range patterns {
		ranks[pattern.Name] = rank
	}
	all := protocol.PositivesIn(p.Dataset, relation)
	links := all.Filter(func(i int) bool { return i%(all.Len()/mostCovered+1) == 0 })
	m, covered := p.Members[0], map[graph.Triple]bool{}
	err := m.EachBlock(ctx, links, m.Values(func(pair graph.Triple, feature string, _ float32, _ int) {
		rank, listed := ranks[feature]
		if !listed {
			return
		}
		patterns[rank].Coverage++
		if rank < TopPatterns && patterns[rank].Weight > 0 {
			covered[pair] = true
		}
	}))
	for rank := range patterns {
		patterns[rank].Coverage /= metrics.Number(links.Len())
	}
	return metrics.Number(len(covered)) / metrics.Number(links.Len()), err
}
