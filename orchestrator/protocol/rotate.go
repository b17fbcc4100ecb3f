package protocol

import (
	"cmp"
	"fmt"
	"math"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

const (
	// usualParts leaves each part's graph four fifths of the training positives.
	usualParts = 5
	mostParts  = 100
	// mostExamples is the default bound on a learner's positives: more add much time and little quality.
	mostExamples = 50_000
	// mostPartEdges bounds the edges of all parts' graphs, since each is written and indexed anew.
	mostPartEdges = 50_000_000
)

// resolveRotation settles how many training positives are rows, and in how many parts. A large graph has more
// positives than a learner needs, and so needs fewer parts.
func (c *Config) resolveRotation(d *datasets.Dataset) {
	total := c.trainingPositives(d)
	if c.Examples == 0 {
		c.Examples = 1
		if total > mostExamples {
			c.Examples = mostExamples
		}
	}
	if c.Parts == 0 {
		usual := usualParts
		if c.Split.Kind == ColdBoth {
			usual = usualBlocks
		}
		needed := int(math.Ceil(float64(usual*c.examplesOf(total))/float64(total) - 0.1))
		c.Parts = max(min(needed, usual, max(2, mostPartEdges/max(d.Edges.Len(), 1))), 1)
	}
}

// usualTrainingRatio gives the learner of a rank more negatives where these are cheap, since a test pair has to beat
// very many. On validation data MRR levels off at 30 for each positive.
func (c Config) usualTrainingRatio(d *datasets.Dataset) Ratio {
	const mostPerPositive = 30
	if c.Task != Rank || !c.rotates() {
		return "1:1"
	}
	return Ratio(fmt.Sprint("1:", max(min(mostExamples/c.examplesOf(c.trainingPositives(d)), mostPerPositive), 1)))
}

func (c Config) countPositives(d *datasets.Dataset) (total int) {
	for _, target := range c.Targets(d.Schema) {
		total += PositivesIn(d, target).Len()
	}
	return total
}

// trainingPositives estimates their number without making a split.
func (c Config) trainingPositives(d *datasets.Dataset) int {
	total := c.countPositives(d)
	switch {
	case c.Task == Denoise:
		left, right, _ := c.Annotation.parts()
		total = nearest(float64(total) * cmp.Or(c.Labelled, 1) * left / (left + right))
	case c.Split.Kind != Given:
		total -= c.Split.Test.Of(total) + c.Split.Valid.Of(total)
	}
	return max(total, 1)
}

// newPart gives a builder of one part of the training rows, with a graph of its own. It shares the negatives in use.
func (b *foldBuilder) newPart(k int) *foldBuilder {
	p := *b
	p.part = k + 1
	p.graph = b.graph.clone()
	p.notes = nil
	p.parts = nil
	p.train.positives = nil
	p.train.negatives = nil
	p.train.cover = nil
	return &p
}

// holdOutParts divides the training positives into parts, each of which leaves a graph of its own.
func (b *foldBuilder) holdOutParts() error {
	count, all := b.config.Parts, len(b.train.positives)
	// No part takes more than half, or its graph would be too unlike the whole.
	want := max(min(b.config.examplesOf(all), all, count*all/2), 1)
	b.parts = b.splitter().parts(b, count, want)
	if b.rowsOfParts() == 0 && b.cold == nil {
		b.parts = b.partsByPair(count, want, false)
	}
	if b.rowsOfParts() == 0 && b.cold != nil { // the cover may have left none
		uncovered := *b
		uncovered.config.Split.Cover = false
		b.parts = b.splitter().parts(&uncovered, count, want)
	}
	b.parts = filter(b.parts, func(p *foldBuilder) bool { return len(p.train.positives) > 0 })
	if b.parts == nil {
		return atKey("split.kind", "too few training positives are left to hold any out as a learner's rows: hold out fewer")
	}
	for _, p := range b.parts {
		p.dropDocumentsOf(p.train.positives)
	}
	b.shareNegativesAmongParts()
	return nil
}

func (b *foldBuilder) rowsOfParts() (n int) {
	for _, p := range b.parts {
		n += len(p.train.positives)
	}
	return n
}

// partsByPair draws the parts at random. Under a cover, a positive that is a node's last edge is no row.
func (b *foldBuilder) partsByPair(count, want int, covered bool) []*foldBuilder {
	d := b.stratified(b.train.positives, b.stream("rows"))
	parts := make([]*foldBuilder, count)
	for k := range parts {
		p := b.newPart(k)
		p.train.cover = p.graph.coverIf(covered)
		taken := d.take(want*(k+1)/count-want*k/count, always)
		p.train.positives, parts[k] = filter(taken, p.graph.remover(p.train.cover)), p
	}
	return parts
}

// shareNegativesAmongParts gives each part, by a hash, as many of the data's own negatives as its positives are due.
// In a cold split the nodes decide.
func (b *foldBuilder) shareNegativesAmongParts() {
	if b.train.eligible == nil || b.cold != nil {
		return
	}
	eligible, rows, before := b.train.eligible, b.rowsOfParts(), 0
	for _, p := range b.parts {
		from, to := before, before+len(p.train.positives)
		p.train.eligible = func(t graph.Triple) bool {
			place := int(hashOf(t) % uint64(rows))
			return from <= place && place < to && eligible(t)
		}
		p.train.share, before = float64(rows)/float64(len(b.train.positives)), to
	}
}

// gatherParts makes the parts' rows the training rows.
func (b *foldBuilder) gatherParts() {
	b.train.positives, b.train.negatives = nil, nil
	for _, p := range b.parts {
		b.train.positives = append(b.train.positives, p.train.positives...)
		b.train.negatives = append(b.train.negatives, p.train.negatives...)
	}
}

// recordParts writes the parts into a fold.
func (b *foldBuilder) recordParts(f *Fold) {
	for _, p := range b.parts {
		f.Parts = append(f.Parts, Part{p.train.examples(), p.graph.edits(), p.candidates(p.train)})
	}
	f.Audit.Parts = len(f.Parts)
}
