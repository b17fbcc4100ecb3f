package rules

import (
	"cmp"
	"slices"
	"sort"
	"sync"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// engine applies a model's rules to a graph.
type engine struct {
	*adjacency
	*model
	minSupport float32
	// sides has, for each label, what is needed to answer its queries.
	sides     []func() *side
	appliers  sync.Pool
	stored    *model
	ownLabels [][2]label // for each relation
	edgesOf   []int      // for each relation
}

// A side is the rules that say where a label leads from an anchor.
type side struct {
	// trie's items are positions among the relation's closed rules.
	trie *branch
	// byBody has the label's rules with constants, sorted by step and end.
	byBody []constantRule
}

// engineOf keeps the engine with the graph, which the tiles of a grid share.
func (p *Params) engineOf(q *sdk.Query) (*engine, error) {
	stored, err := sdk.Once(&q.Model.Memo, func() (*model, error) { return readModel(q.Model.Dir) })
	if err != nil {
		return nil, err
	}
	latest, _ := sdk.Once(&q.Graph.Memo, func() (*atomic.Pointer[engine], error) {
		return new(atomic.Pointer[engine]), nil
	})
	if e := latest.Load(); e != nil && e.stored == stored {
		return e, nil
	}
	e := p.newEngine(newAdjacency(q.Graph, p.Hub), stored)
	latest.Store(e)
	return e, nil
}

func (p *Params) newEngine(a *adjacency, stored *model) *engine {
	e := &engine{adjacency: a, model: stored.on(a.Schema), stored: stored, minSupport: float32(p.MinSupport)}
	for l := range label(len(a.having)) {
		e.sides = append(e.sides, sync.OnceValue(func() *side { return e.newSide(l) }))
	}
	for relation := range int32(len(a.Relations)) {
		e.ownLabels = append(e.ownLabels, relations.OwnLabels(a.Schema, relation))
		from, to := a.Edges.Span(relation)
		e.edgesOf = append(e.edgesOf, to-from)
	}
	e.appliers.New = func() any { return newApplier(e) }
	return e
}

func (e *engine) newSide(l label) *side {
	var bodies []body
	for _, rule := range e.closed[l.Relation()] {
		if l.IsBackward() {
			rule.body = e.flip(rule.body)
		}
		bodies = append(bodies, rule.body)
	}
	s := &side{trie: e.trieOf(bodies), byBody: slices.Clone(e.constants[l])}
	slices.SortFunc(s.byBody, func(a, b constantRule) int { return cmp.Compare(a.bodyKey(), b.bodyKey()) })
	return s
}

func (r constantRule) bodyKey() int64 { return int64(r.step)<<32 + int64(r.end) }

// withBody lists the rules that have one body.
func (s *side) withBody(step label, end int32) []constantRule {
	return within(s.byBody, constantRule{step: step, end: end}.bodyKey(), constantRule.bodyKey)
}

// withConstant lists the rules that say where a label leads to a constant from.
func (e *engine) withConstant(l label, constant int32) []constantRule {
	return within(e.constants[l], int64(constant), func(r constantRule) int64 { return int64(r.constant) })
}

// within gives the rules that have a key, from a list that is sorted by it.
func within(rules []constantRule, key int64, keyOf func(constantRule) int64) []constantRule {
	rules = rules[sort.Search(len(rules), func(i int) bool { return keyOf(rules[i]) >= key }):]
	count := 0
	for count < len(rules) && keyOf(rules[count]) == key {
		count++
	}
	return rules[:count]
}

// A kind is a group of rules that share a weight, and columns for a learner.
type kind uint8

const (
	// direct rules rest on an edge between the two nodes themselves, with or without a constant.
	direct kind = iota
	closed
	constant
	dangling
	kinds
)

var kindNames = [kinds]string{"direct", "closed", "constant", "dangling"}

// A vote is a rule as it counts for a pair.
type vote struct {
	counts
	kind kind
	// isTwin says that the rule rests on the pair's twin in an inverse relation.
	isTwin bool
}

func (e *engine) closedVote(relation int32, rule closedRule) vote {
	if e.length(rule.body) != 1 {
		return vote{counts: rule.counts, kind: closed}
	}
	return vote{rule.counts, direct, label(rule.body) == e.ownLabels[relation][1]}
}

// constantVote is for a rule of the label l.
func (e *engine) constantVote(l label, rule constantRule) vote {
	switch rule.end {
	case none:
		return vote{counts: rule.counts, kind: dangling}
	case rule.constant:
		if l.IsBackward() {
			rule.step = e.reverse(rule.step)
		}
		return vote{rule.counts, direct, rule.step == e.ownLabels[l.Relation()][1]}
	}
	return vote{counts: rule.counts, kind: constant}
}

// withoutEdge is a vote for a pair that is an edge, as it would be without that edge. It is then one correct pair
// short, and has none if that is too few for a rule.
func (e *engine) withoutEdge(v vote) vote {
	v.correct--
	if v.isTwin || v.correct < e.minSupport {
		v.correct = 0
	}
	return v
}

// frequency is a node's share of the ends at which a label arrives: the confidence of a rule without a body.
// own is 1 to leave out one edge of the node.
func (e *engine) frequency(l label, node int32, own int) float32 {
	degree := len(e.Partners(node, e.reverse(l))) - own
	return float32(degree) / float32(max(e.edgesOf[l.Relation()]-own, 1))
}
