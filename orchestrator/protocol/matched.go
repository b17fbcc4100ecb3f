package protocol

import (
	"math/rand/v2"

	"github.com/linklab/linklab/plugins/sdk"
)

// match makes negatives of the test positives' own ends, for those positives that allow it. One may be a test
// negative too, but never a training or validation row.
func (m *maker) match(barred func(sdk.Triple) bool) {
	apart := *m
	apart.taken = set{}
	admits := func(t sdk.Triple) bool { return !barred(t) && m.cold.fits(&m.test, t) && !m.isRestated(t) }
	swapped, single := m.pool.swapTails(m.test.positives, admits)
	m.matched = swapped
	apart.use(m.matched...)
	for _, group := range byRelation(single) {
		made, unmatched := apart.permuteTails(group, m.stream("matched", group[0].Relation), admits)
		m.unmatched = append(m.unmatched, unmatched...)
		for _, link := range made {
			m.matched = append(m.matched, link.Triple)
		}
	}
	m.use(m.matched...)
}

// permuteTails makes false links by exchanging the tails of one relation's positives, two at a time. So each node is
// an end of just as many false links as of the positives that took part. The others are left unmatched.
func (m *maker) permuteTails(positives []sdk.Triple, rng *rand.Rand, admits func(sdk.Triple) bool) (made []forgery, unmatched []sdk.Triple) {
	s := m.newSampler(space{relation: positives[0].Relation, typed: true}, rng, admits, m.paths)
	positives = shuffled(positives, rng)
	var groups [2][]int
	pairs, moved := make([]sdk.Triple, len(positives)), make([]bool, len(positives))
	for i, t := range positives {
		var group int
		pairs[i], group = orient(m.Schema, m.cold, t, rng)
		groups[group] = append(groups[group], i)
	}
	exchange := func(i, j int) {
		one, other := s.pair(pairs[i].Head, pairs[j].Tail), s.pair(pairs[j].Head, pairs[i].Tail)
		if !s.free(one) || !s.free(other) || m.key(one) == m.key(other) || !m.paths.joins(one) || !m.paths.joins(other) {
			return
		}
		if moved[j] {
			delete(m.taken, m.key(m.Canonical(pairs[j])))
		}
		pairs[i].Tail, pairs[j].Tail = pairs[j].Tail, pairs[i].Tail
		moved[i], moved[j] = true, true
		m.use(one, other)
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
			made = append(made, forgery{m.Canonical(pairs[i]), t, true})
		} else {
			unmatched = append(unmatched, t)
		}
	}
	return made, unmatched
}
