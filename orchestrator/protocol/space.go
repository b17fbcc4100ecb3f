package protocol

import (
	"math/rand/v2"
	"slices"
	"sort"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// space is a distribution over the pairs of one relation.
type space struct {
	relation int32
	// blocks together hold every pair that draw can give.
	blocks []pairBlock
	// draw proposes a pair, or fails. A space that is built on positives goes through them by turns.
	draw func(rng *rand.Rand, turn int) (head, tail int32, ok bool)
	// typed says that only pairs whose types the relation joins count.
	typed bool
}

// pairBlock pairs some heads with some tails, both ascending.
type pairBlock struct{ heads, tails []int32 }

func (b pairBlock) size() int { return len(b.heads) * len(b.tails) }

// size is at least the number of pairs.
func (s space) size() (n int) {
	for _, b := range s.blocks {
		n += b.size()
	}
	return n
}

func pick(nodes []int32, rng *rand.Rand) int32 { return nodes[rng.IntN(len(nodes))] }

// uniformSpace gives each pair of the blocks the same chance. A pair that several blocks hold
// counts only in the one that home names.
func uniformSpace(relation int32, blocks []pairBlock, home func(head, tail int32) int) space {
	ends, total := make([]int, len(blocks)), 0
	for i, b := range blocks {
		total += b.size()
		ends[i] = total
	}
	return space{relation: relation, blocks: blocks, draw: func(rng *rand.Rand, _ int) (int32, int32, bool) {
		i := sort.SearchInts(ends, rng.IntN(total)+1)
		head, tail := pick(blocks[i].heads, rng), pick(blocks[i].tails, rng)
		return head, tail, home(head, tail) == i
	}}
}

// corruptSpace replaces one end of each positive in turn, on the given side, with one of the candidates.
func corruptSpace(positives []graph.Triple, candidates pairBlock, side Side) space {
	if side == HeadSide {
		candidates.tails = nil
	}
	if side == TailSide {
		candidates.heads = nil
	}
	own := endsOf(positives)
	return space{
		relation: positives[0].Relation,
		blocks:   []pairBlock{{own.heads, candidates.tails}, {candidates.heads, own.tails}},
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
func rewiredSpace(schema *graph.Schema, cold *coldSplit, positives []graph.Triple, rng *rand.Rand) space {
	s := space{relation: positives[0].Relation, blocks: []pairBlock{endsOf(positives)}, typed: true}
	if schema.Relations[s.relation].Symmetric {
		nodes := distinct(slices.Concat(s.blocks[0].heads, s.blocks[0].tails))
		s.blocks[0] = pairBlock{nodes, nodes}
	}
	var groups [2][]graph.Triple
	places := make([]struct{ group, at int }, len(positives))
	for i, t := range positives {
		t, group := orient(schema, cold, t, rng)
		places[i].group = group
		places[i].at = len(groups[group])
		groups[group] = append(groups[group], t)
	}
	s.draw = func(rng *rand.Rand, turn int) (int32, int32, bool) {
		place := places[turn%len(places)]
		unused := groups[place.group][place.at:]
		other := rng.IntN(len(unused))
		unused[0].Tail, unused[other].Tail = unused[other].Tail, unused[0].Tail
		return unused[0].Head, unused[0].Tail, true
	}
	return s
}

// orient readies a positive to exchange its tail with another of its group. Without a direction, either end may be
// the tail. In a cold split, a group's pairs have their cold end on the same side.
func orient(schema *graph.Schema, cold *coldSplit, t graph.Triple, rng *rand.Rand) (oriented graph.Triple, group int) {
	symmetric := schema.Relations[t.Relation].Symmetric
	if symmetric && rng.IntN(2) == 0 {
		t = reverse(t)
	}
	switch {
	case !cold.tailIsColder(t):
		return t, 0
	case symmetric:
		return reverse(t), 0
	}
	return t, 1
}

func endsOf(list []graph.Triple) pairBlock {
	columns := graph.TriplesOf(list...)
	return pairBlock{distinct(columns.Head), distinct(columns.Tail)}
}

func distinct(nodes []int32) []int32 {
	slices.Sort(nodes)
	return slices.Compact(nodes)
}
