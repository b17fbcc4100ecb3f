package protocol

import (
	"cmp"

	"github.com/linklab/linklab/plugins/sdk"
)

// addHeldOutNegatives completes the test and validation rows.
func (m *maker) addHeldOutNegatives() error {
	if len(m.test.positives) == 0 {
		return atKey("connected", "no test positive is joined by a path of at most %d edges: raise the length, or remove the key", m.config.Connected)
	}
	if m.config.Task != Rank {
		if err := m.addNegatives(&m.test, m.config.Imbalance.Test); err != nil {
			return err
		}
		m.match(m.isGivenElsewhere)
	}
	if len(m.valid.positives) == 0 {
		return nil
	}
	return m.addNegatives(&m.valid, m.config.Imbalance.Test)
}

// isGivenElsewhere reports whether the data's own negatives hold a link that the test rows do not.
func (m *maker) isGivenElsewhere(t sdk.Triple) bool { return m.isGiven(t) && !m.inUse(t) }

// isGiven reports whether a link is among the data's own negatives, where these are in use.
func (m *maker) isGiven(t sdk.Triple) bool {
	return m.config.Negatives == GivenNegatives && some(m.twins(t), func(twin sdk.Triple) bool {
		return m.Negatives.Contains(twin) || m.Labels.Contains(twin)
	})
}

// match makes a negative for each test positive out of their own ends, where one can be made. It
// may be a test negative too, but never a row of another part.
func (m *maker) match(barred func(sdk.Triple) bool) {
	apart := *m
	apart.taken = set{}
	admits := func(t sdk.Triple) bool { return !barred(t) && m.cold.fits(&m.test, t) }
	swapped, single := m.pool.swapTails(m.test.positives)
	m.matched = filter(swapped, admits)
	apart.use(m.matched...)
	for _, group := range byRelation(single) {
		rng := m.stream("matched", group[0].Relation)
		s := apart.sampler(rewiredSpace(m.Schema, m.cold, shuffled(group, rng), rng), rng, admits, m.paths)
		s.takeTurns(len(group))
		m.matched = append(m.matched, s.pairs...)
	}
	m.use(m.matched...)
}

// imbalanceKey is the spec's key for the ratio of a part.
func (m *maker) imbalanceKey(p *part) string {
	switch {
	case m.config.Imbalance.Train == m.config.Imbalance.Test:
		return "imbalance"
	case p == &m.train:
		return "imbalance.train"
	}
	return "imbalance.test"
}

func (m *maker) addNegatives(p *part, ratio Ratio) error {
	if len(p.positives) == 0 {
		return atKey("connected", "no %s positive is joined by a path of at most %d edges: raise the length, or remove the key", p.name, m.config.Connected)
	}
	if want := ratio.times(len(p.positives)); want > mostDrawn {
		return atKey(m.imbalanceKey(p), "%s asks for %d %s negatives, and the limit is %d: lower the ratio", ratio, want, p.name, mostDrawn)
	}
	// A relation without negatives of its own gets drawn ones, or else it would give its label away.
	supplied := make([]bool, len(m.Relations))
	if m.config.Negatives == GivenNegatives && p.claims != nil {
		for _, t := range m.negatives {
			supplied[t.Relation] = true
		}
	}
	unsupplied := filter(p.positives, func(t sdk.Triple) bool { return !supplied[t.Relation] })
	var err error
	if n := len(p.positives) - len(unsupplied); n > 0 {
		err = m.dealNegatives(p, n, ratio)
	}
	if err == nil && len(unsupplied) > 0 {
		err = m.drawNegatives(p, unsupplied, cmp.Or(ratio, "1:1"))
	}
	if err == nil && len(p.negatives) == 0 && p != &m.valid {
		return atKey(m.imbalanceKey(p), "the %d %s positives get no negative: raise the ratio, hold out more, or choose other negatives", len(p.positives), p.name)
	}
	return err
}

// fits reports whether a pair meets the conditions that the split puts on a part's positives.
func (m *maker) fits(p *part, t sdk.Triple) bool {
	return m.cold.fits(p, t) && (p.cover == nil || m.graph.hasEdge(t.Head) && m.graph.hasEdge(t.Tail))
}

// dealNegatives gives a part some of the data's own negatives: as many as the ratio asks for or,
// without one, the part's share.
func (m *maker) dealNegatives(p *part, positives int, ratio Ratio) error {
	stock := filter(m.negatives, func(t sdk.Triple) bool {
		return p.claims(t) && m.cold.fits(p, t) && !m.inUse(t) && m.paths.joins(t)
	})
	want := nearest(p.share * float64(len(stock)))
	if ratio != "" {
		want = ratio.times(positives)
	}
	stock = filter(stock, func(t sdk.Triple) bool { return m.fits(p, t) })
	if ratio != "" && want > len(stock) {
		return atKey(m.imbalanceKey(p), "%s needs %d %s negatives, but the data has %d left for that part: "+
			"lower the ratio, remove it to use the data's own, or set negatives: typed", ratio, want, p.name, len(stock))
	}
	if rng := m.stream("given", p.name); p == &m.train {
		p.negatives = shuffled(stock, rng)[:min(want, len(stock))] // a prefix, so that ratios nest
	} else {
		p.negatives = m.deckOf(stock, rng).deal(want, always)
	}
	m.use(p.negatives...)
	return nil
}

func (m *maker) drawNegatives(p *part, positives []sdk.Triple, ratio Ratio) error {
	kind, nodes := m.config.Negatives, m.nodesFor(p)
	if kind == GivenNegatives {
		kind = TypedNegatives
		m.notef("the data has no negatives for %d %s positives, so typed ones are drawn", len(positives), p.name)
	}
	admits := func(t sdk.Triple) bool {
		// Were a relation and its inverse to compete for training negatives, ratios would not nest.
		rival := func(twin sdk.Triple) bool { return p == &m.train && twin.Relation != t.Relation && m.isTarget(twin) }
		return m.fits(p, t) && m.leads(t, rival) && !m.isGiven(t)
	}
	for _, group := range byRelation(positives) {
		relation, want := group[0].Relation, ratio.times(len(group))
		stocked := m.takeStocked(p, relation, want)
		p.negatives = append(p.negatives, stocked...)
		if len(stocked) == want {
			continue
		}
		rng := m.stream("negatives", p.name, relation)
		if m.pool != nil && p == &m.train {
			rng = stream(m.request.Seed, everyRepeat, "more negatives", relation) // the same pairs again keep the pool small
		}
		if kind == CorruptNegatives || kind == DegreeNegatives {
			group = shuffled(group, rng)
		}
		s := m.sampler(nodes.space(kind, group, rng), rng, admits, m.paths)
		// A rank does not depend on the number of negatives, so it makes do with those that exist.
		if found := len(stocked) + s.fillExactly(want-len(stocked)); found < want && m.config.Task != Rank {
			return atKey(m.imbalanceKey(p), "too few negatives: at %s the %d %s positives of %q need %d, but at most %d %s pairs are free: %s",
				ratio, len(group), p.name, m.Relations[relation].Name, want, found, kind, m.adviceOnNegatives(kind))
		}
		p.negatives = append(p.negatives, s.pairs...)
	}
	return nil
}

func (m *maker) adviceOnNegatives(kind NegativeKind) string {
	switch {
	case m.paths != nil:
		return "lower the ratio, or raise connected"
	case kind == DegreeNegatives:
		return "lower the ratio, leave the relation out of protocol.relations, or set negatives: typed"
	case kind == AnyNegatives:
		return "lower the ratio"
	}
	return "lower the ratio, or set negatives: any"
}
