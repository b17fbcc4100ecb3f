package protocol

import (
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

const (
	// triesPerTurn is how often one positive is tried before the next has its turn.
	triesPerTurn = 64
	// patience is the number of misses in a row after which the free pairs are listed instead.
	patience = 64 * triesPerTurn
	// mostListed bounds the pairs that such a listing looks at.
	mostListed = 50_000_000
	// mostDrawn bounds the negatives of one set of rows, and the false edges of one graph.
	mostDrawn = 100_000_000
)

// sampler draws false pairs, each link once in a fold. What it has drawn at any point does not
// depend on how many are wanted, so a smaller sample is part of a larger one.
type sampler struct {
	*foldBuilder
	space
	rng *rand.Rand
	// admits is the caller's own condition on a pair.
	admits func(graph.Triple) bool
	// joinedBy, if set, must find a path between the two ends.
	joinedBy *pathFinder
	fitting  graph.Fitting

	pairs []graph.Triple
	// turns, unless nil, gets the turn at which each pair was drawn.
	turns []int
	turn  int
	// listed are the free pairs, in random order, once drawing has ceased to find any.
	listed    []graph.Triple
	isListed  bool
	exhausted bool
}

func (b *foldBuilder) newSampler(
	s space, rng *rand.Rand, admits func(graph.Triple) bool, joinedBy *pathFinder,
) *sampler {
	return &sampler{
		foldBuilder: b, space: s, rng: rng, admits: admits, joinedBy: joinedBy, fitting: b.Fitting(s.relation),
	}
}

func (s *sampler) pair(head, tail int32) graph.Triple {
	return s.Canonical(graph.Triple{Head: head, Relation: s.relation, Tail: tail})
}

func (b *foldBuilder) inUse(t graph.Triple) bool {
	key := b.key(t)
	return b.taken[key] || b.noise[key]
}

func (b *foldBuilder) use(list ...graph.Triple) {
	for _, t := range list {
		b.taken[b.key(t)] = true
	}
}

// free reports whether a pair may be drawn, paths aside.
func (s *sampler) free(t graph.Triple) bool {
	return t.Head != t.Tail && (!s.typed || s.fitting.Has(t.Head, t.Tail)) && s.admits(t) && !s.inUse(t) &&
		!some(s.twins(t), s.isTrue)
}

func (s *sampler) accept(t graph.Triple) {
	s.use(t)
	s.pairs = append(s.pairs, t)
	if s.turns != nil {
		s.turns = append(s.turns, s.turn)
	}
}

// takeTurn tries to draw one pair, and reports whether it did.
func (s *sampler) takeTurn() bool {
	defer func() { s.turn++ }()
	for range triesPerTurn {
		head, tail, ok := s.draw(s.rng, s.turn)
		if t := s.pair(head, tail); ok && s.free(t) && s.joinedBy.joins(t) {
			s.accept(t)
			return true
		}
	}
	return false
}

// takeTurns draws at most one pair in each of n turns.
func (s *sampler) takeTurns(n int) {
	for range n {
		s.takeTurn()
	}
}

// fill draws until it has n pairs or none is left.
func (s *sampler) fill(n int) {
	if s.turn == 0 && s.size() == 0 {
		s.isListed = true
	}
	for misses := 0; len(s.pairs) < n && !s.isListed; {
		misses += triesPerTurn
		if s.takeTurn() {
			misses = 0
		} else if misses >= patience {
			s.listed, s.isListed = shuffled(s.listFree(), s.rng), true
		}
	}
	for ; len(s.pairs) < n && len(s.listed) > 0; s.listed = s.listed[1:] {
		if !s.inUse(s.listed[0]) {
			s.accept(s.listed[0])
			s.turn++
		}
	}
	s.exhausted = len(s.pairs) < n
}

// listFree lists the pairs that may still be drawn, or none if there are too many to look at.
func (s *sampler) listFree() []graph.Triple {
	var free []graph.Triple
	budget := mostListed + 4*(s.Edges.Len()+len(s.taken))
	if s.joinedBy == nil && s.size() > budget {
		return nil
	}
	for _, b := range s.blocks {
		for _, head := range b.heads {
			tails := b.tails
			if s.joinedBy != nil {
				near := s.joinedBy.around(head)
				budget -= len(near)
				if budget < 0 {
					return nil
				}
				tails = filter(near, func(node int32) bool { _, found := slices.BinarySearch(b.tails, node); return found })
			}
			for _, tail := range tails {
				if t := s.pair(head, tail); s.free(t) {
					free = append(free, t)
				}
			}
		}
	}
	return free
}

// fillExactly is fill that gives up at once on a hopeless number. It returns n, or else a bound on
// the pairs to be had.
func (s *sampler) fillExactly(n int) int {
	if s.hopeless(n) {
		return s.size()
	}
	s.fill(n)
	return len(s.pairs)
}

// hopeless reports whether there are fewer than n pairs, and too many to be worth counting.
func (s *sampler) hopeless(n int) bool {
	const worthCounting = 100_000
	return n > s.size() && s.size() > worthCounting
}
