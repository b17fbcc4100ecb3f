package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// falseLink is a made link, and its template: the real one whose weights and twins it copies.
type falseLink struct {
	graph.Triple
	template graph.Triple
	// matched says that it is the matched negative of its template.
	matched bool
}

// noiseGenerator makes false links that resemble the real ones of a graph.
type noiseGenerator struct {
	*foldBuilder
	real *graph.Graph
	// all has, for each relation, every real link.
	all map[int32][]graph.Triple
	// admits is the caller's condition on a false link.
	admits func(graph.Triple) bool
}

func (b *foldBuilder) newNoiseGenerator(
	real *graph.Graph, links []graph.Triple, admits func(graph.Triple) bool,
) *noiseGenerator {
	g := &noiseGenerator{foldBuilder: b, real: real, all: map[int32][]graph.Triple{}, admits: admits}
	for _, group := range byRelation(links) {
		g.all[group[0].Relation] = group
	}
	return g
}

// generate makes, relation by relation, false links at a ratio to some rows' positives, their templates.
func (g *noiseGenerator) generate(p *rowSet, ratio Ratio) ([]falseLink, error) {
	templates, nodes := p.positives, g.nodesFor(p)
	if want := ratio.times(len(templates)); want > mostDrawn {
		return nil, atKey("noise", "%s asks for %d false edges, and the limit is %d: lower the ratio", ratio, want, mostDrawn)
	}
	var made []falseLink
	admits := func(t graph.Triple) bool { return g.admits(t) && !g.isGiven(t) }
	for _, group := range byRelation(templates) {
		relation, want := group[0].Relation, ratio.times(len(group))
		rng := g.stream("noise", p.name, relation)
		collect := func(s *sampler, templates []graph.Triple) {
			for i, t := range s.pairs {
				made = append(made, falseLink{t, templates[s.turns[i]%len(templates)], false})
			}
		}
		group = shuffled(group, rng)
		found := 0
		if g.config.NoiseKind == DegreeNoise {
			// The templates' own ends come first: then true and false links have the very same degrees.
			before := len(made)
			if p == &g.test {
				matched, _ := g.permuteTails(group, rng, admits)
				made = append(made, matched...)
			} else if own := g.newSampler(rewiredSpace(g.Schema, nil, group, rng), rng, admits, nil); want <= own.size() {
				own.turns = []int{}
				own.takeTurns(want)
				collect(own, group)
			}
			found, group = len(made)-before, shuffled(g.all[relation], rng)
		}
		s := g.newSampler(nodes.space(g.config.NoiseKind.negatives(), group, rng), rng, admits, nil)
		s.turns = []int{}
		found += s.fillExactly(want - found)
		if found < want {
			return nil, atKey("noise", "more noise than free pairs: %q needs %d more false edges, "+
				"but at most %d pairs are free: %s",
				g.Relations[relation].Display(), want, found, g.advice())
		}
		collect(s, group)
	}
	return made, nil
}

func (g *noiseGenerator) advice() string {
	advice := "lower the ratio"
	if g.config.Labelled > 0 {
		advice += " or labelled, or leave the relation out of protocol.relations"
	}
	if g.config.NoiseKind == DegreeNoise {
		advice += ", or set noise_kind: uniform"
	}
	return advice
}

// addToGraph adds made links, each with the twins, the restatements and the weights that its template has.
func (g *noiseGenerator) addToGraph(made []falseLink) {
	for _, link := range made {
		g.copyLink(link.template, link.Triple)
		if g.config.Task != Denoise {
			continue // only there is a false edge a row, which its lack of restatements would give away
		}
		var copied []graph.Triple
		for _, r := range g.restating[link.Relation] {
			template, t := r.of(g.Schema, link.template), r.of(g.Schema, link.Triple)
			if g.real.Edges.Contains(template) && !g.inUse(t) && !slices.Contains(copied, t) {
				copied = append(copied, g.copyLink(template, t)...)
			}
		}
		g.use(copied...)
	}
}

// copyLink adds t and its twins to the graph, as far as the template and its twins are in it, and lists all these.
func (g *noiseGenerator) copyLink(template, t graph.Triple) (twins []graph.Triple) {
	var templates [4]graph.Triple
	for i, twin := range g.tied(template) {
		templates[i] = twin
	}
	for i, twin := range g.tied(t) {
		if position, found := g.real.Edges.Search(templates[i]); found {
			g.graph.made = append(g.graph.made, weighted{twin, g.real.Weight(position)})
		}
		twins = append(twins, twin)
	}
	return twins
}

// addNoise adds false edges to every relation. They follow only the edges that are left in the
// graph, or else they would give away the degrees of the held-out ones.
func (b *foldBuilder) addNoise() error {
	if b.config.Noise.times(mostDrawn) == 0 {
		return nil
	}
	real := b.graph.edits().Apply(b.Graph)
	templates, _ := b.rows(real.Edges, Config{}.Targets(b.Schema), always)
	apart := *b
	apart.taken = set{}
	apart.noise = nil
	apart.isTrue = b.isPositive
	// A false edge is on no row's pair, nor is one that would restate a row.
	isHeldOut := func(t graph.Triple) bool { return b.heldOutNegatives[b.key(t)] || b.inHeldOutPart(t) }
	isRow := func(t graph.Triple) bool { return isHeldOut(t) || some(b.twins(t), b.isPositive) }
	g := apart.newNoiseGenerator(real, templates, func(t graph.Triple) bool {
		return !isHeldOut(t) && !slices.ContainsFunc(b.restatedBy(t), isRow)
	})
	made, err := g.generate(&rowSet{name: "graph", positives: templates, levels: [2]level{graphLevel, testLevel}},
		b.config.Noise)
	g.addToGraph(made)
	b.noise = apart.taken
	return err
}

// negatives is the kind of negatives that is drawn as this noise is.
func (k NoiseKind) negatives() NegativeKind {
	if k == DegreeNoise {
		return DegreeNegatives
	}
	return TypedNegatives
}
