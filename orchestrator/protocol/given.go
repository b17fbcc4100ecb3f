package protocol

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// givenSplitter takes the dataset's own splits as they are.
type givenSplitter struct{}

func (givenSplitter) unit(*maker) Unit { return UnknownUnit }

// parts leaves each node an edge if the given split did, but for a stray test pair in a hundred.
func (givenSplitter) parts(m *maker, count, want int) []*maker {
	return m.partsByPair(count, want, m.config.Split.Cover && 100*m.unseen() < len(m.test.positives))
}

// givenSplits are the dataset's own splits that list a triple.
func (s *source) givenSplits(t sdk.Triple) datasets.Split {
	if i, found := s.Edges.Search(t); found {
		return s.Splits[i]
	}
	return 0
}

func (givenSplitter) split(m *maker, positives []sdk.Triple) error {
	valid := m.config.Split.Valid.Of(len(positives))
	sets := map[datasets.Split]*rowSet{datasets.Train: &m.train, datasets.Valid: &m.valid, datasets.Test: &m.test}
	for _, t := range positives {
		splits := m.givenSplits(t)
		for split := datasets.Train; split <= datasets.Test; split <<= 1 {
			if splits&split != 0 {
				sets[split].positives = append(sets[split].positives, t)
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
	d := m.stratified(m.valid.positives, m.stream("rows"))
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
