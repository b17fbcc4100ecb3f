package rules

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/arcs"
	"github.com/linklab/linklab/plugins/sdk"
)

// applier finds the rules that fire, for one pair or for all pairs of an anchor. It serves one worker.
type applier struct {
	*engine
	joiner *joiner
	walker *walker
	nodes  []int32
	sheet  sheet
	replay replay
}

func newApplier(e *engine) *applier {
	return &applier{engine: e, joiner: newJoiner(e.adjacency, e.MaxLength), walker: newWalker(e.adjacency)}
}

// A firing is a rule that fires for a pair: a closed one with its body, or else one with a constant and its label.
type firing struct {
	vote
	body  body
	label label
	rule  constantRule
}

// fire visits the rules that fire for a pair. Its own edge has no part in them.
func (a *applier) fire(pair sdk.Triple, visit func(firing)) {
	_, isEdge := a.Find(pair)
	emit := func(f firing) {
		if isEdge {
			f.vote = a.withoutEdge(f.vote)
		}
		if f.correct > 0 {
			visit(f)
		}
	}
	rules := a.closed[pair.Relation]
	for _, b := range a.joiner.bodies(pair.Head, pair.Tail) {
		at, found := slices.BinarySearchFunc(rules, b, func(r closedRule, b body) int { return cmp.Compare(r.body, b) })
		if found {
			emit(firing{vote: a.closedVote(pair.Relation, rules[at]), body: b})
		}
	}
	if pair.Head == pair.Tail {
		return
	}
	fireConstants := func(node int32, l label, constant int32) {
		for _, rule := range a.withConstant(l, constant) {
			ends := a.Partners(node, rule.step)
			if rule.end == none && hasOther(ends, constant) || arcs.Holds(ends, rule.end) {
				emit(firing{vote: a.constantVote(l, rule), label: l, rule: rule})
			}
		}
	}
	fireConstants(pair.Head, forward(pair.Relation), pair.Tail)
	fireConstants(pair.Tail, a.reverse(forward(pair.Relation)), pair.Head)
}

// answer applies the rules that say where a label leads from an anchor.
func (a *applier) answer(anchor int32, l label) answers {
	return func(visit func(v vote, nodes []int32)) {
		relation := l.Relation()
		a.walker.walk(anchor, a.sides[l]().trie, func(item int32, nodes []int32) {
			visit(a.closedVote(relation, a.closed[relation][item]), nodes)
		})
		a.proposeConstants(anchor, l, visit)
		for _, rule := range a.withConstant(a.reverse(l), anchor) {
			visit(a.constantVote(a.reverse(l), rule), a.satisfying(rule))
		}
	}
}

// proposeConstants visits the rules of a label whose bodies hold for the anchor.
func (a *applier) proposeConstants(anchor int32, l label, visit func(v vote, nodes []int32)) {
	s := a.sides[l]()
	one := make([]int32, 1)
	propose := func(rule constantRule) {
		if rule.constant != anchor {
			one[0] = rule.constant
			visit(a.constantVote(l, rule), one)
		}
	}
	for r := range a.runsOf(anchor) {
		for _, rule := range s.withBody(r.label, none) {
			if hasOther(a.ends(r), rule.constant) {
				propose(rule)
			}
		}
		for _, end := range a.ends(r) {
			for _, rule := range s.withBody(r.label, end) {
				propose(rule)
			}
		}
	}
}

// satisfying lists the nodes for which the body of a rule with a constant holds. The list holds until the next call.
func (a *applier) satisfying(rule constantRule) []int32 {
	nodes := a.having[rule.step]
	var tied []int32 // to the constant, which does not count for a dangling rule
	if rule.end == none {
		tied = a.Partners(rule.constant, a.reverse(rule.step))
	} else {
		nodes = a.Partners(rule.end, a.reverse(rule.step))
	}
	a.nodes = a.nodes[:0]
	for _, node := range nodes {
		if len(tied) > 0 && tied[0] == node {
			tied = tied[1:]
			if !hasOther(a.Partners(node, rule.step), rule.constant) {
				continue
			}
		}
		if node != rule.constant {
			a.nodes = append(a.nodes, node)
		}
	}
	return a.nodes
}
