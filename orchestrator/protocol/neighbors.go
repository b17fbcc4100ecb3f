package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// neighbors has the two ends of each edge of a graph, whatever its relation and direction, in order.
type neighbors []uint64

func packedEnds(t graph.Triple) uint64 {
	return uint64(min(t.Head, t.Tail))<<32 | uint64(max(t.Head, t.Tail))
}

// join reports whether an edge stands between a pair's ends.
func (n neighbors) join(t graph.Triple) bool {
	_, found := slices.BinarySearch(n, packedEnds(t))
	return found
}

// joinTwice reports whether an edge has another between its ends.
func (n neighbors) joinTwice(edge graph.Triple) bool {
	i, _ := slices.BinarySearch(n, packedEnds(edge))
	return i+1 < len(n) && n[i+1] == packedEnds(edge)
}

// findUntestedNeighbors finds out whether the given splits keep all edges between two nodes together, as those of
// FB15k-237 do. Neighbours in the graph are then known to be no held-out pair, even where edges are random.
func (s *source) findUntestedNeighbors() {
	var all neighbors
	for i, split := range s.Splits {
		if split&(datasets.Train|datasets.Inference) != 0 {
			all = append(all, packedEnds(s.Edges.At(i)))
		}
	}
	slices.Sort(all)
	var expected, seen float64
	for _, relation := range s.targets {
		var trained, doubled, tested float64
		for i, end := s.Edges.Span(relation); i < end; i++ {
			switch t, split := s.Edges.At(i), s.Splits[i]; {
			case t.Head == t.Tail:
			case split&datasets.Test != 0:
				tested++
				if all.join(t) {
					seen++
				}
			case split&(datasets.Train|datasets.Inference) != 0:
				trained++
				if all.joinTwice(t) {
					doubled++
				}
			}
		}
		expected += tested * doubled / max(trained, 1)
	}
	const enoughExpected, hardlyAny = 8, 0.05
	if expected >= enoughExpected && seen <= hardlyAny*expected {
		s.untestedNeighbors = all
	}
}

// isUntested reports whether a pair could be no positive of some held-out rows, as its ends are neighbours. It is then
// no negative of theirs either. The candidates of a rank stay as published.
func (b *foldBuilder) isUntested(p *rowSet, t graph.Triple) bool {
	return p != &b.train && b.config.Task == Classify && b.untestedNeighbors.join(t)
}

func (b *foldBuilder) noteUntested() {
	const cause = "the given test pairs, unlike the training pairs, have no other edge between their ends, so "
	switch {
	case b.untestedNeighbors == nil:
	case b.config.Task == Classify:
		b.notef(cause + "the drawn validation and test negatives have none either")
	default:
		b.notef(cause + "a method gains by learning that a neighbour is no answer")
	}
}
