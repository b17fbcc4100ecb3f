package protocol

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// givenSplitter takes the dataset's own splits as they are.
type givenSplitter struct{}

func (givenSplitter) unit(*foldBuilder) Unit { return UnknownUnit }

// parts leaves each node an edge if the given split did, but for a stray test pair in a hundred.
func (givenSplitter) parts(b *foldBuilder, count, want int) []*foldBuilder {
	return b.partsByPair(count, want, b.config.Split.Cover && 100*b.unseen() < len(b.test.positives))
}

// givenSplits are the dataset's own splits that list a triple.
func (s *source) givenSplits(t graph.Triple) datasets.Split {
	if i, found := s.Edges.Search(t); found {
		return s.Splits[i]
	}
	return 0
}

func (givenSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	valid := b.config.Split.Valid.Of(len(positives))
	sets := map[datasets.Split]*rowSet{datasets.Train: &b.train, datasets.Valid: &b.valid, datasets.Test: &b.test}
	for _, t := range positives {
		splits := b.givenSplits(t)
		for split := datasets.Train; split <= datasets.Test; split <<= 1 {
			if splits&split != 0 {
				sets[split].positives = append(sets[split].positives, t)
			}
		}
	}
	if len(b.test.positives) == 0 || len(b.train.positives) == 0 {
		return atKey("split.kind", "the given splits have %d training and %d test positives of these relations: give both, "+
			"or use random",
			len(b.train.positives), len(b.test.positives))
	}
	b.train.eligible = b.eligibleIn(datasets.Train)
	b.valid.eligible = b.eligibleIn(datasets.Valid)
	b.test.eligible = b.eligibleIn(datasets.Test)
	b.valid.share = 1
	if len(b.valid.positives) == 0 && valid > 0 {
		if valid >= len(b.train.positives) {
			return atKey("split.valid", "%d validation pairs leave none of the %d training positives: lower it",
				valid, len(b.train.positives))
		}
		b.carveValidation(valid)
		b.valid.eligible = b.train.eligible
		b.notef("the dataset has no validation split, so %d of its training positives serve as one (split.valid)", valid)
	}
	b.test.share = 1
	return nil
}

// takeRowsFromValid makes training rows of a part of the given validation split, for all methods alike.
func (b *foldBuilder) takeRowsFromValid() error {
	all := len(b.valid.positives)
	want := b.config.examplesOf(all)
	if want >= all {
		return atKey("examples", "%d examples leave none of the %d validation positives: give a smaller share, such as 0.5",
			want, all)
	}
	d := b.stratified(b.valid.positives, b.stream("rows"))
	b.train.positives = d.take(want, func(t graph.Triple) bool { return b.givenSplits(t)&datasets.Test == 0 })
	b.valid.positives = d.rest()
	b.train.eligible = b.valid.eligible
	b.valid.share *= float64(len(b.valid.positives)) / float64(all)
	b.notef("%d of the %d validation positives are training rows instead (graph: %s)",
		len(b.train.positives), all, ExamplesFromValid)
	return nil
}

// eligibleIn picks the data's negatives of a given split, or is nil if it has none. A negative that is
// listed in several splits belongs to the last.
func (b *foldBuilder) eligibleIn(split datasets.Split) func(graph.Triple) bool {
	eligible := func(t graph.Triple) bool {
		i, _ := b.Negatives.Search(t)
		return bits.Len8(b.NegativeSplits[i]) == bits.Len8(split)
	}
	if b.NegativeSplits == nil || !slices.ContainsFunc(b.negatives, eligible) {
		return nil
	}
	return eligible
}
