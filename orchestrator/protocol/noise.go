package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// forgery is a made link, and the real one whose weights and twins it copies.
type forgery struct {
	sdk.Triple
	model sdk.Triple
	// matched says that it is the matched negative of its model.
	matched bool
}

// forger makes false links that resemble the real ones of a graph.
type forger struct {
	*maker
	real *sdk.Graph
	// all has, for each relation, every real link.
	all map[int32][]sdk.Triple
	// admits is the caller's condition on a false link.
	admits func(sdk.Triple) bool
}

func (m *maker) forgerOf(real *sdk.Graph, links []sdk.Triple, admits func(sdk.Triple) bool) *forger {
	f := &forger{maker: m, real: real, all: map[int32][]sdk.Triple{}, admits: admits}
	for _, group := range byRelation(links) {
		f.all[group[0].Relation] = group
	}
	return f
}

// forge makes, relation by relation, false links at a ratio to some rows' positives, their models.
func (f *forger) forge(p *rowSet, ratio Ratio) ([]forgery, error) {
	models, nodes := p.positives, f.nodesFor(p)
	if want := ratio.times(len(models)); want > mostDrawn {
		return nil, atKey("noise", "%s asks for %d false edges, and the limit is %d: lower the ratio", ratio, want, mostDrawn)
	}
	var made []forgery
	admits := func(t sdk.Triple) bool { return f.admits(t) && !f.isGiven(t) }
	for _, group := range byRelation(models) {
		relation, want := group[0].Relation, ratio.times(len(group))
		rng := f.stream("noise", p.name, relation)
		collect := func(s *sampler, models []sdk.Triple) {
			for i, t := range s.pairs {
				made = append(made, forgery{t, models[s.turns[i]%len(models)], false})
			}
		}
		group = shuffled(group, rng)
		found := 0
		if f.config.NoiseKind == DegreeNoise {
			// The models' own ends come first: then true and false links have the very same degrees.
			before := len(made)
			if p == &f.test {
				matched, _ := f.permuteTails(group, rng, admits)
				made = append(made, matched...)
			} else if own := f.newSampler(rewiredSpace(f.Schema, nil, group, rng), rng, admits, nil); want <= own.size() {
				own.takeTurns(want)
				collect(own, group)
			}
			found, group = len(made)-before, shuffled(f.all[relation], rng)
		}
		s := f.newSampler(nodes.space(f.config.NoiseKind.negatives(), group, rng), rng, admits, nil)
		if found += s.fillExactly(want - found); found < want {
			return nil, atKey("noise", "more noise than free pairs: %q needs %d more false edges, but at most %d pairs are free: %s",
				f.Relations[relation].Name, want, found, f.advice())
		}
		collect(s, group)
	}
	return made, nil
}

func (f *forger) advice() string {
	advice := "lower the ratio"
	if f.config.Labelled > 0 {
		advice += " or labelled, or leave the relation out of protocol.relations"
	}
	if f.config.NoiseKind == DegreeNoise {
		advice += ", or set noise_kind: uniform"
	}
	return advice
}

// plant adds made links to the graph, each with the twins, the restatements and the weights that its model has.
func (f *forger) plant(made []forgery) {
	for _, link := range made {
		f.copyLink(link.model, link.Triple)
		if f.config.Task != Denoise {
			continue // only there is a false edge a row, which its lack of restatements would give away
		}
		var copied []sdk.Triple
		for _, r := range f.restating[link.Relation] {
			model, t := r.of(f.Schema, link.model), r.of(f.Schema, link.Triple)
			if f.real.Edges.Contains(model) && !f.inUse(t) && !slices.Contains(copied, t) {
				copied = append(copied, f.copyLink(model, t)...)
			}
		}
		f.use(copied...)
	}
}

// copyLink adds t and its twins to the graph, as far as the model and its twins are in it, and lists all these.
func (f *forger) copyLink(model, t sdk.Triple) (twins []sdk.Triple) {
	var models [4]sdk.Triple
	for i, twin := range f.tied(model) {
		models[i] = twin
	}
	for i, twin := range f.tied(t) {
		if position, found := f.real.Edges.Search(models[i]); found {
			f.graph.made = append(f.graph.made, weighted{twin, f.real.Weight(position)})
		}
		twins = append(twins, twin)
	}
	return twins
}

// addNoise adds false edges to every relation. They follow only the edges that are left in the
// graph, or else they would give away the degrees of the held-out ones.
func (m *maker) addNoise() error {
	if m.config.Noise.times(mostDrawn) == 0 {
		return nil
	}
	real := m.graph.edits().Apply(m.Graph)
	models, _ := m.rows(real.Edges, Config{}.Targets(m.Schema), always)
	apart := *m
	apart.taken, apart.noise, apart.isTrue = set{}, nil, m.isPositive
	// A false edge is on no row's pair, nor is one that would restate a row.
	isRow := func(t sdk.Triple) bool { return m.heldOutNegatives[m.key(t)] || some(m.twins(t), m.isPositive) }
	f := apart.forgerOf(real, models, func(t sdk.Triple) bool {
		return !m.heldOutNegatives[m.key(t)] && !slices.ContainsFunc(m.restatedBy(t), isRow)
	})
	made, err := f.forge(&rowSet{name: "graph", positives: models, levels: [2]level{graphLevel, testLevel}}, m.config.Noise)
	f.plant(made)
	m.noise = apart.taken
	return err
}

// negatives is the kind of negatives that is drawn as this noise is.
func (k NoiseKind) negatives() NegativeKind {
	if k == DegreeNoise {
		return DegreeNegatives
	}
	return TypedNegatives
}
