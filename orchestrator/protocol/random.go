package protocol

import "github.com/linklab/linklab/plugins/sdk"

// randomSplitter holds out the same share of each relation, drawn anew in each repeat.
type randomSplitter struct{}

func (randomSplitter) unit(*maker) Unit { return PairUnit }

func (randomSplitter) split(m *maker, positives []sdk.Triple) error {
	test, valid, err := m.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	d := m.stratified(positives, m.stream("split"))
	m.holdOut(&m.test, d, test, m.config.Split.Cover)
	m.holdOut(&m.valid, d, valid, m.config.Split.Cover)
	m.train.positives = d.rest()
	m.shareNegatives()
	return checkCover(d, len(m.test.positives)+len(m.valid.positives), test+valid)
}

func (randomSplitter) parts(m *maker, count, want int) []*maker {
	return m.partsByPair(count, want, m.config.Split.Cover && m.config.Unlabelled != NoEdges)
}
