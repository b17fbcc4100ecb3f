package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

func (c Config) checkInference(m *mistakes) {
	if !c.Split.Inference {
		return
	}
	const cause = "the test is scored on a graph of its own, "
	m.when(c.Graph == WithoutExamples, "graph", cause+"so its rows cannot be pooled with others: use rotate")
	m.when(c.Noise.times(mostDrawn) > 0, "noise", cause+"which gets no false edges: remove this key")
	m.when(c.Connected > 0, "connected", cause+"in which no paths are sought: remove this key")
}

// testGraph is the graph on which the test rows are scored.
func (b *foldBuilder) testGraph() *workingGraph {
	if b.inference != nil {
		return b.inference
	}
	return b.graph
}

// separateInference gives the test rows a graph of their own, if the split has one.
func (b *foldBuilder) separateInference() {
	switch {
	case b.config.Split.Kind == Inductive:
		b.hideTestNodes()
	case b.config.Split.Inference:
		b.takeGivenInference()
	default:
		return
	}
	b.graph.absent = unmarked(b.train.nodes)
	b.inference.absent = unmarked(b.test.nodes)
}

func unmarked(marks []bool) (nodes []int32) {
	for node, marked := range marks {
		if !marked {
			nodes = append(nodes, int32(node))
		}
	}
	return nodes
}

// takeGivenInference has each set of rows made of the nodes of its own graph.
func (b *foldBuilder) takeGivenInference() {
	nodesIn := func(splits datasets.Split) []bool {
		nodes := make([]bool, b.NumNodes())
		for i, own := range b.Splits {
			if own&splits != 0 {
				nodes[b.Edges.Head[i]], nodes[b.Edges.Tail[i]] = true, true
			}
		}
		return nodes
	}
	b.train.nodes, b.test.nodes = nodesIn(datasets.Train|datasets.Valid), nodesIn(datasets.Inference|datasets.Test)
	b.valid.nodes = b.train.nodes
	b.inference = newWorkingGraph(b.links, nil)
	b.inference.removeEdges(func(i int) bool { return b.Splits[i]&datasets.Inference == 0 })
}

// hideTestNodes takes all edges of the test nodes out of the graph. The graph of the test rows has them back.
func (b *foldBuilder) hideTestNodes() {
	b.inference = b.graph.clone()
	isSeen := make([]bool, b.NumNodes())
	for node, l := range b.cold.levels {
		isSeen[node] = l != testLevel
	}
	b.graph.remove(b.cold.at(testLevel, b.positives)...) // labelled ones need not be edges of the dataset
	b.graph.removeEdges(func(i int) bool { return !isSeen[b.Edges.Head[i]] || !isSeen[b.Edges.Tail[i]] })
	b.train.nodes, b.valid.nodes = isSeen, isSeen
}

// asks reports whether a held-out node's positive leaves the graph. In an inductive split, the node brings the others
// along: about half of its facts. Were all edges of a pair to go together, only negatives would be neighbours.
func (c *coldSplit) asks(t graph.Triple) bool {
	if !c.inductive {
		return true
	}
	least := slices.MinFunc(filter(c.source.fact(t, nil), c.source.isTarget), graph.Triple.Compare)
	least.Relation ^= c.salt
	return hashOf(least)&1 == 0
}
