package protocol

import (
	"fmt"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// AllPairs is the imbalance at which every free typed pair is a negative.
const AllPairs Ratio = "all"

const (
	// mostListedNegatives bounds the validation or test negatives that are rows under `imbalance: all`.
	mostListedNegatives = 100_000
	// mostTrainingNegatives bounds those of training, unless there are more positives.
	mostTrainingNegatives = 250_000
	// mostTypedPairs bounds the pairs that are gone through, each of which takes a bit.
	mostTypedPairs = 4_000_000_000
)

func (im Imbalance) takesAll() bool { return im.Train == AllPairs || im.Test == AllPairs }

func (c Config) validateAllPairs(m *mistakes) {
	if !c.Imbalance.takesAll() {
		return
	}
	m.when(c.Task == Rank, "imbalance", "a rank is taken among all candidates already: give a ratio, or remove this key")
	m.when(c.Negatives != "" && c.Negatives != TypedNegatives, "negatives",
		"imbalance: all takes every free typed pair: remove this key, or give a ratio")
}

// trainingRatio turns `all` into the highest ratio that the bound on training rows allows.
func (b *foldBuilder) trainingRatio() Ratio {
	if b.config.Imbalance.Train != AllPairs {
		return b.config.Imbalance.Train
	}
	each := max(mostTrainingNegatives/max(len(b.train.positives), 1), 1)
	if b.request.Baseline {
		each = min(each, mostBaselineNegatives)
	}
	return Ratio(fmt.Sprint("1:", each))
}

// takesWhatIsFree says that some rows get as many negatives as there are, up to their ratio.
func (b *foldBuilder) takesWhatIsFree(p *rowSet) bool {
	return p == &b.train && b.config.Imbalance.Train == AllPairs
}

// addAllNegatives gives the test or the validation rows every free pair of their part. The test rows come first.
func (b *foldBuilder) addAllNegatives(p *rowSet) error {
	p.holds = b.partOf(p)
	grids, err := b.typedGrids(p)
	if err != nil {
		return err
	}
	fitting := map[int32]graph.Fitting{}
	for _, relation := range b.targets {
		fitting[relation] = b.Fitting(relation)
	}
	competes := func(twin graph.Triple) bool {
		return b.isTarget(twin) && fitting[twin.Relation].Has(twin.Head, twin.Tail) && p.holds(twin)
	}
	admits := func(t graph.Triple) bool { return b.leads(t, competes) && !b.isRestated(t) && !b.isUntested(p, t) }
	for _, grid := range grids {
		s := b.newSampler(space{relation: grid.Relation, typed: true}, nil, admits, nil)
		grid.mark(func(t graph.Triple) bool { return t == b.Canonical(t) && p.holds(t) && s.free(t) && b.paths.joins(t) })
	}
	p.negatives, p.unlisted = grids.list(mostListedNegatives, b.streamOfSplit("listed", p.name))
	b.use(p.negatives...)
	if len(p.negatives) == 0 && p == &b.test {
		return atKey(b.imbalanceKey(p), "no free pair is left for the %d test positives: hold out more", len(p.positives))
	}
	return nil
}

// typedGrids has, for each target, an empty set over the nodes that may stand at the ends of some rows' negatives.
func (b *foldBuilder) typedGrids(p *rowSet) (grids PairSet, err error) {
	nodes, pairs := b.nodesFor(p), 0
	for _, relation := range b.targets {
		grid := &PairGrid{Relation: relation}
		for _, block := range nodes.typedPairs(relation) {
			grid.Heads = append(grid.Heads, block.heads...)
			grid.Tails = append(grid.Tails, block.tails...)
		}
		grid.Heads, grid.Tails = distinct(grid.Heads), distinct(grid.Tails)
		grids = append(grids, grid)
		pairs += len(grid.Heads) * len(grid.Tails)
	}
	if pairs > mostTypedPairs {
		return nil, atKey(b.imbalanceKey(p), "all would go through %d typed pairs, and the limit is %d: "+
			"give a ratio, or fewer relations", pairs, mostTypedPairs)
	}
	return grids, nil
}

// streamOfSplit is the same in all repeats that hold out the same positives.
func (b *foldBuilder) streamOfSplit(purpose ...any) *rand.Rand {
	if b.config.Split.SameEachRepeat() {
		return stream(b.request.Seed, everyRepeat, purpose...)
	}
	return b.stream(purpose...)
}

// partOf says which pairs belong to the test or the validation rows. In a cold split their nodes decide. Elsewhere
// a hash gives the rows as large a share of all pairs as they have of the positives.
func (b *foldBuilder) partOf(p *rowSet) func(graph.Triple) bool {
	if b.cold != nil {
		settled, rows := *b, *p
		return func(t graph.Triple) bool { return settled.fits(&rows, t) }
	}
	heldOut := func(p *rowSet) float64 {
		n := len(p.positives) + p.unconnected
		if p.cover != nil {
			n += p.cover.leftOut
		}
		return float64(n)
	}
	rng, positives := b.streamOfSplit("all", p.name), float64(len(b.positives))
	from, share, taken := 0.0, heldOut(p)/positives, b.test.holds
	switch {
	case p == &b.valid:
		share = heldOut(p) / (positives - heldOut(&b.test))
	case b.config.Split.Kind == KFold:
		rng, share = stream(b.request.Seed, everyRepeat, "all"), 1/float64(b.config.Split.Repeats)
		from = float64(b.request.Repeat) * share
	}
	salt, weights, links := rng.Uint64(), b.coverWeights(p.cover), b.links
	twinned := make([]bool, len(b.Relations))
	for relation := range twinned {
		twinned[relation] = b.hasTwins(int32(relation))
	}
	ownGraph, training := b.inference != nil && p == &b.test, b.train
	return func(t graph.Triple) bool {
		if ownGraph && !training.hasEnds(t) {
			return true
		}
		link := t
		if twinned[t.Relation] {
			link = links.key(t)
		}
		place := float64(rand.NewPCG(hashOf(link), salt).Uint64()>>11)/(1<<53) - from
		return 0 <= place && place < share*weights[t.Head]*weights[t.Tail] && (taken == nil || !taken(t))
	}
}

// coverWeights says of each node how often a cover lets it be the end of a positive, as [cover.thin] does.
func (b *foldBuilder) coverWeights(c *cover) []float64 {
	weights := slices.Repeat([]float64{1}, b.NumNodes())
	if c == nil {
		return weights
	}
	for node := range int32(len(weights)) {
		acceptProb, spared := c.acceptProb[node]
		switch {
		case !c.admits(b.graph, node):
			weights[node] = 0
		case spared:
			weights[node] = acceptProb
		}
	}
	return weights
}

// inHeldOutPart reports whether `imbalance: all` gives a link to the test or the validation rows.
func (b *foldBuilder) inHeldOutPart(t graph.Triple) bool {
	if b.test.holds == nil {
		return false
	}
	return some(b.twins(t), func(twin graph.Triple) bool {
		return b.isTarget(twin) && (b.test.holds(twin) || b.valid.holds != nil && b.valid.holds(twin))
	})
}

// addHeldOut gives the test or the validation rows their negatives.
func (b *foldBuilder) addHeldOut(p *rowSet) error {
	if b.config.Imbalance.Test == AllPairs {
		return b.addAllNegatives(p)
	}
	return b.addNegatives(p, b.config.Imbalance.Test)
}
