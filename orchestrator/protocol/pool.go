package protocol

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// pool is what the repeats of `without-examples` share: one graph, and examples that each repeat
// only deals anew, so that their features are computed once.
type pool struct {
	// base has made the graph. Each repeat starts from a copy of it.
	base      *maker
	edits     Edits
	positives []sdk.Triple
	// stock has, for each relation, the negatives that repeats use before they draw any.
	stock map[int32][]sdk.Triple
	// mates couples positives that can swap tails. A couple is dealt as one, so all repeats use
	// the same few matched negatives.
	mates map[sdk.Triple]sdk.Triple
	rows  sdk.Triples // of all repeats
}

func pooledFold(s *source, c Config, r Request) (*Fold, error) {
	p, err := remembered(s.Dataset, fmt.Sprintf("pool %d %#v", r.Seed, c.ForFold()), func() (*pool, error) { return newPool(s, c, r.Seed) })
	if err != nil {
		return nil, err
	}
	m, err := p.deal(r)
	if err != nil {
		return nil, err
	}
	f, err := m.fold(p.edits, m.overlap())
	if err == nil {
		f.Pool = p.rows
	}
	return f, err
}

func newPool(s *source, c Config, seed int64) (*pool, error) {
	m := newMaker(s, c, Request{Seed: seed, Repeat: everyRepeat})
	p := &pool{base: m}
	if err := p.choosePositives(); err != nil {
		return nil, err
	}
	if err := m.addNoise(); err != nil {
		return nil, err
	}
	p.edits = m.graph.edits()
	p.couple()
	p.stockUp()
	rows := set{}
	for repeat := range c.Repeats() {
		m, err := p.deal(Request{Seed: seed, Repeat: repeat, Rows: true})
		if err != nil {
			return nil, err
		}
		for _, t := range slices.Concat(m.matched, m.test.negatives, m.valid.negatives, m.train.negatives) {
			rows[t] = true
		}
	}
	p.rows = sdk.SortedSet(slices.AppendSeq(slices.Clone(p.positives), maps.Keys(rows)))
	return p, nil
}

// choosePositives takes the pool's positives out of the graph.
func (p *pool) choosePositives() error {
	m, c := p.base, p.base.config
	candidates := m.positives
	var held []sdk.Triple
	if c.Split.Kind == Given {
		candidates, held = filter(m.positives, m.trainsOnly), filter(m.positives, func(t sdk.Triple) bool { return !m.trainsOnly(t) })
		m.graph.remove(held...)
	}
	want := c.examplesOf(len(candidates))
	if want > len(candidates) {
		return atKey("examples", "%d examples are more than the %d positives: lower the count, or give a share", want, len(candidates))
	}
	cover := m.graph.coverIf(c.Split.Cover && c.Split.Kind == Random && want < len(candidates))
	d := m.stratified(candidates, m.stream("pool"))
	all := rowSet{name: "pooled", positives: d.deal(want, m.graph.remover(cover))}
	if err := checkCover(d, len(all.positives), want); err != nil {
		return err
	}
	all.positives = append(all.positives, held...)
	if c.Split.Kind == Time { // settles the periods, and takes the future out of the graph
		first := *m
		first.pool = p
		if err := first.splitter().split(&first, all.positives); err != nil {
			return err
		}
		m.periods = first.periods
	}
	if c.Split.Kind != Given {
		m.dropDocumentsOf(slices.Concat(all.positives, m.negatives))
	}
	if c.Connected > 0 {
		m.paths = newPathFinder(m.graph, c.Connected)
		if m.keepConnected(&all); len(all.positives) == 0 {
			return atKey("connected", "no positive is joined by a path of at most %d edges once all examples have left the graph: "+
				"raise the length, or lower examples", c.Connected)
		}
	}
	p.positives = all.positives
	m.test.cover, m.valid.cover, m.train.cover = cover, cover, cover
	return nil
}

// couple finds mates for the positives.
func (p *pool) couple() {
	m := p.base
	p.mates = map[sdk.Triple]sdk.Triple{}
	if kind := m.config.Split.Kind; m.config.Task == Rank || kind != Random && kind != KFold {
		return
	}
	admits := func(t sdk.Triple) bool { return !m.isGiven(t) && !m.isRestated(t) }
	for _, group := range byRelation(p.positives) {
		rng := m.stream("mates", group[0].Relation)
		s := m.newSampler(space{relation: group[0].Relation, typed: true}, rng, admits, m.paths)
		for single := shuffled(group, rng); len(single) > 1; single = single[1:] {
			for i := 1; i < min(len(single), triesPerTurn); i++ {
				a, b := single[0], single[i]
				one, other := p.swap(a, b), p.swap(b, a)
				if s.free(one) && s.free(other) && m.paths.joins(one) && m.paths.joins(other) {
					m.use(one, other)
					p.mates[a], p.mates[b] = b, a
					single[i] = single[1]
					single = single[1:]
					break
				}
			}
		}
	}
}

// swap pairs one end of a with the other end of b. Without a direction, a hash picks the ends.
func (p *pool) swap(a, b sdk.Triple) sdk.Triple {
	flipped := func(t sdk.Triple) bool { return p.base.Relations[t.Relation].Symmetric && hashOf(t)&1 == 0 }
	t := sdk.Triple{Head: a.Head, Relation: a.Relation, Tail: b.Tail}
	if flipped(a) {
		t.Head = a.Tail
	}
	if flipped(b) {
		t.Tail = b.Head
	}
	return p.base.Canonical(t)
}

// swapTails gives the matched negatives of the couples in a list, and the positives without a mate there.
func (p *pool) swapTails(positives []sdk.Triple, admits func(sdk.Triple) bool) (swapped, single []sdk.Triple) {
	if p == nil {
		return nil, positives
	}
	present := setOf(positives)
	for _, t := range positives {
		if mate, found := p.mates[t]; found && present[mate] && admits(p.swap(t, mate)) && admits(p.swap(mate, t)) {
			swapped = append(swapped, p.swap(t, mate))
		} else {
			single = append(single, t)
		}
	}
	return swapped, single
}

// shuffled is a list in random order, with mates side by side.
func (p *pool) shuffled(list []sdk.Triple, rng *rand.Rand) []sdk.Triple {
	list = shuffled(list, rng)
	if p == nil {
		return list
	}
	present, order := setOf(list), make([]sdk.Triple, 0, len(list))
	for _, t := range list {
		switch mate, found := p.mates[t]; {
		case !found || !present[mate]:
			order = append(order, t)
		case t.Compare(mate) < 0:
			order = append(order, t, mate)
		}
	}
	return order
}

// stockUp draws the negatives for all positives at the test ratio, if they do not depend on the split.
func (p *pool) stockUp() {
	m := p.base
	p.stock = map[int32][]sdk.Triple{}
	if kind := m.config.Negatives; kind != TypedNegatives && kind != AnyNegatives || m.config.Imbalance.Test.times(len(p.positives)) > mostDrawn {
		return
	}
	nodes, admits := m.nodesFor(&m.test), func(t sdk.Triple) bool { return !m.isRestated(t) }
	for _, group := range byRelation(p.positives) {
		rng := m.stream("stock", group[0].Relation)
		s := m.newSampler(nodes.space(m.config.Negatives, group, rng), rng, admits, m.paths)
		s.fillExactly(m.config.Imbalance.Test.times(len(group)))
		p.stock[s.relation] = s.pairs
	}
}

// takeStocked gives some rows up to n of the pool's negatives.
func (m *maker) takeStocked(p *rowSet, relation int32, n int) (taken []sdk.Triple) {
	if m.pool == nil || m.config.Task == Rank && p == &m.train { // the stock knows the held-out pairs
		return nil
	}
	for _, t := range shuffled(m.pool.stock[relation], m.stream("stock", p.name, relation)) {
		if len(taken) < n && !m.inUse(t) && m.cold.fits(p, t) {
			m.use(t)
			taken = append(taken, t)
		}
	}
	return taken
}

// deal makes the rows of one repeat.
func (p *pool) deal(r Request) (*maker, error) {
	m := *p.base
	m.request, m.pool, m.taken, m.paths, m.notes = r, p, set{}, m.paths.fork(), slices.Clone(m.notes)
	if err := m.splitter().split(&m, p.positives); err != nil {
		return nil, err
	}
	if err := m.addHeldOutNegatives(); err != nil {
		return nil, err
	}
	m.blindToHeldOut()
	return &m, m.addTrainingNegatives()
}
