package rules

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A closedRule predicts a relation for the pairs that its body joins. If only a sample of the relation's edges was
// searched, both its counts are of that share of the pairs.
type closedRule struct {
	body body
	counts
}

// candidatesPerRule is how many bodies are measured for each rule that a relation may keep.
const candidatesPerRule = 10

// closedRules gives the closed rules of each relation.
func (m *miner) closedRules(ctx context.Context) ([][]closedRule, error) {
	rules, shares := make([][]closedRule, len(m.Relations)), make([]float64, len(m.Relations))
	if m.MaxRules == 0 {
		return rules, nil
	}
	joiners := parallel.PerWorker(m.fit.Threads, func() *joiner { return newJoiner(m.adjacency, m.maxLength) })
	quota, searched := m.quota(), 0
	for _, relation := range m.targets {
		edges := m.Edges.Slice(m.Edges.Span(relation)).Unpack()
		random := parallel.Stream(m.fit.Seed, sampleStream, int(relation))
		sample := parallel.Sample(&random, edges, quota)
		// Edges with one head share much of their search, which then stays in the processor's cache.
		slices.SortFunc(sample, sdk.Triple.Compare)
		found, err := m.discover(ctx, joiners, sample)
		if err != nil {
			return nil, err
		}
		rules[relation], shares[relation] = found, float64(len(sample))/float64(max(len(edges), 1))
		searched++
		m.fit.Report.Progress(searched, stages*len(m.targets))
	}
	sizes, err := m.measure(ctx, rules, shares)
	if err != nil {
		return nil, err
	}
	for _, relation := range m.targets {
		rules[relation] = m.completed(relation, rules[relation], shares[relation], sizes)
	}
	return rules, nil
}

// quota is the most edges of one relation to search, so that all relations together keep to the budget.
func (m *miner) quota() int {
	var sizes []int
	for _, relation := range m.targets {
		from, to := m.Edges.Span(relation)
		sizes = append(sizes, to-from)
	}
	slices.Sort(sizes)
	left := m.Samples
	for i, size := range sizes {
		if even := left / (len(sizes) - i); size > even {
			return max(even, 1)
		}
		left -= size
	}
	return m.Samples
}

// discover counts, for each body, the edges of a relation whose ends it joins, and keeps the bodies that join most.
// A body and its flip are one rule of a symmetric relation, for which the lower stands.
func (m *miner) discover(ctx context.Context, joiners func(int) *joiner, edges []sdk.Triple) ([]closedRule, error) {
	tallies := make([]map[body]int32, max(m.fit.Threads, 1))
	for worker := range tallies {
		tallies[worker] = map[body]int32{}
	}
	err := parallel.Chunks(ctx, m.fit.Threads, len(edges), 8, func(worker, from, to int) {
		for _, edge := range edges[from:to] {
			symmetric := m.Relations[edge.Relation].Symmetric
			for _, b := range joiners(worker).bodies(edge.Head, edge.Tail) {
				if symmetric {
					b = min(b, m.flip(b))
				}
				if b != body(forward(edge.Relation)) {
					tallies[worker][b]++
				}
			}
		}
	})
	for _, tally := range tallies[1:] {
		for b, count := range tally {
			tallies[0][b] += count
		}
	}
	var rules []closedRule
	for b, count := range tallies[0] {
		if int(count) >= m.MinSupport {
			rules = append(rules, closedRule{b, counts{correct: float32(count)}})
		}
	}
	slices.SortFunc(rules, func(a, b closedRule) int {
		return cmp.Or(cmp.Compare(b.correct, a.correct), cmp.Compare(a.body, b.body))
	})
	return slices.Clone(rules[:min(len(rules), candidatesPerRule*m.MaxRules)]), err
}

// completed gives a relation's rules the number of pairs that they predict, and keeps the best.
func (m *miner) completed(relation int32, rules []closedRule, share float64, sizes map[body]float64) []closedRule {
	symmetric := m.Relations[relation].Symmetric
	for i, rule := range rules {
		pairs := sizes[m.oriented(rule.body)]
		switch {
		case rule.body == 0:
			from, to := m.Edges.Span(relation)
			pairs = float64(to - from)
		case symmetric && rule.body == m.flip(rule.body):
			pairs /= 2
		}
		rules[i].predicted = max(float32(pairs*share), rule.correct)
	}
	rules = keepBest(m.Params, rules, m.MaxRules, func(rule closedRule) counts { return rule.counts })
	for _, rule := range rules {
		if flipped := m.flip(rule.body); symmetric && flipped != rule.body {
			rules = append(rules, closedRule{flipped, rule.counts})
		}
	}
	slices.SortFunc(rules, func(a, b closedRule) int { return cmp.Compare(a.body, b.body) })
	return rules
}
