package protocol

import (
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk"
)

func atLabels(format string, args ...any) error {
	return problem.AtKey("dataset.labels", format, args...)
}

// denoise makes a fold of the task denoise, whose rows of both classes are edges, real or made.
func (m *maker) denoise() (*Fold, error) {
	everyLink, _ := m.rows(m.Edges, m.targets, always)
	f := m.forgerOf(m.Graph, everyLink, func(t sdk.Triple) bool { return !m.isRestated(t) })
	made, err := m.annotate(f)
	if err != nil {
		return nil, err
	}
	overlap := m.overlap()
	labelled := set{}
	for _, p := range []rowSet{m.train, m.valid, m.test} {
		for _, t := range slices.Concat(p.positives, p.negatives) {
			labelled[m.key(t)] = true
		}
	}
	unlabelled := func(t sdk.Triple) bool { return !labelled[m.key(t)] }
	m.matchEdges(made[&m.test])
	if m.config.Unlabelled == NoEdges {
		m.graph.removeEdges(func(i int) bool { return some(m.twins(m.Edges.At(i)), m.isTarget) && unlabelled(m.Edges.At(i)) })
	} else {
		noise, err := f.forge(&rowSet{name: "unlabelled", positives: filter(everyLink, unlabelled)}, m.config.Noise)
		if err != nil {
			return nil, err
		}
		f.plant(noise)
	}
	if m.config.Unlabelled == AllEdges {
		f.plant(slices.Concat(made[&m.test], made[&m.valid]))
	}
	if err := m.placeTrainingEdges(f, made[&m.train]); err != nil {
		return nil, err
	}
	return m.fold(m.graph.edits(), overlap)
}

// annotate fills the sets of rows with labelled edges, and returns the made ones of each.
func (m *maker) annotate(f *forger) (made map[*rowSet][]forgery, err error) {
	labelled := len(m.positives)
	if !m.curated() {
		labelled = nearest(m.config.Labelled * float64(labelled))
	}
	if err := m.divide("true", m.positives, labelled, &m.train, &m.valid, &m.test); err != nil {
		return nil, err
	}
	if m.curated() {
		var train, valid, test rowSet
		err := m.divide("false", m.negatives, len(m.negatives), &train, &valid, &test)
		m.train.negatives, m.valid.negatives, m.test.negatives = train.positives, valid.positives, test.positives
		return nil, err
	}
	made = map[*rowSet][]forgery{}
	for _, p := range []*rowSet{&m.test, &m.valid, &m.train} {
		if made[p], err = f.forge(p, "1:1"); err != nil {
			return nil, err
		}
		for _, link := range made[p] {
			p.negatives = append(p.negatives, link.Triple)
		}
	}
	return made, nil
}

// divide labels n edges of a class, and deals them out as the positives of three sets of rows. Unless the
// graph is to hold all edges, the validation and test ones leave it.
func (m *maker) divide(class string, edges []sdk.Triple, n int, train, valid, test *rowSet) error {
	deal := func(p *rowSet, d *stratifiedSampler, n int) {
		if m.config.Unlabelled == AllEdges {
			p.positives = d.deal(n, always)
		} else {
			m.holdOut(p, d, n, m.config.Split.Cover && m.config.Unlabelled == UntestedEdges && m.config.Split.Kind == Random)
		}
	}
	left, right, _ := m.config.Annotation.parts()
	tested, key := nearest(float64(n)*right/(left+right)), "annotation"
	d := m.stratified(edges, m.stream("split", class))
	tests := d
	if m.config.Split.Kind == KFold {
		fold, others := m.kfold(m.stratified(edges, stream(m.request.Seed, everyRepeat, "labelled")).deal(n, always))
		tests, d = m.stratified(fold, d.rng), m.stratified(others, d.rng)
		tested, key = len(fold), "split.repeats"
	}
	if tested == 0 || tested >= n {
		return atKey(key, "%d of the %d edges labelled %s are tested, but training and test each need some: change this, or label more edges", tested, n, class)
	}
	validated := m.validatedOf(n, n-tested)
	if validated >= n-tested {
		return atKey("split.valid", "%d validation edges leave none of the %d training edges labelled %s: lower it", validated, n-tested, class)
	}
	deal(test, tests, tested)
	deal(valid, d, validated)
	train.positives, train.cover = m.stratified(d.rest(), d.rng).deal(n-tested-validated, always), valid.cover
	return checkCover(d, len(test.positives)+len(valid.positives), tested+validated)
}

// validatedOf is how many of a class's labelled edges are for validation. A share takes at most
// half of the training part; a count is that of the true edges, which the false ones follow.
func (m *maker) validatedOf(labelled, training int) int {
	valid := m.config.Split.Valid
	switch {
	case valid < 1:
		return min(valid.Of(labelled), training/2)
	case m.curated():
		return nearest(float64(valid) * float64(labelled) / float64(len(m.positives)))
	}
	return valid.Of(labelled)
}

// matchEdges finds the matched negatives. Where the test positives are edges of the graph, pairs that
// are not would be told from them by that alone; only false edges made of their ends will do.
func (m *maker) matchEdges(made []forgery) {
	switch {
	case !m.curated() && m.config.NoiseKind == DegreeNoise:
		models := set{}
		for _, link := range made {
			if link.matched {
				m.matched, models[link.model] = append(m.matched, link.Triple), true
			}
		}
		m.unmatched = filter(m.test.positives, func(t sdk.Triple) bool { return !models[t] })
	case m.config.Unlabelled != AllEdges:
		m.match(m.inUse)
	default:
		m.notef("matched_auroc is undefined: the test edges are in the graph, and pairs made of their ends are not")
	}
}

// placeTrainingEdges settles which training edges are in the graph and which are rows.
func (m *maker) placeTrainingEdges(f *forger, made []forgery) error {
	if m.request.Learner && m.mode() == TrainGraph && m.config.Unlabelled == AllEdges {
		f.plant(made)
		return nil
	}
	m.graph.remove(m.train.negatives...)
	all := len(m.train.positives)
	if err := m.holdOutRows(); err != nil {
		return err
	}
	d, perPositive := m.stratified(m.train.negatives, m.stream("false rows")), float64(len(m.train.negatives))/float64(all)
	dealFalseRows := func(p *rowSet) { p.negatives = d.deal(max(1, nearest(perPositive*float64(len(p.positives)))), always) }
	switch {
	case m.mode() == Disjoint:
		dealFalseRows(&m.train)
	case m.mode() == Rotate && m.curated():
		for _, p := range m.parts {
			dealFalseRows(&p.train)
		}
		m.gatherParts()
	case m.mode() == Rotate:
		return m.forgeForParts(f)
	}
	return nil
}

// forgeForParts makes each part's false rows anew, of its own positives, as those of the test were made.
func (m *maker) forgeForParts(f *forger) error {
	for _, t := range m.train.negatives {
		delete(m.taken, m.key(t))
	}
	for _, p := range m.parts {
		own := *f
		own.maker = p
		made, err := own.forge(&p.train, "1:1")
		if err != nil {
			return err
		}
		for _, link := range made {
			p.train.negatives = append(p.train.negatives, link.Triple)
		}
	}
	m.gatherParts()
	return nil
}
