package protocol

import (
	"fmt"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

const (
	// finalNegatives bounds the negatives of a final model, and mostFinalRatio those for each positive.
	finalNegatives = 100_000
	mostFinalRatio = 150
	// unknownShare is the share of all true links that a final model's probabilities take to be still unknown.
	unknownShare = 0.2
	// leastRatio is the prior where nearly every pair is known.
	leastRatio = 0.1
)

// Final is the protocol of a model that is to search all candidates for new links, from a resolved one. It is for
// [Request.Final], which holds nothing out. The evaluation's conditions, such as noise, are no part of it.
// The kind, random or cold, says how its parts are held out.
func (c Config) Final(d *datasets.Dataset, kind SplitKind) (Config, error) {
	final := Default()
	final.Task = c.Task
	final.Relations = c.Relations
	final.Evidence = c.Evidence
	final.Candidates, final.Threshold = c.Candidates, c.Threshold
	final.Graph, final.Negatives = Rotate, TypedNegatives
	final.Split = Split{Kind: kind, Cover: true, Test: 1, Repeats: 1}
	if kind.IsCold() {
		final.Split.Groups = c.Split.Groups
	}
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
	if b.config.Split.Kind.IsCold() {
		b.cold = b.newColdSplit(b.positives)
		if len(b.cold.pairsOf) < usualParts {
			return nil, problem.New("fewer than %d nodes at that end have a link", usualParts)
		}
	}
	b.dropDocumentsOf(b.negatives)
	if err := b.holdOutParts(); err != nil {
		return nil, err
	}
	if b.request.Isolated {
		b.isolateColdNodes()
	}
	if err := b.addTrainingNegatives(); err != nil {
		return nil, err
	}
	f, err := b.fold(b.graph.edits(), 0)
	if err != nil || b.cold != nil {
		return f, err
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
	pairs := countPairs(d, relation, func(_ int, nodes []int32) []int32 { return nodes })
	known := countLinks(d, relation)
	unknown := known * unknownShare / (1 - unknownShare)
	return max((pairs-known-unknown)/unknown, leastRatio)
}

// countPairs counts a relation's typed pairs of those heads (side 0) and tails that are kept, and were not added.
func countPairs(d *datasets.Dataset, relation int32, keep func(side int, nodes []int32) []int32) float64 {
	fitting := d.Fitting(relation)
	kept, all := 0, 0
	for _, grid := range GridsWithoutAdded(d, fitting) {
		kept += len(keep(0, grid.Anchors)) * len(keep(1, grid.Candidates))
	}
	for _, grid := range fitting.Grids() {
		all += len(grid.Anchors) * len(grid.Candidates)
	}
	pairs := float64(fitting.Count()) * (float64(kept) / float64(max(all, 1)))
	if !d.Relations[relation].Symmetric && d.Mirrored != nil && d.Mirrored[relation] {
		return pairs / 2
	}
	return pairs
}

// countLinks counts a relation's positives, and gives at least 1.
func countLinks(d *datasets.Dataset, relation int32) float64 {
	from, to := positivesOf(d).Span(relation)
	return float64(max(to-from, 1))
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
