package protocol

import (
	"math"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// splitter is one kind of split. It holds out the test and validation positives, and then parts of the training
// positives in the same way, so that a learner's rows look like the test rows.
type splitter interface {
	// split divides the positives among the builder's sets of rows, and takes the held-out ones out of its graph.
	split(b *foldBuilder, positives []graph.Triple) error
	// parts holds out up to count parts, of about want training positives in all. Each is made by [foldBuilder.newPart],
	// and has its positives as its training rows, and out of its graph.
	parts(b *foldBuilder, count, want int) []*foldBuilder
	// unit is what is held out as a whole.
	unit(b *foldBuilder) Unit
}

var splitters = map[SplitKind]splitter{
	Random:    randomSplitter{},
	KFold:     kfoldSplitter{},
	Given:     givenSplitter{},
	Time:      timeSplitter{},
	ColdHead:  coldSplitter{},
	ColdTail:  coldSplitter{},
	ColdBoth:  coldSplitter{},
	Inductive: coldSplitter{},
}

// splitter is that of the split's kind. Co-occurrences are drawn by document in place of by pair. A pool has
// left the graph with its documents already.
func (b *foldBuilder) splitter() splitter {
	kind := b.config.Split.Kind
	if b.byDocument && b.config.Graph != WithoutExamples && (kind == Random || kind == KFold) {
		return documentSplitter{}
	}
	return splitters[kind]
}

// sizesTest reports whether `split.test` is in force, and no key that names what is tested.
func (s Split) sizesTest() bool { return s.Folds == 0 && s.TestNodes == "" && s.TestFrom == "" }

// sizes are the numbers of test and validation positives that the spec asks for. Under cold-both they are those
// that the held-out heads have, and the tails as well; a count is still of the pairs with both.
func (s Split) sizes(total int) (test, valid int, err error) {
	test, valid = s.Test.Of(total), s.Valid.Of(total)
	if !s.sizesTest() {
		test = 1
	}
	if s.Kind == ColdBoth && s.Test >= 1 {
		test = nearest(math.Sqrt(float64(test) * float64(total)))
	}
	if s.Kind == ColdBoth && s.Valid >= 1 {
		valid = nearest(math.Sqrt(float64(valid) * float64(total)))
	}
	if s.Kind == KFold {
		if total < s.Repeats {
			return 0, 0, atKey("split.repeats", "%d positives cannot fill %d folds: lower the number", total, s.Repeats)
		}
		test = (total + s.Repeats - 1) / s.Repeats
	}
	if test == 0 {
		err = atKey("split.test", "%v of %d positives leaves no test pair: raise the share, or give a count", s.Test, total)
	} else if test+valid >= total {
		err = atKey("split.test", "%d test and %d validation pairs leave none of the %d positives to train on: "+
			"lower split.test or split.valid", test, valid, total)
	}
	return test, valid, err
}

// holdOut gives a set of rows its positives, and takes them out of the graph. Those of a pool are out already.
func (b *foldBuilder) holdOut(p *rowSet, d *stratifiedSampler, n int, covered bool) {
	accept := always[graph.Triple]
	if b.pool == nil {
		p.cover = b.graph.coverIf(covered)
		accept = b.graph.remover(p.cover)
	}
	p.positives = d.take(n, accept)
}

func (b *foldBuilder) holdOutAll(list []graph.Triple) {
	if b.pool == nil {
		b.graph.remove(list...)
	}
}

// shareNegatives gives each set of rows as large a share of the data's own negatives as it has of the positives.
func (b *foldBuilder) shareNegatives() {
	test, valid, train := float64(len(b.test.positives)), float64(len(b.valid.positives)), float64(len(b.train.positives))
	b.test.share, b.valid.share = test/(test+valid+train), valid/(valid+train)
}

// carveValidation takes the validation positives out of the training positives.
func (b *foldBuilder) carveValidation(n int) {
	d := b.stratified(b.train.positives, b.stream("validation"))
	b.holdOut(&b.valid, d, n, false)
	b.train.positives = d.rest()
	b.shareNegatives()
}
