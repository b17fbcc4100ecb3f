package protocol

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// split divides the positives among the parts, and takes the held-out ones out of the graph.
func (m *maker) split(positives []sdk.Triple) error {
	s, total := m.config.Split, len(positives)
	test, valid := s.Test.Of(total), s.Valid.Of(total)
	switch s.Kind {
	case Given:
		return m.splitAsGiven(positives, valid)
	case KFold:
		if total < s.Repeats {
			return atKey("split.repeats", "%d positives cannot fill %d folds: lower the number", total, s.Repeats)
		}
		test = (total + s.Repeats - 1) / s.Repeats
	}
	if test == 0 {
		return atKey("split.test", "%v of %d positives leaves no test pair: raise the share, or give a count", s.Test, total)
	}
	if test+valid >= total {
		return atKey("split.test", "%d test and %d validation pairs leave none of the %d positives to train on: lower split.test or split.valid", test, valid, total)
	}
	switch s.Kind {
	case KFold:
		m.splitInFolds(positives, valid)
		return nil
	case Time:
		return m.splitByTime(positives, test, valid)
	case ColdHead, ColdTail:
		return m.splitCold(positives, test, valid)
	}
	return m.splitAtRandom(positives, test, valid)
}

// holdOut deals a part its positives, and takes them out of the graph. Those of a pool are out already.
func (m *maker) holdOut(p *part, d *deck, n int, covered bool) {
	take := always[sdk.Triple]
	if m.pool == nil {
		p.cover = m.graph.coverIf(covered)
		take = m.graph.remover(p.cover)
	}
	p.positives = d.deal(n, take)
}

func (m *maker) holdOutAll(list []sdk.Triple) {
	if m.pool == nil {
		m.graph.remove(list...)
	}
}

func (m *maker) splitAtRandom(positives []sdk.Triple, test, valid int) error {
	d := m.deckOf(positives, m.stream("split"))
	m.holdOut(&m.test, d, test, m.config.Split.Cover)
	m.holdOut(&m.valid, d, valid, m.config.Split.Cover)
	m.train.positives = d.rest()
	m.shareNegatives()
	return checkCover(len(m.test.positives)+len(m.valid.positives), test+valid)
}

// shareNegatives gives each part as large a share of the data's own negatives as it has of the positives.
func (m *maker) shareNegatives() {
	test, valid, train := float64(len(m.test.positives)), float64(len(m.valid.positives)), float64(len(m.train.positives))
	m.test.share, m.valid.share = test/(test+valid+train), valid/(valid+train)
}

// carveValidation takes the validation positives out of the training positives.
func (m *maker) carveValidation(n int) {
	d := m.deckOf(m.train.positives, m.stream("validation"))
	m.holdOut(&m.valid, d, n, false)
	m.train.positives = d.rest()
	m.shareNegatives()
}

func (m *maker) splitInFolds(positives []sdk.Triple, valid int) {
	m.test.positives, m.train.positives = m.kfold(positives)
	m.holdOutAll(m.test.positives)
	m.carveValidation(valid)
	fold, _ := m.kfold(m.negatives)
	tested := setOf(fold)
	m.test.claims, m.test.share = func(t sdk.Triple) bool { return tested[t] }, 1
}

// givenSplits are the dataset's own splits that list a triple.
func (s *source) givenSplits(t sdk.Triple) datasets.Split {
	if i, found := s.Edges.Search(t); found {
		return s.Splits[i]
	}
	return 0
}

func (m *maker) splitAsGiven(positives []sdk.Triple, valid int) error {
	parts := map[datasets.Split]*part{datasets.Train: &m.train, datasets.Valid: &m.valid, datasets.Test: &m.test}
	for _, t := range positives {
		splits := m.givenSplits(t)
		for split := datasets.Train; split <= datasets.Test; split <<= 1 {
			if splits&split != 0 {
				parts[split].positives = append(parts[split].positives, t)
			}
		}
	}
	if len(m.test.positives) == 0 || len(m.train.positives) == 0 {
		return atKey("split.kind", "the given splits have %d training and %d test positives of these relations: give both, or use random",
			len(m.train.positives), len(m.test.positives))
	}
	m.train.claims, m.valid.claims, m.test.claims = m.claimsOf(datasets.Train), m.claimsOf(datasets.Valid), m.claimsOf(datasets.Test)
	m.valid.share = 1
	if len(m.valid.positives) == 0 && valid > 0 {
		if valid >= len(m.train.positives) {
			return atKey("split.valid", "%d validation pairs leave none of the %d training positives: lower it", valid, len(m.train.positives))
		}
		m.carveValidation(valid)
		m.valid.claims = m.train.claims
		m.notef("the dataset has no validation split, so %d of its training positives serve as one (split.valid)", valid)
	}
	m.test.share = 1
	return nil
}

// takeRowsFromValid makes training rows of a part of the given validation split, for all methods alike.
func (m *maker) takeRowsFromValid() error {
	all := len(m.valid.positives)
	want := m.config.examplesOf(all)
	if want >= all {
		return atKey("examples", "%d examples leave none of the %d validation positives: give a smaller share, such as 0.5", want, all)
	}
	d := m.deckOf(m.valid.positives, m.stream("rows"))
	m.train.positives = d.deal(want, func(t sdk.Triple) bool { return m.givenSplits(t)&datasets.Test == 0 })
	m.valid.positives = d.rest()
	m.train.claims = m.valid.claims
	m.valid.share *= float64(len(m.valid.positives)) / float64(all)
	m.notef("%d of the %d validation positives are training rows instead (graph: %s)", len(m.train.positives), all, ExamplesFromValid)
	return nil
}

// claimsOf picks the data's negatives of a given split, or is nil if it has none. A negative that is
// listed in several splits belongs to the last.
func (m *maker) claimsOf(split datasets.Split) func(sdk.Triple) bool {
	claims := func(t sdk.Triple) bool {
		i, _ := m.Negatives.Search(t)
		return bits.Len8(m.NegativeSplits[i]) == bits.Len8(split)
	}
	if m.NegativeSplits == nil || !slices.ContainsFunc(m.negatives, claims) {
		return nil
	}
	return claims
}
