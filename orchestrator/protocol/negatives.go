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

// imbalanceKey is the spec's key for the ratio of some rows.
func (m *maker) imbalanceKey(p *rowSet) string {
	switch {
	case m.config.Imbalance.Train == m.config.Imbalance.Test:
		return "imbalance"
	case p == &m.train:
		return "imbalance.train"
	}
	return "imbalance.test"
}

// blindToHeldOut has a rank's training negatives drawn without knowledge of the held-out rows. They are among a
// test pair's rivals, so if it were spared, a learner would find it as the pair that it never saw as false.
func (m *maker) blindToHeldOut() {
	if m.config.Task != Rank || !m.wantsRows() || m.config.Negatives == GivenNegatives {
		return
	}
	graph := m.graph.clone()
	outside := set{}
	if mode := m.mode(); mode == WithoutExamples || mode == ExamplesFromValid {
		outside = setOf(m.train.positives)
	}
	m.isTrue, m.taken = func(t sdk.Triple) bool { return outside[t] || graph.has(t) }, set{}
}

// addTrainingNegatives completes the training rows, or those of each part.
func (m *maker) addTrainingNegatives() error {
	if !m.wantsRows() {
		return nil
	}
	if m.parts == nil {
		m.keepConnected(&m.train)
		return m.addNegatives(&m.train, m.config.Imbalance.Train)
	}
	all := m.rowsOfParts()
	var sets []nodeLists
	for _, p := range m.parts {
		if m.paths != nil {
			p.paths = newPathFinder(p.graph, m.config.Connected)
			p.keepConnected(&p.train)
		}
		sets = append(sets, p.nodesFor(&p.train))
	}
	m.gatherParts()
	m.noteUnconnected(&m.train, all)
	return m.addNegativesIn(&m.train, sets, m.config.Imbalance.Train)
}

func (m *maker) addNegatives(p *rowSet, ratio Ratio) error {
	return m.addNegativesIn(p, []nodeLists{m.nodesFor(p)}, ratio)
}

// addNegativesIn gives some rows their negatives, each part under its own conditions.
func (m *maker) addNegativesIn(p *rowSet, parts []nodeLists, ratio Ratio) error {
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
	draws, positives, unsupplied := make([][]*draw, len(m.Relations)), len(p.positives), 0
	for _, part := range parts {
		drawn := filter(part.rows.positives, func(t sdk.Triple) bool { return !supplied[t.Relation] })
		if n := len(part.rows.positives) - len(drawn); n > 0 {
			if err := part.dealNegatives(part.rows, n, ratio); err != nil {
				return err
			}
		}
		for _, group := range byRelation(drawn) {
			draws[group[0].Relation] = append(draws[group[0].Relation], &draw{nodeLists: part, positives: group})
		}
		unsupplied += len(drawn)
	}
	if m.config.Negatives == GivenNegatives && unsupplied > 0 {
		m.notef("the data has no negatives for %d %s positives, so typed ones are drawn", unsupplied, p.name)
	}
	for _, ofRelation := range draws {
		if err := drawNegatives(ofRelation, cmp.Or(ratio, "1:1")); err != nil {
			return err
		}
	}
	if m.parts != nil {
		m.parts = filter(m.parts, func(part *maker) bool { return len(part.train.negatives) > 0 })
		m.gatherParts()
		want := ratio.times(len(p.positives))
		if m.config.Task != Rank && len(p.negatives) < want*99/100-len(m.parts)*len(m.targets) {
			m.notef("only %d of the %d training negatives that imbalance asks for are to be had", len(p.negatives), want)
		}
	}
	if len(p.negatives) == 0 && p != &m.valid && parts[0].rows.cover != nil && m.config.Negatives == GivenNegatives {
		return atKey("split.cover", "the %d %s positives get none of the data's negatives, as each has an end without an edge: "+
			"set split.cover: false", positives, p.name)
	}
	if len(p.negatives) == 0 && p != &m.valid {
		return atKey(m.imbalanceKey(p), "the %d %s positives get no negative: raise the ratio, hold out more, or choose other negatives", positives, p.name)
	}
	return nil
}

// fits reports whether a pair meets the conditions that the split puts on some rows' positives.
func (m *maker) fits(p *rowSet, t sdk.Triple) bool {
	return m.cold.fits(p, t) && (p.cover == nil || m.graph.hasEdge(t.Head) && m.graph.hasEdge(t.Tail))
}

// dealNegatives gives some rows the data's own negatives: as many as the ratio asks for or,
// without one, their share.
func (m *maker) dealNegatives(p *rowSet, positives int, ratio Ratio) error {
	stock := filter(m.negatives, func(t sdk.Triple) bool {
		return p.claims(t) && m.cold.fits(p, t) && !m.inUse(t) && m.paths.joins(t)
	})
	all := len(stock)
	stock = filter(stock, func(t sdk.Triple) bool { return m.fits(p, t) })
	if p == &m.test && len(stock) < all {
		m.notef("split.cover leaves out %d of the data's %d negatives, as it does positives: one of their ends has no edge; "+
			"split.cover: false keeps them", all-len(stock), all)
	}
	// The rows keep the data's own ratio, as far as that leaves enough for the other rows.
	const mostOverShare = 1.5
	want := nearest(p.share * min(float64(all), mostOverShare*float64(len(stock))))
	if ratio != "" {
		want = ratio.times(positives)
	}
	if ratio != "" && want > len(stock) && m.part == 0 {
		return atKey(m.imbalanceKey(p), "%s needs %d %s negatives, but the data has %d left for that part: "+
			"lower the ratio, remove it to use the data's own, or set negatives: typed", ratio, want, p.name, len(stock))
	}
	if rng := m.stream("given", p.name); p == &m.train {
		p.negatives = shuffled(stock, rng)[:min(want, len(stock))] // a prefix, so that ratios nest
	} else {
		p.negatives = m.stratified(stock, rng).deal(want, always)
	}
	m.use(p.negatives...)
	return nil
}
