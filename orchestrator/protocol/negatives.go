package protocol

import (
	"cmp"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// addHeldOutNegatives completes the test and validation rows.
func (b *foldBuilder) addHeldOutNegatives() error {
	if len(b.test.positives) == 0 {
		return atKey("connected", "no test positive is joined by a path of at most %d edges: raise the length, "+
			"or remove the key", b.config.Connected)
	}
	if b.config.Task == Rank && b.config.Connected > 0 {
		b.notef("with connected, a path joins each answer but not each candidate, so ranks favour methods that use paths")
	}
	b.noteUntested()
	if b.config.Task != Rank {
		if err := b.addHeldOut(&b.test); err != nil {
			return err
		}
		b.match(b.isGivenElsewhere)
	}
	if len(b.valid.positives) == 0 {
		return nil
	}
	return b.addHeldOut(&b.valid)
}

// isGivenElsewhere reports whether the data's own negatives hold a link that the test rows do not.
func (b *foldBuilder) isGivenElsewhere(t graph.Triple) bool { return b.isGiven(t) && !b.inUse(t) }

// isGiven reports whether a link is among the data's own negatives, where these are in use.
func (b *foldBuilder) isGiven(t graph.Triple) bool {
	return b.config.Negatives == GivenNegatives && some(b.twins(t), func(twin graph.Triple) bool {
		return b.Negatives.Contains(twin) || b.Labels.Contains(twin)
	})
}

// imbalanceKey is the spec's key for the ratio of some rows.
func (b *foldBuilder) imbalanceKey(p *rowSet) string {
	switch {
	case b.config.Imbalance.Train == b.config.Imbalance.Test:
		return "imbalance"
	case p == &b.train:
		return "imbalance.train"
	}
	return "imbalance.test"
}

// blindToHeldOut has training negatives drawn without knowledge of the held-out rows, where they are among a
// test pair's candidates. If it were spared, a learner would find it as the pair that it never saw as false.
func (b *foldBuilder) blindToHeldOut() {
	if !b.config.ranksTrainingPairs() || !b.wantsRows() || b.config.Negatives == GivenNegatives {
		return
	}
	edited := b.graph.clone()
	outside := set{}
	if mode := b.mode(); mode == WithoutExamples || mode == ExamplesFromValid {
		outside = setOf(b.train.positives)
	}
	b.isTrue = func(t graph.Triple) bool { return outside[t] || edited.has(t) }
	b.taken, b.blind = set{}, true
	if b.config.Task == Classify && b.request.Learner {
		b.notef("protocol.metrics ranks all candidates, so training negatives may be held-out positives; " +
			"a learner's auroc and auprc can be higher without that key")
	}
}

// addTrainingNegatives completes the training rows, or those of each part.
func (b *foldBuilder) addTrainingNegatives() error {
	if !b.wantsRows() {
		return nil
	}
	if b.parts == nil {
		b.keepConnected(&b.train)
		return b.addNegatives(&b.train, b.trainingRatio())
	}
	all := b.rowsOfParts()
	var sets []nodeLists
	for _, p := range b.parts {
		if b.paths != nil {
			p.paths = newPathFinder(p.graph, b.config.Connected)
			p.keepConnected(&p.train)
		}
		sets = append(sets, p.nodesFor(&p.train))
	}
	b.gatherParts()
	b.noteUnconnected(&b.train, all)
	return b.addNegativesIn(&b.train, sets, b.trainingRatio())
}

func (b *foldBuilder) addNegatives(p *rowSet, ratio Ratio) error {
	return b.addNegativesIn(p, []nodeLists{b.nodesFor(p)}, ratio)
}

// addNegativesIn gives some rows their negatives, each part under its own conditions.
func (b *foldBuilder) addNegativesIn(p *rowSet, parts []nodeLists, ratio Ratio) error {
	if len(p.positives) == 0 {
		return atKey("connected", "no %s positive is joined by a path of at most %d edges: raise the length, "+
			"or remove the key", p.name, b.config.Connected)
	}
	if want := ratio.times(len(p.positives)); want > mostDrawn {
		return atKey(b.imbalanceKey(p), "%s asks for %d %s negatives, and the limit is %d: lower the ratio",
			ratio, want, p.name, mostDrawn)
	}
	// A relation without negatives of its own gets drawn ones, or else it would give its label away.
	supplied := make([]bool, len(b.Relations))
	if b.config.Negatives == GivenNegatives && p.eligible != nil {
		for _, t := range b.negatives {
			supplied[t.Relation] = true
		}
	}
	draws := make([][]*draw, len(b.Relations))
	positives := len(p.positives)
	unsupplied := 0
	for _, part := range parts {
		drawn := filter(part.rows.positives, func(t graph.Triple) bool { return !supplied[t.Relation] })
		if n := len(part.rows.positives) - len(drawn); n > 0 {
			if err := part.takeGivenNegatives(part.rows, n, ratio); err != nil {
				return err
			}
		}
		for _, group := range byRelation(drawn) {
			draws[group[0].Relation] = append(draws[group[0].Relation], &draw{nodeLists: part, positives: group})
		}
		unsupplied += len(drawn)
	}
	if b.config.Negatives == GivenNegatives && unsupplied > 0 {
		b.notef("the data has no negatives for %d %s positives, so typed ones are drawn", unsupplied, p.name)
	}
	for _, ofRelation := range draws {
		if err := drawNegatives(ofRelation, cmp.Or(ratio, "1:1")); err != nil {
			return err
		}
	}
	if b.parts != nil {
		b.parts = filter(b.parts, func(part *foldBuilder) bool { return len(part.train.negatives) > 0 })
		b.gatherParts()
		want := ratio.times(len(p.positives))
		short := len(p.negatives) < want*99/100-len(b.parts)*len(b.targets)
		if short && b.config.Task != Rank && !b.takesWhatIsFree(p) {
			b.notef("only %d of the %d training negatives that imbalance asks for are to be had", len(p.negatives), want)
		}
	}
	if len(p.negatives) == 0 && p != &b.valid && parts[0].rows.cover != nil && b.config.Negatives == GivenNegatives {
		return atKey("split.cover", "the %d %s positives get none of the data's negatives, "+
			"as each has an end without an edge: set split.cover: false", positives, p.name)
	}
	if len(p.negatives) == 0 && p != &b.valid {
		return atKey(b.imbalanceKey(p), "the %d %s positives get no negative: raise the ratio, hold out more, "+
			"or choose other negatives", positives, p.name)
	}
	return nil
}

// fits reports whether a pair meets the conditions that the split puts on some rows' positives.
func (b *foldBuilder) fits(p *rowSet, t graph.Triple) bool {
	return b.cold.fits(p, t) && p.cover.admits(b.graph, t.Head) && p.cover.admits(b.graph, t.Tail)
}

// takeGivenNegatives gives some rows the data's own negatives: as many as the ratio asks for or,
// without one, their share.
func (b *foldBuilder) takeGivenNegatives(p *rowSet, positives int, ratio Ratio) error {
	available := filter(b.negatives, func(t graph.Triple) bool {
		return p.eligible(t) && b.cold.fits(p, t) && !b.inUse(t) && b.paths.joins(t)
	})
	all := len(available)
	available = filter(available, func(t graph.Triple) bool { return b.fits(p, t) })
	if p == &b.test && len(available) < all {
		b.notef("split.cover leaves out %d of the data's %d negatives, as it does positives: one of their ends has no edge; "+
			"split.cover: false keeps them", all-len(available), all)
	}
	// The rows keep the data's own ratio, as far as that leaves enough for the other rows.
	const mostOverShare = 1.5
	want := nearest(p.share * min(float64(all), mostOverShare*float64(len(available))))
	if ratio != "" {
		want = ratio.times(positives)
	}
	if ratio != "" && want > len(available) && b.part == 0 {
		return atKey(b.imbalanceKey(p), "%s needs %d %s negatives, but the data has %d left for that part: "+
			"lower the ratio, remove it to use the data's own, or set negatives: typed", ratio, want, p.name, len(available))
	}
	if rng := b.stream("given", p.name); p == &b.train {
		p.negatives = shuffled(available, rng)[:min(want, len(available))] // a prefix, so that ratios nest
	} else {
		p.negatives = b.stratified(available, rng).take(want, always)
	}
	b.use(p.negatives...)
	return nil
}
