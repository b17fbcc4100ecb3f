package protocol

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/linklab/linklab/plugins/sdk"
)

// space is a distribution over the pairs of one relation.
type space struct {
	relation int32
	// blocks together hold every pair that draw can give.
	blocks []block
	// draw proposes a pair, or fails. A space that is built on positives goes through them by turns.
	draw func(rng *rand.Rand, turn int) (head, tail int32, ok bool)
	// typed says that only pairs whose types the relation joins count.
	typed bool
}

// block pairs some heads with some tails, both ascending.
type block struct{ heads, tails []int32 }

func (b block) size() int { return len(b.heads) * len(b.tails) }

// size is at least the number of pairs.
func (s space) size() (n int) {
	for _, b := range s.blocks {
		n += b.size()
	}
	return n
}

func (b block) holds(head, tail int32) bool {
	_, isHead := slices.BinarySearch(b.heads, head)
	_, isTail := slices.BinarySearch(b.tails, tail)
	return isHead && isTail
}

func pick(nodes []int32, rng *rand.Rand) int32 { return nodes[rng.IntN(len(nodes))] }

// uniformSpace gives each pair of the blocks the same chance, also where they overlap.
func uniformSpace(relation int32, blocks []block) space {
	ends, total := make([]int, len(blocks)), 0
	for i, b := range blocks {
		total += b.size()
		ends[i] = total
	}
	return space{relation: relation, blocks: blocks, draw: func(rng *rand.Rand, _ int) (int32, int32, bool) {
		i := sort.SearchInts(ends, rng.IntN(total)+1)
		head, tail := pick(blocks[i].heads, rng), pick(blocks[i].tails, rng)
		return head, tail, !slices.ContainsFunc(blocks[:i], func(b block) bool { return b.holds(head, tail) })
	}}
}

// corruptSpace replaces one end of each positive in turn with one of the candidates.
func corruptSpace(positives []sdk.Triple, candidates block) space {
	own := endsOf(positives)
	return space{
		relation: positives[0].Relation,
		blocks:   []block{{own.heads, candidates.tails}, {candidates.heads, own.tails}},
		draw: func(rng *rand.Rand, turn int) (int32, int32, bool) {
			t := positives[turn%len(positives)]
			switch side := rng.IntN(2); {
			case side == 0 && len(candidates.heads) > 0:
				return pick(candidates.heads, rng), t.Tail, true
			case side == 1 && len(candidates.tails) > 0:
				return t.Head, pick(candidates.tails, rng), true
			}
			return 0, 0, false
		},
	}
}

// rewiredSpace gives the head of each positive in turn the tail of another. Tails are drawn without
// replacement, so one round uses each node as often as the positives do, and degree tells nothing.
func rewiredSpace(schema *sdk.Schema, positives []sdk.Triple, rng *rand.Rand) space {
	s := space{relation: positives[0].Relation, blocks: []block{endsOf(positives)}, typed: true}
	pairs := slices.Clone(positives)
	if schema.Relations[s.relation].Symmetric {
		for i, t := range pairs {
			if rng.IntN(2) == 0 {
				pairs[i].Head, pairs[i].Tail = t.Tail, t.Head
			}
		}
		nodes := distinct(slices.Concat(s.blocks[0].heads, s.blocks[0].tails))
		s.blocks[0] = block{nodes, nodes}
	}
	s.draw = func(rng *rand.Rand, turn int) (int32, int32, bool) {
		unused := pairs[turn%len(pairs):]
		other := rng.IntN(len(unused))
		unused[0].Tail, unused[other].Tail = unused[other].Tail, unused[0].Tail
		return unused[0].Head, unused[0].Tail, true
	}
	return s
}

func endsOf(list []sdk.Triple) block {
	columns := sdk.TriplesOf(list...)
	return block{distinct(columns.Head), distinct(columns.Tail)}
}

func distinct(nodes []int32) []int32 {
	slices.Sort(nodes)
	return slices.Compact(nodes)
}

const anyType = -1

// nodeLists finds, and remembers, the nodes that may stand at an end of a part's negatives.
type nodeLists struct {
	*maker
	part  *part
	found map[nodeQuery][]int32
}

type nodeQuery struct {
	ofType int32
	levels [2]level
}

func (m *maker) nodesFor(p *part) nodeLists { return nodeLists{m, p, map[nodeQuery][]int32{}} }

func (n nodeLists) at(relation int32, side int, ofType int32) []int32 {
	q := nodeQuery{ofType, n.cold.levelsAt(n.part, relation, side)}
	nodes, found := n.found[q]
	if found {
		return nodes
	}
	if ofType == anyType {
		nodes = make([]int32, n.NumNodes())
		for node := range nodes {
			nodes[node] = int32(node)
		}
	} else {
		nodes = n.nodesOfType[ofType]
	}
	if n.part.cover != nil {
		nodes = filter(nodes, n.graph.hasEdge)
	}
	if n.cold != nil {
		nodes = filter(nodes, func(node int32) bool { return q.levels[0] <= n.cold.levels[node] && n.cold.levels[node] <= q.levels[1] })
	}
	n.found[q] = nodes
	return nodes
}

func (n nodeLists) anyPairs(relation int32) block {
	return block{n.at(relation, 0, anyType), n.at(relation, 1, anyType)}
}

func (n nodeLists) typedPairs(relation int32) []block {
	var blocks []block
	for _, join := range n.Relations[relation].Joins {
		blocks = append(blocks, block{n.at(relation, 0, join[0]), n.at(relation, 1, join[1])})
	}
	return blocks
}

// space is where one kind of negatives comes from, for positives of one relation in random order.
func (n nodeLists) space(kind string, positives []sdk.Triple, rng *rand.Rand) space {
	if kind == Degree {
		return rewiredSpace(n.Schema, positives, rng)
	}
	return n.part.cover.thin(n.openSpace(kind, positives))
}

// openSpace is a space that has other nodes than those of the positives.
func (n nodeLists) openSpace(kind string, positives []sdk.Triple) space {
	relation := positives[0].Relation
	switch {
	case kind == Any:
		return uniformSpace(relation, []block{n.anyPairs(relation)})
	case kind == Corrupt && n.config.Candidates == Typed:
		heads, tails := n.Sides(relation)
		s := corruptSpace(positives, block{heads, tails})
		s.typed = true
		return s
	case kind == Corrupt:
		return corruptSpace(positives, n.anyPairs(relation))
	}
	return uniformSpace(relation, n.typedPairs(relation))
}
