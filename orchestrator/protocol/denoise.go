package protocol

import (
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

func atLabels(format string, args ...any) error {
	return problem.AtKey("dataset.labels", format, args...)
}

// denoise makes a fold of the task denoise, whose rows of both classes are edges, real or made.
func (b *foldBuilder) denoise() (*Fold, error) {
	everyLink, _ := b.rows(b.Edges, b.targets, always)
	g := b.newNoiseGenerator(b.Graph, everyLink, func(t graph.Triple) bool { return !b.isRestated(t) })
	made, err := b.annotate(g)
	if err != nil {
		return nil, err
	}
	overlap := b.overlap()
	labelled := set{}
	for _, p := range []rowSet{b.train, b.valid, b.test} {
		for _, t := range slices.Concat(p.positives, p.negatives) {
			labelled[b.key(t)] = true
		}
	}
	unlabelled := func(t graph.Triple) bool { return !labelled[b.key(t)] }
	b.matchEdges(made[&b.test])
	if b.config.Unlabelled == NoEdges {
		b.graph.removeEdges(func(i int) bool { return some(b.twins(b.Edges.At(i)), b.isTarget) && unlabelled(b.Edges.At(i)) })
	} else {
		noise, err := g.generate(&rowSet{name: "unlabelled", positives: filter(everyLink, unlabelled)}, b.config.Noise)
		if err != nil {
			return nil, err
		}
		g.addToGraph(noise)
	}
	if b.config.Unlabelled == AllEdges {
		g.addToGraph(slices.Concat(made[&b.test], made[&b.valid]))
	}
	if err := b.placeTrainingEdges(g, made[&b.train]); err != nil {
		return nil, err
	}
	return b.fold(b.graph.edits(), overlap)
}

// annotate fills the sets of rows with labelled edges, and returns the made ones of each.
func (b *foldBuilder) annotate(g *noiseGenerator) (made map[*rowSet][]falseLink, err error) {
	labelled := len(b.positives)
	if !b.curated() {
		labelled = nearest(b.config.Labelled * float64(labelled))
	}
	if err := b.divide("true", b.positives, labelled, &b.train, &b.valid, &b.test); err != nil {
		return nil, err
	}
	if b.curated() {
		var train, valid, test rowSet
		err := b.divide("false", b.negatives, len(b.negatives), &train, &valid, &test)
		b.train.negatives, b.valid.negatives, b.test.negatives = train.positives, valid.positives, test.positives
		return nil, err
	}
	made = map[*rowSet][]falseLink{}
	for _, p := range []*rowSet{&b.test, &b.valid, &b.train} {
		made[p], err = g.generate(p, "1:1")
		if err != nil {
			return nil, err
		}
		for _, link := range made[p] {
			p.negatives = append(p.negatives, link.Triple)
		}
	}
	return made, nil
}

// divide labels n edges of a class, and divides them into the positives of three sets of rows. Unless the
// graph is to hold all edges, the validation and test ones leave it.
func (b *foldBuilder) divide(class string, edges []graph.Triple, n int, train, valid, test *rowSet) error {
	fill := func(p *rowSet, d *stratifiedSampler, n int) {
		if b.config.Unlabelled == AllEdges {
			p.positives = d.take(n, always)
		} else {
			b.holdOut(p, d, n, b.config.Split.Cover && b.config.Unlabelled == UntestedEdges && b.config.Split.Kind == Random)
		}
	}
	left, right, _ := b.config.Annotation.parts()
	tested, key := nearest(float64(n)*right/(left+right)), "annotation"
	d := b.stratified(edges, b.stream("split", class))
	tests := d
	if b.config.Split.Kind == KFold {
		fold, others := b.kfold(b.stratified(edges, stream(b.request.Seed, everyRepeat, "labelled")).take(n, always))
		tests, d = b.stratified(fold, d.rng), b.stratified(others, d.rng)
		tested, key = len(fold), "split.repeats"
	}
	if tested == 0 || tested >= n {
		return atKey(key, "%d of the %d edges labelled %s are tested, but training and test each need some: change this, "+
			"or label more edges", tested, n, class)
	}
	validated := b.validatedOf(n, n-tested)
	if validated >= n-tested {
		return atKey("split.valid", "%d validation edges leave none of the %d training edges labelled %s: lower it",
			validated, n-tested, class)
	}
	fill(test, tests, tested)
	fill(valid, d, validated)
	train.positives, train.cover = b.stratified(d.rest(), d.rng).take(n-tested-validated, always), valid.cover
	return checkCover(d, len(test.positives)+len(valid.positives), tested+validated)
}

// validatedOf is how many of a class's labelled edges are for validation. A share takes at most
// half of the training part; a count is that of the true edges, which the false ones follow.
func (b *foldBuilder) validatedOf(labelled, training int) int {
	valid := b.config.Split.Valid
	switch {
	case valid < 1:
		return min(valid.Of(labelled), training/2)
	case b.curated():
		return nearest(float64(valid) * float64(labelled) / float64(len(b.positives)))
	}
	return valid.Of(labelled)
}

// matchEdges finds the matched negatives. Where the test positives are edges of the graph, pairs that
// are not would be told from them by that alone; only false edges made of their ends will do.
func (b *foldBuilder) matchEdges(made []falseLink) {
	switch {
	case !b.curated() && b.config.NoiseKind == DegreeNoise:
		templates := set{}
		for _, link := range made {
			if link.matched {
				b.matched = append(b.matched, link.Triple)
				templates[link.template] = true
			}
		}
		b.unmatched = filter(b.test.positives, func(t graph.Triple) bool { return !templates[t] })
	case b.config.Unlabelled != AllEdges:
		b.match(b.inUse)
	default:
		b.notef("matched_auroc is undefined: the test edges are in the graph, and pairs made of their ends are not")
	}
}

// placeTrainingEdges settles which training edges are in the graph and which are rows.
func (b *foldBuilder) placeTrainingEdges(g *noiseGenerator, made []falseLink) error {
	if b.request.Learner && b.mode() == TrainGraph && b.config.Unlabelled == AllEdges {
		g.addToGraph(made)
		return nil
	}
	b.graph.remove(b.train.negatives...)
	all := len(b.train.positives)
	if err := b.holdOutRows(); err != nil {
		return err
	}
	d, perPositive := b.stratified(b.train.negatives, b.stream("false rows")), float64(len(b.train.negatives))/float64(all)
	takeFalseRows := func(p *rowSet) {
		p.negatives = d.take(max(1, nearest(perPositive*float64(len(p.positives)))), always)
	}
	switch {
	case b.mode() == Disjoint:
		takeFalseRows(&b.train)
	case b.mode() == Rotate && b.curated():
		for _, p := range b.parts {
			takeFalseRows(&p.train)
		}
		b.gatherParts()
	case b.mode() == Rotate:
		return b.generateForParts(g)
	}
	return nil
}

// generateForParts makes each part's false rows anew, of its own positives, as those of the test were made.
func (b *foldBuilder) generateForParts(g *noiseGenerator) error {
	for _, t := range b.train.negatives {
		delete(b.taken, b.key(t))
	}
	for _, p := range b.parts {
		own := *g
		own.foldBuilder = p
		made, err := own.generate(&p.train, "1:1")
		if err != nil {
			return err
		}
		for _, link := range made {
			p.train.negatives = append(p.train.negatives, link.Triple)
		}
	}
	b.gatherParts()
	return nil
}
