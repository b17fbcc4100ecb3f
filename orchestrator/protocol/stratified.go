package protocol

import (
	"cmp"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// stratifiedSampler draws triples without replacement, each relation in proportion to its size. The links of one
// fact are drawn together: one of them stands for all.
type stratifiedSampler struct {
	strata [][]graph.Triple // what is left of each relation
	sizes  []int            // how large each stratum was
	// sameFact has the links that go with the one that stands for their fact.
	sameFact map[graph.Triple][]graph.Triple
	// factsPerLink is 1 unless targets restate each other.
	factsPerLink float64
	// refused are the triples that came up and were not taken.
	refused []graph.Triple
	// short says that take ran out of triples.
	short bool
	rng   *rand.Rand
}

func (b *foldBuilder) stratified(list []graph.Triple, rng *rand.Rand) *stratifiedSampler {
	representatives, sameFact := b.graph.byFact(list)
	s := &stratifiedSampler{strata: byRelation(representatives), sameFact: sameFact, rng: rng}
	s.factsPerLink = float64(len(representatives)) / float64(max(len(list), 1))
	for i, stratum := range s.strata {
		s.strata[i] = b.pool.shuffled(stratum, rng)
		s.sizes = append(s.sizes, len(stratum))
	}
	return s
}

// byFact picks, by a hash, one link of a list for each fact, and gives it the others.
func (l links) byFact(list []graph.Triple) (representatives []graph.Triple, sameFact map[graph.Triple][]graph.Triple) {
	if len(l.restating) == 0 {
		return list, nil
	}
	listed := setOf(filter(list, func(t graph.Triple) bool { return l.restating[t.Relation] != nil }))
	sameFact = map[graph.Triple][]graph.Triple{}
	grouped := set{}
	for _, t := range list {
		if !listed[t] {
			representatives = append(representatives, t)
		} else if !grouped[t] {
			group := filter(l.fact(t, nil), func(other graph.Triple) bool { return listed[other] && !grouped[other] })
			slices.SortFunc(group, func(a, b graph.Triple) int { return cmp.Compare(hashOf(a), hashOf(b)) })
			for _, link := range group {
				grouped[link] = true
			}
			representatives = append(representatives, group[0])
			sameFact[group[0]] = group[1:]
		}
	}
	return representatives, sameFact
}

func (s *stratifiedSampler) withSameFacts(representatives []graph.Triple) []graph.Triple {
	all := slices.Clip(representatives)
	if len(s.sameFact) > 0 {
		for _, t := range representatives {
			all = append(all, s.sameFact[t]...)
		}
	}
	return all
}

// take gives about n triples that pass accept: just n, if each fact is one link and there are enough. Each
// relation gives its share, rounded up or down by lot; where one runs out, the others make up for it.
func (s *stratifiedSampler) take(n int, accept func(graph.Triple) bool) []graph.Triple {
	var taken []graph.Triple
	n = max(nearest(float64(n)*s.factsPerLink), min(n, 1))
	for len(taken) < n {
		total := 0
		for i, stratum := range s.strata {
			if len(stratum) > 0 {
				total += s.sizes[i]
			}
		}
		if total == 0 {
			s.short = true
			break
		}
		want, carry := min(n-len(taken), total), s.rng.IntN(total)
		for i, stratum := range s.strata {
			if len(stratum) > 0 {
				carry += want * s.sizes[i]
				taken = s.takeFrom(i, carry/total, accept, taken)
				carry %= total
			}
		}
	}
	return s.withSameFacts(taken)
}

func (s *stratifiedSampler) takeFrom(
	stratum, n int, accept func(graph.Triple) bool, taken []graph.Triple,
) []graph.Triple {
	for ; n > 0 && len(s.strata[stratum]) > 0; s.strata[stratum] = s.strata[stratum][1:] {
		if t := s.strata[stratum][0]; accept(t) {
			taken = append(taken, t)
			n--
		} else {
			s.refused = append(s.refused, t)
		}
	}
	return taken
}

// rest is all that was not taken.
func (s *stratifiedSampler) rest() []graph.Triple {
	return s.withSameFacts(append(slices.Concat(s.strata...), s.refused...))
}
