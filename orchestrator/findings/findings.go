// Package findings asks a final model for what a report shows of it: its patterns, its rules and its likeliest new
// links. It bounds both the work and the size of the answer, and records what the bounds left out.
package findings

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/record"
)

const (
	mostRelations = 50
	// The relations share these numbers of rules and of patterns that speak for a link, and of those against one.
	mostFor, mostAgainst = 1500, 500
	// mostAgainstEach bounds the latter for one relation, as predict.TopPatterns does the former.
	mostAgainstEach = 25
)

// Of gathers the findings for the target relations with the most edges.
func Of(ctx context.Context, p *predict.Predictor) (record.ResultFindings, error) {
	edges := func(relation int32) int {
		from, to := p.Edges.Span(relation)
		return to - from
	}
	relations := p.Targets()
	slices.SortStableFunc(relations, func(a, b int32) int { return cmp.Compare(edges(b), edges(a)) })
	f := record.ResultFindings{Targets: len(relations), Coverage: metrics.Undefined()}
	relations = first(relations, mostRelations)
	for _, relation := range relations {
		f.Relations = append(f.Relations, record.RelationFindings{
			Name: p.Relations[relation].Display(), Edges: edges(relation), Ratio: p.Ratio(relation),
			Coverage: metrics.Undefined(),
		})
	}
	for i, relation := range relations {
		if err := addLearned(ctx, p, relation, &f.Relations[i], &f); err != nil {
			return f, err
		}
	}
	if p.Protocol.Task == protocol.Denoise {
		return f, nil // its models tell a graph's edges apart, and have not learned what new ones look like
	}
	return f, addLinks(ctx, p, relations, &f)
}

// addLearned adds a relation's rules, and its patterns of the highest and of the lowest weights.
func addLearned(
	ctx context.Context, p *predict.Predictor, relation int32, about *record.RelationFindings, f *record.ResultFindings,
) error {
	count := min(predict.TopPatterns, mostFor/len(f.Relations))
	against := min(mostAgainstEach, mostAgainst/len(f.Relations))
	if p.Members[0].ListsRules() {
		rules, err := p.Rules(ctx, relation, count)
		if err != nil {
			return err
		}
		for _, r := range rules {
			f.Rules = append(f.Rules, record.MinedRule{
				Text: p.PlainFeature(r.Text), Relation: about.Name, Confidence: metrics.Number(r.Confidence),
				Correct: metrics.Number(r.Correct), Predicted: metrics.Number(r.Predicted),
			})
		}
	}
	if !p.Members[0].Weighs() {
		return nil
	}
	patterns, coverage, err := p.Patterns(ctx, relation, math.MaxInt)
	about.Coverage, about.Features = coverage, len(patterns)
	for i, pattern := range patterns {
		if i < count && pattern.Weight > 0 || i >= len(patterns)-against && pattern.Weight < 0 {
			pattern.Name, pattern.Relation = p.PlainFeature(pattern.Name), about.Name
			f.Patterns = append(f.Patterns, pattern)
		}
	}
	return err
}

func first[T any](list []T, n int) []T { return list[:min(len(list), n)] }
