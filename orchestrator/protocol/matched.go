package protocol

import (
	"math/rand/v2"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// match makes negatives of the test positives' own ends, for those positives that allow it. One may be a test
// negative too, but never a training or validation row.
func (b *foldBuilder) match(barred func(graph.Triple) bool) {
	b.matched, b.unmatched = b.matchRows(&b.test, "matched", barred)
	b.use(b.matched...)
}

// matchValidation does so for the validation positives. It comes last, so that no other row depends on it.
func (b *foldBuilder) matchValidation() (matched, unmatched []graph.Triple) {
	switch {
	case !b.request.MatchValid:
		return nil, nil
	case b.config.Task == Denoise && !b.curated() && b.config.NoiseKind == DegreeNoise:
		return b.valid.negatives, nil // they are made of the positives' ends
	case b.config.Unlabelled == AllEdges:
		return nil, nil
	}
	own := set{}
	for _, t := range b.valid.negatives {
		own[b.key(t)] = true
	}
	return b.matchRows(&b.valid, "matched validation", func(t graph.Triple) bool {
		return !own[b.key(t)] && (b.isGiven(t) || b.inUse(t) && !b.blind)
	})
}

func (b *foldBuilder) matchRows(
	p *rowSet, purpose string, barred func(graph.Triple) bool,
) (matched, unmatched []graph.Triple) {
	apart := *b
	apart.isTrue = b.isPositive
	apart.taken = set{}
	admits := func(t graph.Triple) bool {
		return !barred(t) && b.cold.fits(p, t) && !apart.isRestated(t) && !b.isUntested(p, t)
	}
	matched, single := b.pool.swapTails(p.positives, admits)
	apart.use(matched...)
	for _, group := range byRelation(single) {
		rng := b.stream(purpose, group[0].Relation)
		if b.config.Split.EarlierRules { // the other rows avoid these, and so depend on them
			s := apart.newSampler(rewiredSpace(b.Schema, b.cold, shuffled(group, rng), rng), rng, admits, b.paths)
			s.takeTurns(len(group))
			matched = append(matched, s.pairs...)
			continue
		}
		made, left := apart.permuteTails(group, rng, admits)
		unmatched = append(unmatched, left...)
		for _, link := range made {
			matched = append(matched, link.Triple)
		}
	}
	return matched, unmatched
}

// permuteTails makes false links by exchanging the tails of one relation's positives, two at a time. So each node is
// an end of just as many false links as of the positives that took part. The others are left unmatched.
func (b *foldBuilder) permuteTails(
	positives []graph.Triple, rng *rand.Rand, admits func(graph.Triple) bool,
) (made []falseLink, unmatched []graph.Triple) {
	s := b.newSampler(space{relation: positives[0].Relation, typed: true}, rng, admits, b.paths)
	positives = shuffled(positives, rng)
	var groups [2][]int
	pairs, moved := make([]graph.Triple, len(positives)), make([]bool, len(positives))
	for i, t := range positives {
		var group int
		pairs[i], group = orient(b.Schema, b.cold, t, rng)
		groups[group] = append(groups[group], i)
	}
	exchange := func(i, j int) {
		one, other := s.pair(pairs[i].Head, pairs[j].Tail), s.pair(pairs[j].Head, pairs[i].Tail)
		if !s.free(one) || !s.free(other) || b.key(one) == b.key(other) || !b.paths.joins(one) || !b.paths.joins(other) {
			return
		}
		if moved[j] {
			delete(b.taken, b.key(b.Canonical(pairs[j])))
		}
		pairs[i].Tail, pairs[j].Tail = pairs[j].Tail, pairs[i].Tail
		moved[i], moved[j] = true, true
		b.use(one, other)
	}
	for _, group := range groups {
		for _, i := range group {
			for try := 0; try < triesPerTurn && !moved[i]; try++ {
				exchange(i, group[rng.IntN(len(group))])
			}
		}
	}
	for i, t := range positives {
		if moved[i] {
			made = append(made, falseLink{b.Canonical(pairs[i]), t, true})
		} else {
			unmatched = append(unmatched, t)
		}
	}
	return made, unmatched
}
