package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// mostExplained bounds the rules that explain a pair.
const mostExplained = 100

// Explain lists the rules that fire for the query's one pair, by their weighted confidences, each with its paths.
// A path is the more specific, the fewer edges its inner nodes have.
func (p *Params) Explain(ctx context.Context, q *sdk.Query) ([]sdk.Evidence, error) {
	e, err := p.engineOf(q)
	if err != nil || q.Pairs.Len() == 0 {
		return nil, err
	}
	pair, a := q.Pairs.At(0), newApplier(e)
	var fired []firing
	a.fire(pair, func(f firing) { fired = append(fired, f) })
	slices.SortStableFunc(fired, func(a, b firing) int {
		return cmp.Compare(e.Aggregation.weigh(b.vote), e.Aggregation.weigh(a.vote))
	})
	fired = fired[:min(len(fired), mostExplained)]

	evidence, byBody := make([]sdk.Evidence, len(fired)), map[body]*sdk.Evidence{}
	record := func(found *sdk.Evidence, path sdk.Path) {
		found.Count++
		at, _ := slices.BinarySearchFunc(found.Paths, path, func(listed, path sdk.Path) int {
			return cmp.Or(cmp.Compare(path.Weight, listed.Weight), -1)
		})
		found.Paths = slices.Insert(found.Paths, at, path)
		found.Paths = found.Paths[:min(len(found.Paths), max(q.Limit, 0))]
	}
	for i, f := range fired {
		evidence[i].Column, evidence[i].Confidence = e.textOf(pair.Relation, f), float64(f.confidence(float32(p.Smoothing)))
		if f.label == 0 {
			byBody[f.body] = &evidence[i]
			continue
		}
		for _, path := range e.groundings(pair.Head+pair.Tail-f.rule.constant, f.rule) {
			record(&evidence[i], path)
		}
	}
	a.joiner.onPath = func(b body, nodes []int32) {
		if found := byBody[b]; found != nil {
			record(found, e.pathOf(b, nodes))
		}
	}
	if pair.Head != pair.Tail {
		a.joiner.search(pair.Head, pair.Tail)
	}
	return evidence, ctx.Err()
}

func (a *adjacency) pathOf(b body, nodes []int32) sdk.Path {
	path := sdk.Path{Weight: 1}
	for i, node := range nodes[:len(nodes)-1] {
		path.Edges = append(path.Edges, a.labelAt(b, i).Edge(a.Schema, node, nodes[i+1]))
		if i > 0 {
			path.Weight /= float64(len(a.AllEnds(node)))
		}
	}
	return path
}

// groundings are the edges of a node by which a rule with a constant fires for it.
func (a *adjacency) groundings(node int32, rule constantRule) (paths []sdk.Path) {
	for _, end := range a.Partners(node, rule.step) {
		if end == rule.end || rule.end == none && end != rule.constant {
			paths = append(paths, a.pathOf(body(rule.step), []int32{node, end}))
		}
	}
	return paths
}

// Rules lists a relation's most confident rules.
func (p *Params) Rules(_ context.Context, q *sdk.Query, relation int32) ([]sdk.Rule, error) {
	e, err := p.engineOf(q)
	if err != nil {
		return nil, err
	}
	var all []firing
	for _, rule := range e.closed[relation] {
		if !e.Relations[relation].Symmetric || rule.body <= e.flip(rule.body) {
			all = append(all, firing{vote: e.closedVote(relation, rule), body: rule.body})
		}
	}
	for _, l := range e.labelsOf(relation) {
		for _, rule := range e.constants[l] {
			all = append(all, firing{vote: e.constantVote(l, rule), label: l, rule: rule})
		}
	}
	smoothing := float32(p.Smoothing)
	slices.SortStableFunc(all, func(a, b firing) int {
		return cmp.Compare(b.confidence(smoothing), a.confidence(smoothing))
	})
	rules := make([]sdk.Rule, min(len(all), max(q.Limit, 0)))
	for i, f := range all[:len(rules)] {
		rules[i] = sdk.Rule{
			Text: e.textOf(relation, f), Confidence: float64(f.confidence(smoothing)),
			Correct: float64(f.correct), Predicted: float64(f.predicted),
		}
	}
	return rules, nil
}
