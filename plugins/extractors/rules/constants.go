package rules

import (
	"context"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/internal/parallel"
)

// A constantRule predicts that a label leads from a node X to the constant, if the label step leads from X to end.
// The end of a dangling rule is none: any node but the constant will do.
type constantRule struct {
	constant int32
	step     label
	end      int32
	counts
}

// constantRules gives the rules with constants for each label. Their counts are exact.
func (m *miner) constantRules(ctx context.Context) ([][]constantRule, error) {
	rules := make([][]constantRule, len(m.having))
	if m.Constants == 0 {
		return rules, nil
	}
	back, owners := m.backRuns()
	counters := parallel.PerWorker(m.fit.Threads, func() *cooccurrences {
		return &cooccurrences{
			miner: m, back: back, owners: owners,
			byRun: make([]int32, len(m.Labels)), byLabel: make([]int32, len(m.having)),
		}
	})
	for i, relation := range m.targets {
		for _, l := range m.labelsOf(relation) {
			constants := m.having[m.reverse(l)]
			lists := make([][]constantRule, len(constants))
			err := parallel.Chunks(ctx, m.fit.Threads, len(constants), 16, func(worker, from, to int) {
				for i := from; i < to; i++ {
					number, _ := m.FindRun(constants[i], m.reverse(l))
					lists[i] = counters(worker).rulesFor(m.runAt(constants[i], number))
				}
			})
			if err != nil {
				return nil, err
			}
			rules[l] = slices.Concat(lists...)
		}
		m.fit.Report.Progress(2*len(m.targets)+i+1, stages*len(m.targets))
	}
	return rules, nil
}

// backRuns gives, for each arc, the run that holds its reverse, and for each run its node.
func (a *adjacency) backRuns() (back, owners []int32) {
	back = make([]int32, len(a.To))
	for node := range int32(a.NumNodes()) {
		for r := range a.runsOf(node) {
			owners = append(owners, node)
			for arc := r.from; arc < r.to; arc++ {
				back[arc], _ = a.FindRun(a.To[arc], a.reverse(r.label))
			}
		}
	}
	return back, owners
}

// cooccurrences counts what the nodes of one run have in common. The nodes for which a body with an end holds are
// a run too: that of the end.
type cooccurrences struct {
	*miner
	back, owners   []int32
	byRun, byLabel []int32
	runsMet        []int32
	labelsMet      []label
	candidates     []constantRule
}

// rulesFor gives the best rules that predict the arcs of a run, from their far ends.
func (c *cooccurrences) rulesFor(head run) []constantRule {
	if head.size() < c.MinSupport {
		return nil
	}
	c.countAround(head)
	constant, rules := head.node, c.candidates[:0]
	for _, at := range c.runsMet {
		correct, r := int(c.byRun[at]), c.runAt(c.owners[at], at)
		c.byRun[at] = 0
		if correct < c.MinSupport || r == head {
			continue
		}
		predicted := r.size() - number.OneIf(arcs.Holds(c.ends(r), constant))
		rules = append(rules, constantRule{constant, c.reverse(r.label), r.node, countsOf(correct, predicted)})
	}
	for _, l := range c.labelsMet {
		if correct := int(c.byLabel[l]); correct >= c.MinSupport {
			rules = append(rules, constantRule{constant, l, none, countsOf(correct, c.danglingSize(constant, l))})
		}
		c.byLabel[l] = 0
	}
	c.candidates = rules
	return slices.Clone(keepBest(c.Params, rules, c.Constants, func(rule constantRule) counts { return rule.counts }))
}

func (c *cooccurrences) countAround(head run) {
	c.runsMet, c.labelsMet = c.runsMet[:0], c.labelsMet[:0]
	for _, node := range c.ends(head) {
		for r := range c.runsOf(node) {
			for _, at := range c.back[r.from:r.to] {
				if c.byRun[at] == 0 {
					c.runsMet = append(c.runsMet, at)
				}
				c.byRun[at]++
			}
			if hasOther(c.ends(r), head.node) {
				if c.byLabel[r.label] == 0 {
					c.labelsMet = append(c.labelsMet, r.label)
				}
				c.byLabel[r.label]++
			}
		}
	}
}

// danglingSize is the number of nodes from which a label leads to a node, where neither is the constant.
func (a *adjacency) danglingSize(constant int32, l label) int {
	size := len(a.having[l]) - number.OneIf(arcs.Holds(a.having[l], constant))
	for _, node := range a.Partners(constant, a.reverse(l)) {
		size -= number.OneIf(!hasOther(a.Partners(node, l), constant))
	}
	return size
}

// hasOther reports whether some distinct nodes include one that is not the constant.
func hasOther(nodes []int32, constant int32) bool {
	return len(nodes) > 1 || len(nodes) == 1 && nodes[0] != constant
}
