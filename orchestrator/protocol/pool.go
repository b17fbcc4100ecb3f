package protocol

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// pool is what the repeats of `without-examples` share: one graph, and examples that each repeat
// only splits anew, so that their features are computed once.
//
// No example is an edge of that graph, and rows holds every row of every repeat. A pool never changes once it is made,
// so repeats may use it side by side. The methods that the other graph modes reach take a nil pool.
type pool struct {
	// base has made the graph. Each repeat starts from a copy of it.
	base      *foldBuilder
	edits     Edits
	positives []graph.Triple
	// negatives has, for each relation, those that repeats use before they draw any.
	negatives map[int32][]graph.Triple
	// swapPartners pairs (a,b) with (c,d). Both go to one split, so their matched negatives (a,d) and (c,b) are the
	// same in each repeat, and are extracted once.
	swapPartners map[graph.Triple]graph.Triple
	rows         graph.Triples // of all repeats
}

func foldFromPool(s *source, c Config, r Request) (*Fold, error) {
	p, err := remembered(s.Dataset, fmt.Sprintf("pool %d %#v", r.Seed, c.ForFold()), func() (*pool, error) {
		return newPool(s, c, r.Seed)
	})
	if err != nil {
		return nil, err
	}
	b, err := p.splitRepeat(r)
	if err != nil {
		return nil, err
	}
	f, err := b.fold(p.edits, b.overlap())
	if err == nil {
		f.Pool = p.rows
	}
	return f, err
}

func newPool(s *source, c Config, seed int64) (*pool, error) {
	b := newFoldBuilder(s, c, Request{Seed: seed, Repeat: everyRepeat})
	p := &pool{base: b}
	if err := p.choosePositives(); err != nil {
		return nil, err
	}
	if err := b.addNoise(); err != nil {
		return nil, err
	}
	p.edits = b.graph.edits()
	p.findSwapPartners()
	p.drawSharedNegatives()
	rows := set{}
	for repeat := range c.Repeats() {
		b, err := p.splitRepeat(Request{Seed: seed, Repeat: repeat, Rows: true})
		if err != nil {
			return nil, err
		}
		for _, t := range slices.Concat(b.matched, b.test.negatives, b.valid.negatives, b.train.negatives) {
			rows[t] = true
		}
	}
	p.rows = graph.SortedSet(slices.AppendSeq(slices.Clone(p.positives), maps.Keys(rows)))
	return p, nil
}

// choosePositives takes the pool's positives out of the graph.
func (p *pool) choosePositives() error {
	b, c := p.base, p.base.config
	candidates := b.positives
	var held []graph.Triple
	if c.Split.Kind == Given {
		candidates = filter(b.positives, b.trainsOnly)
		held = filter(b.positives, func(t graph.Triple) bool { return !b.trainsOnly(t) })
		b.graph.remove(held...)
	}
	want := c.examplesOf(len(candidates))
	if want > len(candidates) {
		return atKey("examples", "%d examples are more than the %d positives: lower the count, or give a share",
			want, len(candidates))
	}
	cover := b.graph.coverIf(c.Split.Cover && (c.Split.Kind == Random || c.Split.Kind == KFold) && want < len(candidates))
	d := b.stratified(candidates, b.stream("pool"))
	all := rowSet{name: "pooled", positives: d.take(want, b.graph.remover(cover))}
	if err := checkCover(d, len(all.positives), want); err != nil {
		return err
	}
	all.positives = append(all.positives, held...)
	if c.Split.Kind == Time { // settles the periods, and takes the future out of the graph
		first := *b
		first.pool = p
		if err := first.splitter().split(&first, all.positives); err != nil {
			return err
		}
		b.periods = first.periods
	}
	if c.Split.Kind != Given {
		b.dropDocumentsOf(slices.Concat(all.positives, b.negatives))
	}
	if c.Connected > 0 {
		b.paths = newPathFinder(b.graph, c.Connected)
		b.keepConnected(&all)
		if len(all.positives) == 0 {
			return atKey("connected", "no positive is joined by a path of at most %d edges once all examples "+
				"have left the graph: raise the length, or lower examples", c.Connected)
		}
	}
	p.positives = all.positives
	b.test.cover, b.valid.cover, b.train.cover = cover, cover, cover
	return nil
}

func (c Config) hasSwapPartners() bool {
	return c.Graph == WithoutExamples && c.Task != Rank && (c.Split.Kind == Random || c.Split.Kind == KFold)
}

// findSwapPartners pairs the positives that can swap tails.
func (p *pool) findSwapPartners() {
	b := p.base
	p.swapPartners = map[graph.Triple]graph.Triple{}
	if !b.config.hasSwapPartners() {
		return
	}
	admits := func(t graph.Triple) bool { return !b.isGiven(t) && !b.isRestated(t) }
	for _, group := range byRelation(p.positives) {
		rng := b.stream("mates", group[0].Relation) // a stream's name is a part of its seed, so it stays
		s := b.newSampler(space{relation: group[0].Relation, typed: true}, rng, admits, b.paths)
		for single := shuffled(group, rng); len(single) > 1; single = single[1:] {
			for i := 1; i < min(len(single), triesPerTurn); i++ {
				first, second := single[0], single[i]
				one, other := p.swap(first, second), p.swap(second, first)
				if s.free(one) && s.free(other) && b.paths.joins(one) && b.paths.joins(other) {
					b.use(one, other)
					p.swapPartners[first], p.swapPartners[second] = second, first
					single[i] = single[1]
					single = single[1:]
					break
				}
			}
		}
	}
}

// swap pairs one end of a with the other end of b. Without a direction, a hash picks the ends.
func (p *pool) swap(a, b graph.Triple) graph.Triple {
	flipped := func(t graph.Triple) bool { return p.base.Relations[t.Relation].Symmetric && hashOf(t)&1 == 0 }
	t := graph.Triple{Head: a.Head, Relation: a.Relation, Tail: b.Tail}
	if flipped(a) {
		t.Head = a.Tail
	}
	if flipped(b) {
		t.Tail = b.Head
	}
	return p.base.Canonical(t)
}

// swapTails gives the matched negatives of the partners in a list, and the positives without a partner there.
func (p *pool) swapTails(positives []graph.Triple, admits func(graph.Triple) bool) (swapped, single []graph.Triple) {
	if p == nil {
		return nil, positives
	}
	present := setOf(positives)
	for _, t := range positives {
		partner, found := p.swapPartners[t]
		if found && present[partner] && admits(p.swap(t, partner)) && admits(p.swap(partner, t)) {
			swapped = append(swapped, p.swap(t, partner))
		} else {
			single = append(single, t)
		}
	}
	return swapped, single
}

// shuffled is a list in random order, with swap partners side by side.
func (p *pool) shuffled(list []graph.Triple, rng *rand.Rand) []graph.Triple {
	list = shuffled(list, rng)
	if p == nil {
		return list
	}
	present, order := setOf(list), make([]graph.Triple, 0, len(list))
	for _, t := range list {
		switch partner, found := p.swapPartners[t]; {
		case !found || !present[partner]:
			order = append(order, t)
		case t.Compare(partner) < 0:
			order = append(order, t, partner)
		}
	}
	return order
}

// drawSharedNegatives draws the negatives for all positives at the test ratio, if they do not depend on the split.
func (p *pool) drawSharedNegatives() {
	b := p.base
	p.negatives = map[int32][]graph.Triple{}
	if kind := b.config.Negatives; kind != TypedNegatives && kind != AnyNegatives ||
		b.config.Imbalance.Test.times(len(p.positives)) > mostDrawn {
		return
	}
	nodes := b.nodesFor(&b.test)
	admits := func(t graph.Triple) bool { return !b.isRestated(t) }
	for _, group := range byRelation(p.positives) {
		rng := b.stream("stock", group[0].Relation)
		s := b.newSampler(nodes.space(b.config.Negatives, group, rng), rng, admits, b.paths)
		s.fillExactly(b.config.Imbalance.Test.times(len(group)))
		p.negatives[s.relation] = s.pairs
	}
}

// takeFromPool gives some rows up to n of the pool's negatives.
func (b *foldBuilder) takeFromPool(p *rowSet, relation int32, n int) (taken []graph.Triple) {
	if b.pool == nil || b.config.ranksTrainingPairs() && p == &b.train { // the pool knows the held-out pairs
		return nil
	}
	for _, t := range shuffled(b.pool.negatives[relation], b.stream("stock", p.name, relation)) {
		if len(taken) < n && !b.inUse(t) && b.cold.fits(p, t) && !b.isUntested(p, t) {
			b.use(t)
			taken = append(taken, t)
		}
	}
	return taken
}

// splitRepeat makes the rows of one repeat.
func (p *pool) splitRepeat(r Request) (*foldBuilder, error) {
	b := *p.base
	b.request = r
	b.pool = p
	b.taken = set{}
	b.paths = b.paths.fork()
	b.notes = slices.Clone(b.notes)
	if err := b.splitter().split(&b, p.positives); err != nil {
		return nil, err
	}
	if err := b.addHeldOutNegatives(); err != nil {
		return nil, err
	}
	b.blindToHeldOut()
	return &b, b.addTrainingNegatives()
}
