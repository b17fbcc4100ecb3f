package protocol

import (
	"fmt"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

const (
	// finalNegatives bounds the negatives of a final model, and mostFinalRatio those for each positive.
	finalNegatives = 100_000
	mostFinalRatio = 150
	// unknownShare is the share of all true links that a final model's probabilities take to be still unknown.
	unknownShare = 0.2
	// leastPrior stands in where nearly every pair is known.
	leastPrior = 0.1
)

// Final is the protocol of a model that is to search all candidates for new links, from a resolved one. It is for
// [Request.Final], which holds nothing out. The evaluation's conditions, such as noise, are no part of it.
func (c Config) Final(d *datasets.Dataset) (Config, error) {
	final := Default()
	final.Task = c.Task
	final.Relations = c.Relations
	final.Evidence = c.Evidence
	final.Candidates, final.Threshold = c.Candidates, c.Threshold
	final.Graph, final.Negatives = Rotate, TypedNegatives
	final.Split = Split{Kind: Random, Cover: true, Test: 1, Repeats: 1}
	if c.rotates() && c.Examples != 1 {
		final.Examples, final.Parts = c.Examples, c.Parts
	}
	final.resolveRotation(d)
	ratio := finalNegatives / final.examplesOf(final.trainingPositives(d))
	final.Imbalance.Train = Ratio(fmt.Sprint("1:", max(min(ratio, mostFinalRatio), 1)))
	return final.Resolve(d)
}

// final makes the fold in which every positive is an edge and a training row.
func (b *foldBuilder) final() (*Fold, error) {
	b.train.positives = b.positives
	b.dropDocumentsOf(b.negatives)
	if b.config.Split.Kind.IsCold() {
		return b.likeAdded()
	}
	if err := b.holdOutParts(); err != nil {
		return nil, err
	}
	if err := b.addTrainingNegatives(); err != nil {
		return nil, err
	}
	f, err := b.fold(b.graph.edits(), 0)
	if err != nil {
		return nil, err
	}
	f.Free, err = b.freePairs()
	return f, err
}

// freePairs draws as many pairs as there are training negatives. Those avoid the nodes that no row's positive can have,
// so they are no sample of the pairs that a search goes through.
func (b *foldBuilder) freePairs() (graph.Triples, error) {
	p := b.newPart(b.config.Parts)
	p.taken = set{}
	p.train = rowSet{name: b.train.name, positives: b.train.positives}
	err := p.addNegatives(&p.train, b.config.Imbalance.Train)
	return graph.SortedSet(p.train.negatives), err
}

// Prior is the number of false pairs for each true one among a relation's free typed pairs, if unknownShare of its
// true links are among these.
func Prior(d *datasets.Dataset, relation int32) float64 {
	pairs, known := countPairs(d, relation)
	unknown := known * unknownShare / (1 - unknownShare)
	return max((pairs-known-unknown)/unknown, leastPrior)
}

// countPairs counts a relation's typed pairs without an added node, and its known links.
func countPairs(d *datasets.Dataset, relation int32) (pairs, known float64) {
	fitting := d.Fitting(relation)
	pairs = float64(fitting.Count()) * shareWithoutAdded(d, fitting)
	if !d.Relations[relation].Symmetric && d.Mirrored != nil && d.Mirrored[relation] {
		pairs /= 2
	}
	all := positivesOf(d)
	from, to := all.Span(relation)
	return pairs, float64(max(to-from, 1))
}

// WholeGraph gives the edits that make the graph of a final model: curated labels overrule the edges.
func WholeGraph(d *datasets.Dataset, c Config) (Edits, error) {
	c.Task, c.Split.Kind = Classify, Random
	s, err := sourceOf(d, c)
	if err != nil {
		return Edits{}, err
	}
	return s.whole.edits(), nil
}
