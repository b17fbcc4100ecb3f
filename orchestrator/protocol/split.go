package protocol

import "github.com/linklab/linklab/plugins/sdk"

// splitter is one kind of split. It holds out the test and validation positives, and then parts of the training
// positives in the same way, so that a learner's rows look like the test rows.
type splitter interface {
	// split divides the positives among the maker's sets of rows, and takes the held-out ones out of its graph.
	split(m *maker, positives []sdk.Triple) error
	// parts holds out up to count parts, of about want training positives in all. Each is made by [maker.newPart],
	// and has its positives as its training rows, and out of its graph.
	parts(m *maker, count, want int) []*maker
	// unit is what is held out as a whole.
	unit(m *maker) Unit
}

var splitters = map[SplitKind]splitter{
	Random:   randomSplitter{},
	KFold:    kfoldSplitter{},
	Given:    givenSplitter{},
	Time:     timeSplitter{},
	ColdHead: coldSplitter{},
	ColdTail: coldSplitter{},
}

// splitter is that of the split's kind. Co-occurrences are drawn by document in place of by pair. A pool has
// left the graph with its documents already.
func (m *maker) splitter() splitter {
	kind := m.config.Split.Kind
	if m.byDocument && m.config.Graph != WithoutExamples && (kind == Random || kind == KFold) {
		return documentSplitter{}
	}
	return splitters[kind]
}

// sizes are the numbers of test and validation positives that the spec asks for.
func (s Split) sizes(total int) (test, valid int, err error) {
	test, valid = s.Test.Of(total), s.Valid.Of(total)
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

// holdOut deals a set of rows its positives, and takes them out of the graph. Those of a pool are out already.
func (m *maker) holdOut(p *rowSet, d *stratifiedSampler, n int, covered bool) {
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

// shareNegatives gives each set of rows as large a share of the data's own negatives as it has of the positives.
func (m *maker) shareNegatives() {
	test, valid, train := float64(len(m.test.positives)), float64(len(m.valid.positives)), float64(len(m.train.positives))
	m.test.share, m.valid.share = test/(test+valid+train), valid/(valid+train)
}

// carveValidation takes the validation positives out of the training positives.
func (m *maker) carveValidation(n int) {
	d := m.stratified(m.train.positives, m.stream("validation"))
	m.holdOut(&m.valid, d, n, false)
	m.train.positives = d.rest()
	m.shareNegatives()
}
