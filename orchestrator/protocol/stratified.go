package protocol

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// stratifiedSampler deals triples in random order, each relation in proportion. The links of one fact are dealt
// together: one of them stands for all.
type stratifiedSampler struct {
	strata [][]sdk.Triple // what is left of each relation
	sizes  []int          // how large each stratum was
	// followers are the links that go with the one that stands for their fact.
	followers map[sdk.Triple][]sdk.Triple
	// factsPerLink is 1 unless targets restate each other.
	factsPerLink float64
	// refused are the triples that came up and were not taken.
	refused []sdk.Triple
	// short says that a deal ran out of triples.
	short bool
	rng   *rand.Rand
}

func (m *maker) stratified(list []sdk.Triple, rng *rand.Rand) *stratifiedSampler {
	leaders, followers := m.graph.byFact(list)
	d := &stratifiedSampler{strata: byRelation(leaders), followers: followers, rng: rng}
	d.factsPerLink = float64(len(leaders)) / float64(max(len(list), 1))
	for i, stratum := range d.strata {
		d.strata[i] = m.pool.shuffled(stratum, rng)
		d.sizes = append(d.sizes, len(stratum))
	}
	return d
}

// byFact picks, by a hash, one link of a list for each fact, and gives it the others.
func (l links) byFact(list []sdk.Triple) (leaders []sdk.Triple, followers map[sdk.Triple][]sdk.Triple) {
	if len(l.restating) == 0 {
		return list, nil
	}
	listed := setOf(filter(list, func(t sdk.Triple) bool { return l.restating[t.Relation] != nil }))
	followers = map[sdk.Triple][]sdk.Triple{}
	led := set{}
	for _, t := range list {
		if !listed[t] {
			leaders = append(leaders, t)
		} else if !led[t] {
			group := filter(l.fact(t, nil), func(other sdk.Triple) bool { return listed[other] && !led[other] })
			slices.SortFunc(group, func(a, b sdk.Triple) int { return cmp.Compare(hashOf(a), hashOf(b)) })
			for _, link := range group {
				led[link] = true
			}
			leaders, followers[group[0]] = append(leaders, group[0]), group[1:]
		}
	}
	return leaders, followers
}

func (d *stratifiedSampler) withFollowers(leaders []sdk.Triple) []sdk.Triple {
	all := slices.Clip(leaders)
	if len(d.followers) > 0 {
		for _, t := range leaders {
			all = append(all, d.followers[t]...)
		}
	}
	return all
}

// deal gives about n triples that take accepts: just n, if each fact is one link and there are enough. Each
// relation gives its share, rounded up or down by lot; where one runs out, the others make up for it.
func (d *stratifiedSampler) deal(n int, take func(sdk.Triple) bool) []sdk.Triple {
	var hand []sdk.Triple
	n = max(nearest(float64(n)*d.factsPerLink), min(n, 1))
	for len(hand) < n {
		total := 0
		for i, stratum := range d.strata {
			if len(stratum) > 0 {
				total += d.sizes[i]
			}
		}
		if total == 0 {
			d.short = true
			break
		}
		want, carry := min(n-len(hand), total), d.rng.IntN(total)
		for i, stratum := range d.strata {
			if len(stratum) > 0 {
				carry += want * d.sizes[i]
				hand = d.dealFrom(i, carry/total, take, hand)
				carry %= total
			}
		}
	}
	return d.withFollowers(hand)
}

func (d *stratifiedSampler) dealFrom(stratum, n int, take func(sdk.Triple) bool, hand []sdk.Triple) []sdk.Triple {
	for ; n > 0 && len(d.strata[stratum]) > 0; d.strata[stratum] = d.strata[stratum][1:] {
		if t := d.strata[stratum][0]; take(t) {
			hand = append(hand, t)
			n--
		} else {
			d.refused = append(d.refused, t)
		}
	}
	return hand
}

// rest is all that was not dealt.
func (d *stratifiedSampler) rest() []sdk.Triple {
	return d.withFollowers(append(slices.Concat(d.strata...), d.refused...))
}
