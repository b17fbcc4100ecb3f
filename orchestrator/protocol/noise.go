package protocol

import "github.com/linklab/linklab/plugins/sdk"

// forgery is a made link, and the real one whose weights and twins it copies.
type forgery struct {
	sdk.Triple
	model sdk.Triple
	// ownEnds says that it was made of the ends of its models alone.
	ownEnds bool
}

// forger makes false links that resemble the real ones of a graph.
type forger struct {
	*maker
	real *sdk.Graph
	// all has, for each relation, every real link.
	all map[int32][]sdk.Triple
}

func (m *maker) forgerOf(real *sdk.Graph, links []sdk.Triple) *forger {
	f := &forger{maker: m, real: real, all: map[int32][]sdk.Triple{}}
	for _, group := range byRelation(links) {
		f.all[group[0].Relation] = group
	}
	return f
}

// forge makes, relation by relation, false links at a ratio to a part's positives, their models.
func (f *forger) forge(p *part, ratio Ratio) ([]forgery, error) {
	models, nodes := p.positives, f.nodesFor(p)
	if want := ratio.times(len(models)); want > mostDrawn {
		return nil, atKey("noise", "%s asks for %d false edges, and the limit is %d: lower the ratio", ratio, want, mostDrawn)
	}
	var made []forgery
	admits := func(t sdk.Triple) bool { return !f.isGiven(t) }
	for _, group := range byRelation(models) {
		relation, want := group[0].Relation, ratio.times(len(group))
		rng := f.stream("noise", p.name, relation)
		collect := func(s *sampler, models []sdk.Triple, ownEnds bool) {
			for i, t := range s.pairs {
				made = append(made, forgery{t, models[s.turns[i]%len(models)], ownEnds})
			}
		}
		group = shuffled(group, rng)
		found := 0
		if f.config.NoiseKind == DegreeNoise {
			// The models' own ends come first: then true and false links have the very same degrees.
			own := f.sampler(rewiredSpace(f.Schema, nil, group, rng), rng, admits, nil)
			if want <= own.size() {
				own.takeTurns(want)
			}
			collect(own, group, true)
			found, group = len(own.pairs), shuffled(f.all[relation], rng)
		}
		s := f.sampler(nodes.space(f.config.NoiseKind.negatives(), group, rng), rng, admits, nil)
		if found += s.fillExactly(want - found); found < want {
			return nil, atKey("noise", "more noise than free pairs: %q needs %d more false edges, but at most %d pairs are free: %s",
				f.Relations[relation].Name, want, found, f.advice())
		}
		collect(s, group, false)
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

// plant adds made links to the graph, each with the twins and the weights that its model has.
func (f *forger) plant(made []forgery) {
	for _, link := range made {
		var models [4]sdk.Triple
		for i, twin := range f.tied(link.model) {
			models[i] = twin
		}
		for i, twin := range f.tied(link.Triple) {
			if position, found := f.real.Edges.Search(models[i]); found {
				f.graph.made = append(f.graph.made, weighted{twin, f.real.Weight(position)})
			}
		}
	}
}

// addNoise adds false edges to every relation. They follow only the edges that are left in the
// graph, or else they would give away the degrees of the held-out ones.
func (m *maker) addNoise() error {
	if m.config.Noise.times(mostDrawn) == 0 {
		return nil
	}
	real := m.graph.edits().Apply(m.Graph)
	models, _ := m.rows(real.Edges, Config{}.Targets(m.Schema), always)
	f := m.forgerOf(real, models)
	made, err := f.forge(&part{name: "graph", positives: models, levels: [2]level{graphLevel, testLevel}}, m.config.Noise)
	f.plant(made)
	return err
}

// negatives is the kind of negatives that is drawn as this noise is.
func (k NoiseKind) negatives() NegativeKind {
	if k == DegreeNoise {
		return DegreeNegatives
	}
	return TypedNegatives
}
