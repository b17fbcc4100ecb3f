package conformance

import (
	"fmt"

	"github.com/linklab/linklab/plugins/sdk"
)

// scoresOtherGraphs tries the claim of an inductive extractor. The first model gets its graph twice more, under other
// numbers and identifiers, and must say the same of both. Both have as many nodes, and keep their order.
func (h *harness) scoresOtherGraphs() error {
	if !h.plugin.Inductive || h.isLearner() {
		return nil
	}
	var answers [2]table
	other := *h
	for offset := range answers {
		other.graph, other.tables = nil, nil
		other.problem = h.problem.spread(int32(offset))
		var err error
		answers[offset], err = other.ask(h.model, other.testPairs())
		if err != nil {
			return fmt.Errorf("with the nodes renumbered: %w", err)
		}
	}
	if err := answers[0].compare(answers[1], rounding, "with the nodes renumbered"); err != nil {
		return err
	}
	// A model that goes by identifiers knows neither graph, and says the same of all their pairs.
	if other.first = answers[1]; h.learns() == nil && other.learns() != nil {
		return fmt.Errorf("under other identifiers, %w", other.learns())
	}
	return nil
}

// spread is the problem's graph and test pairs with twice as many nodes, of which every other has no edge.
func (p *problem) spread(offset int32) *problem {
	spread := &problem{vectors: p.vectors, numberOf: func(node int32) int32 { return 2*node + offset }}
	move := func(list sdk.Triples) (moved sdk.Triples) {
		for _, t := range list.Unpack() {
			moved.Append(sdk.Triple{Head: spread.numberOf(t.Head), Relation: t.Relation, Tail: spread.numberOf(t.Tail)})
		}
		return moved
	}
	spread.graph = &sdk.Graph{
		Schema: schemaOf("other", 2*p.graph.NumNodes()), Edges: move(p.graph.Edges), Times: p.graph.Times,
	}
	spread.test = sdk.Examples{Triples: move(p.test.Triples), Labels: p.test.Labels}
	return spread
}

// renumbered gives a table of the planted nodes the numbers that these have in the problem's graph.
func (p *problem) renumbered(t *sdk.Table) *sdk.Table {
	if p.numberOf == nil {
		return t
	}
	nodes := make([]int32, len(t.Nodes))
	for i, node := range t.Nodes {
		nodes[i] = p.numberOf(node)
	}
	t.Nodes = nodes
	return t
}
