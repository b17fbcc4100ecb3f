package protocol

import "github.com/linklab/linklab/plugins/sdk/graph"

// kfoldSplitter tests each positive in one of the repeats.
type kfoldSplitter struct{}

func (kfoldSplitter) unit(*foldBuilder) Unit { return PairUnit }

func (kfoldSplitter) split(b *foldBuilder, positives []graph.Triple) error {
	_, valid, err := b.config.Split.sizes(len(positives))
	if err != nil {
		return err
	}
	b.test.positives, b.train.positives = b.kfold(positives)
	b.holdOutAll(b.test.positives)
	b.carveValidation(valid)
	b.foldNegatives()
	return b.coverHeldOut()
}

func (kfoldSplitter) parts(b *foldBuilder, count, want int) []*foldBuilder {
	parts := b.partsByPair(count, want, false)
	for _, p := range parts {
		if b.config.Task != Denoise { // its false edges leave the graph as the true ones do
			p.coverRows(&p.train)
		}
	}
	return parts
}

// foldNegatives has each of the data's own negatives tested in one of the repeats.
func (b *foldBuilder) foldNegatives() {
	fold, _ := b.kfold(b.negatives)
	tested := setOf(fold)
	b.test.eligible = func(t graph.Triple) bool { return tested[t] }
	b.test.share = 1
}

// kfold gives this repeat's one of the equal, stratified folds of a list, and the others.
func (b *foldBuilder) kfold(list []graph.Triple) (fold, others []graph.Triple) {
	folds, before := b.config.Split.Repeats, 0
	d := b.stratified(list, stream(b.request.Seed, everyRepeat, "kfold"))
	for _, stratum := range d.strata {
		// upTo counts the triples of the earlier folds, were all strata taken in turn as one.
		upTo := func(k, n int) int { return n/folds*k + min(n%folds, k) }
		from := upTo(b.request.Repeat, before+len(stratum)) - upTo(b.request.Repeat, before)
		to := upTo(b.request.Repeat+1, before+len(stratum)) - upTo(b.request.Repeat+1, before)
		fold = append(fold, stratum[from:to]...)
		others = append(append(others, stratum[:from]...), stratum[to:]...)
		before += len(stratum)
	}
	return d.withSameFacts(fold), d.withSameFacts(others)
}
