package protocol

import "github.com/linklab/linklab/plugins/sdk/graph"

// draw is the drawing of negatives for one relation's positives in one set of rows.
type draw struct {
	nodeLists
	positives []graph.Triple
	sampler   *sampler
	// want is how many the sampler is to find, and fromPool how many more the pool had.
	want, fromPool int
}

// drawNegatives draws one relation's negatives for the parts of some rows. The parts take turns, so that they
// share scarce pairs fairly, and the negatives of a lower ratio are among those of a higher one.
func drawNegatives(draws []*draw, ratio Ratio) error {
	for _, d := range draws {
		d.start(ratio)
	}
	for {
		var next *draw
		for _, d := range draws {
			if len(d.sampler.pairs) < d.want && !d.sampler.exhausted && (next == nil || d.progress() < next.progress()) {
				next = d
			}
		}
		if next == nil {
			break
		}
		next.sampler.fill(len(next.sampler.pairs) + 1)
	}
	for _, d := range draws {
		if err := d.finish(ratio); err != nil {
			return err
		}
	}
	return nil
}

func (d *draw) progress() float64 { return float64(len(d.sampler.pairs)+1) / float64(len(d.positives)) }

func (d *draw) kind() NegativeKind {
	// Negatives with the positives' own degrees would teach the baseline nothing, though a rank is among all candidates.
	teachesNothing := d.config.Negatives == DegreeNegatives && d.request.Baseline && d.rows == &d.train
	if d.config.Negatives == GivenNegatives || teachesNothing {
		return TypedNegatives
	}
	return d.config.Negatives
}

func (d *draw) start(ratio Ratio) {
	relation, kind := d.positives[0].Relation, d.kind()
	fromPool := d.takeFromPool(d.rows, relation, ratio.times(len(d.positives)))
	d.rows.negatives = append(d.rows.negatives, fromPool...)
	d.want, d.fromPool = ratio.times(len(d.positives))-len(fromPool), len(fromPool)
	rng := d.stream("negatives", d.rows.name, relation)
	if d.pool != nil && d.rows == &d.train {
		rng = stream(d.request.Seed, everyRepeat, "more negatives", relation) // the same pairs again keep the pool small
	}
	if kind == CorruptNegatives || kind == DegreeNegatives {
		d.positives = shuffled(d.positives, rng)
	}
	d.sampler = d.newSampler(d.space(kind, d.positives, rng), rng, d.admits, d.paths)
	d.sampler.exhausted = !d.makesDo() && d.sampler.hopeless(d.want)
}

func (d *draw) admits(t graph.Triple) bool {
	// Were a relation and its inverse to compete for training negatives, ratios would not nest.
	competes := func(twin graph.Triple) bool {
		return d.rows == &d.train && twin.Relation != t.Relation && d.isTarget(twin)
	}
	if !d.rows.hasEnds(t) || !d.blind && d.inHeldOutPart(t) {
		return false
	}
	return d.fits(d.rows, t) && d.leads(t, competes) && !d.isGiven(t) && !d.isRestated(t) &&
		!d.isUntested(d.rows, t)
}

// isRestated reports whether a pair has an edge of a relation that restates its own. No held-out positive has
// one any more, so no negative may.
func (b *foldBuilder) isRestated(t graph.Triple) bool {
	return some(b.restatements(t), func(other graph.Triple) bool { return b.isTrue(other) || b.noise[b.key(other)] })
}

// makesDo says that too few free pairs are no error. A rank does not depend on their number, and nor does the test
// of a learner that has all training positives as rows.
func (d *draw) makesDo() bool {
	return d.config.Task == Rank || d.part > 0 || d.takesWhatIsFree(d.rows)
}

func (d *draw) finish(ratio Ratio) error {
	found := len(d.sampler.pairs)
	if found >= d.want || d.makesDo() {
		d.rows.negatives = append(d.rows.negatives, d.sampler.pairs...)
		d.sampler = nil // with its copy of the pairs
		return nil
	}
	if d.sampler.hopeless(d.want) {
		found = d.sampler.size()
	}
	return atKey(d.imbalanceKey(d.rows), "too few negatives: at %s the %d %s positives of %q need %d, "+
		"but at most %d %s pairs are free: %s",
		ratio, len(d.positives), d.rows.name, d.Relations[d.sampler.relation].Display(),
		d.fromPool+d.want, d.fromPool+found, d.kind(), d.advice())
}

func (d *draw) advice() string {
	switch kind := d.kind(); {
	case d.paths != nil:
		return "lower the ratio, or raise connected"
	case len(d.restating[d.sampler.relation]) > 0:
		return "lower the ratio, or name the relations that restate it in protocol.evidence"
	case kind == DegreeNegatives:
		return "lower the ratio, leave the relation out of protocol.relations, or set negatives: typed"
	case kind == AnyNegatives:
		return "lower the ratio"
	}
	return "lower the ratio, or set negatives: any"
}
