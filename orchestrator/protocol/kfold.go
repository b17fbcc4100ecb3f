package protocol

import "github.com/linklab/linklab/plugins/sdk"

// kfoldSplitter tests each positive in one of the repeats.
type kfoldSplitter struct{}

func (kfoldSplitter) unit(*maker) Unit { return PairUnit }

func (kfoldSplitter) split(m *maker, positives []sdk.Triple) error {
	_, valid, err := m.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	m.test.positives, m.train.positives = m.kfold(positives)
	m.holdOutAll(m.test.positives)
	m.carveValidation(valid)
	m.foldNegatives()
	return nil
}

func (kfoldSplitter) parts(m *maker, count, want int) []*maker {
	return m.partsByPair(count, want, false)
}

// foldNegatives has each of the data's own negatives tested in one of the repeats.
func (m *maker) foldNegatives() {
	fold, _ := m.kfold(m.negatives)
	tested := setOf(fold)
	m.test.claims, m.test.share = func(t sdk.Triple) bool { return tested[t] }, 1
}

// kfold gives this repeat's one of the equal, stratified folds of a list, and the others.
func (m *maker) kfold(list []sdk.Triple) (fold, others []sdk.Triple) {
	folds, before := m.config.Split.Repeats, 0
	d := m.stratified(list, stream(m.request.Seed, everyRepeat, "kfold"))
	for _, stratum := range d.strata {
		// upTo counts the triples of the earlier folds, were all strata dealt in turn as one.
		upTo := func(k, n int) int { return n/folds*k + min(n%folds, k) }
		from := upTo(m.request.Repeat, before+len(stratum)) - upTo(m.request.Repeat, before)
		to := upTo(m.request.Repeat+1, before+len(stratum)) - upTo(m.request.Repeat+1, before)
		fold = append(fold, stratum[from:to]...)
		others = append(append(others, stratum[:from]...), stratum[to:]...)
		before += len(stratum)
	}
	return d.withFollowers(fold), d.withFollowers(others)
}
