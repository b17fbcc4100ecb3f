package protocol

import "github.com/linklab/linklab/plugins/sdk/graph"

// randomSplitter holds out the same share of each relation, drawn anew in each repeat.
type randomSplitter struct{}

func (randomSplitter) unit(*foldBuilder) Unit { return PairUnit }

func (randomSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	test, valid, err := b.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	d := b.stratified(positives, b.stream("split"))
	b.holdOut(&b.test, d, test, b.config.Split.Cover)
	b.holdOut(&b.valid, d, valid, b.config.Split.Cover)
	b.train.positives = d.rest()
	b.shareNegatives()
	return checkCover(d, len(b.test.positives)+len(b.valid.positives), test+valid)
}

func (randomSplitter) parts(b *foldBuilder, count, want int) []*foldBuilder {
	return b.partsByPair(count, want, b.config.Split.Cover && b.config.Unlabelled != NoEdges)
}
