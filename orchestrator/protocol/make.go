package protocol

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// Make builds a fold. It is safe for concurrent use; the fold may share arrays with others, so the
// caller must not change it.
func Make(d *datasets.Dataset, c Config, r Request) (*Fold, error) {
	c, err := c.Resolve(d)
	if err != nil {
		return nil, err
	}
	if r.Baseline && c.Imbalance.Train.times(1) > mostBaselineNegatives {
		c.Imbalance.Train = Ratio(fmt.Sprint("1:", mostBaselineNegatives))
	}
	s, err := sourceOf(d, c)
	if err != nil {
		return nil, err
	}
	// Documents take their nodes' last edges along all the same, and negatives must not be held to more than positives.
	c.Split.Cover = c.Split.Cover && !s.inDocuments
	if c.Graph == WithoutExamples {
		return foldFromPool(s, c, r)
	}
	r.Repeat = c.Split.ofRepeat(r.Repeat)
	b := newFoldBuilder(s, c, r)
	b.noteSkipped()
	switch {
	case r.Final:
		return b.final()
	case c.Task == Denoise:
		return b.denoise()
	}
	return b.predict()
}

// foldBuilder holds a fold while it is being made.
//
// The validation and test rows are settled first, and are the same for every method. All that differs between
// methods comes after them and draws from streams of its own. Under `graph: rotate`, each part of the training rows
// has a builder too: a copy with another graph.
type foldBuilder struct {
	*source
	config  Config
	request Request
	graph   *workingGraph
	// inference, unless nil, is the graph of the test rows.
	inference *workingGraph
	// train holds all other positives at first, and in the end only those that are rows.
	test, valid, train rowSet
	matched, unmatched []graph.Triple
	// isTrue says which triples are never drawn as false ones.
	isTrue func(graph.Triple) bool
	// taken holds the keys of the false links that are rows, and noise of those that are edges of the graph.
	taken, noise set
	// heldOutNegatives holds the keys of the validation and test negatives while noise is made.
	heldOutNegatives set
	// blind says that training negatives may be held-out rows.
	blind bool
	// paths is nil unless examples must be connected.
	paths   *pathFinder
	cold    *coldSplit
	periods *periods
	pool    *pool
	parts   []*foldBuilder
	// part counts from 1 in the builder of a part.
	part  int
	notes []string
}

// rowSet is the training, validation or test rows.
type rowSet struct {
	name                 string
	positives, negatives []graph.Triple
	// cover, if set, says that the ends of all positives have an edge, so those of the negatives must have one too.
	cover *cover
	// levels are the least and the greatest level, in a cold split, of its pairs.
	levels [2]level
	// nodes, unless nil, marks those that its negatives are made of, and that its ranks are taken among.
	nodes []bool
	// eligible says which of the data's own negatives may go to these rows, and share how many of those
	// that are left do. Rows without it have their negatives drawn.
	eligible func(graph.Triple) bool
	share    float64
	// Under `imbalance: all`, holds says which pairs belong to these rows, and unlisted has their further negatives.
	holds    func(graph.Triple) bool
	unlisted PairSet
	// unconnected counts the positives that `connected` left out.
	unconnected int
}

func newFoldBuilder(s *source, c Config, r Request) *foldBuilder {
	return &foldBuilder{
		source: s, config: c, request: r, graph: s.startingGraph(r).clone(), notes: slices.Clone(s.notes),
		isTrue: s.isPositive, taken: set{},
		test:  rowSet{name: "test", eligible: always[graph.Triple]},
		valid: rowSet{name: "validation", eligible: always[graph.Triple]},
		train: rowSet{name: "training", eligible: always[graph.Triple], share: 1},
	}
}

func (b *foldBuilder) stream(purpose ...any) *rand.Rand {
	if b.part > 0 {
		purpose = append(purpose, "part", b.part)
	}
	return stream(b.request.Seed, b.request.Repeat, purpose...)
}

func (b *foldBuilder) notef(format string, args ...any) {
	b.notes = append(b.notes, fmt.Sprintf(format, args...))
}

func (b *foldBuilder) wantsRows() bool { return b.request.Learner || b.request.Rows }

// mode is the graph mode in force.
func (b *foldBuilder) mode() GraphMode { return b.config.Mode(b.request) }

// predict makes a fold of the tasks classify and rank.
func (b *foldBuilder) predict() (*Fold, error) {
	if err := b.splitter().split(b, b.positives); err != nil {
		return nil, err
	}
	if err := b.dropHeldOutDocuments(); err != nil {
		return nil, err
	}
	b.separateInference()
	overlap := b.overlap()
	if b.mode() == ExamplesFromValid {
		if err := b.takeRowsFromValid(); err != nil {
			return nil, err
		}
	}
	b.findPaths()
	b.keepConnected(&b.test)
	b.keepConnected(&b.valid)
	if err := b.checkMemory(); err != nil {
		return nil, err
	}
	if err := b.addHeldOutNegatives(); err != nil {
		return nil, err
	}
	b.heldOutNegatives = b.taken
	b.blindToHeldOut()
	if err := b.holdOutRows(); err != nil {
		return nil, err
	}
	for _, p := range append([]*foldBuilder{b}, b.parts...) {
		if err := p.addNoise(); err != nil {
			return nil, err
		}
		maps.Copy(p.noise, b.noise) // a part's negatives are no edges of the whole graph either
	}
	if err := b.addTrainingNegatives(); err != nil {
		return nil, err
	}
	return b.fold(b.graph.edits(), overlap)
}

// holdOutRows takes a learner's positives out of the graph on which they get their features, if the mode does that.
func (b *foldBuilder) holdOutRows() error {
	if b.mode() == Rotate {
		return b.holdOutParts()
	}
	if b.mode() == Disjoint {
		return b.separateRows()
	}
	return nil
}

func (b *foldBuilder) overlap() float64 {
	if b.cold != nil && (b.cold.both || b.cold.inductive) {
		// Only some positives of the test nodes are rows, but the nodes are what two splits share.
		share := b.cold.shareOfEnds(testLevel, b.positives)
		return share / (1 - share)
	}
	return float64(len(b.test.positives)) / float64(len(b.valid.positives)+len(b.train.positives))
}

// unseen counts the test positives with a node that has no edge in their graph.
func (b *foldBuilder) unseen() int {
	return len(filter(b.test.positives, func(t graph.Triple) bool {
		return !b.testGraph().hasAnyEdge(t.Head) || !b.testGraph().hasAnyEdge(t.Tail)
	}))
}

// examplesOf is how many of some positives `examples` asks for: at least one.
func (c Config) examplesOf(total int) int {
	if c.Examples == 0 || c.Examples == 1 {
		return total
	}
	return max(1, c.Examples.Of(total))
}

func (b *foldBuilder) fold(edits Edits, overlap float64) (*Fold, error) {
	validMatched, validUnmatched := b.matchValidation()
	for _, p := range append([]*foldBuilder{b}, b.parts...) {
		p.taken, p.heldOutNegatives = nil, nil // all rows are drawn, and these take more memory than the rows
	}
	if !b.wantsRows() {
		b.train = rowSet{}
	}
	f := &Fold{
		Edits: edits, Matched: graph.SortedSet(b.matched), Unmatched: graph.SortedSet(b.unmatched), Turned: b.turned(),
		Train: b.train.examples(), Valid: b.valid.examples(), Test: b.test.examples(),
		Candidates:   CandidateNodes{b.candidates(b.train), b.candidates(b.valid), b.candidates(b.test)},
		ValidMatched: graph.SortedSet(validMatched), ValidUnmatched: graph.SortedSet(validUnmatched),
		UnlistedValid: b.valid.unlisted, UnlistedTest: b.test.unlisted,
		Audit: Audit{
			Graph: b.mode(), GraphEdges: b.Edges.Len() - len(edits.Removed) + edits.Added.Len(),
			Train: b.train.counts(), Valid: b.valid.counts(), Test: b.test.counts(),
			Unseen: b.unseen(), Unmatched: len(b.unmatched), Unit: b.splitter().unit(b),
			Restating: b.restatementsHeld, Evidence: b.restatementsKept,
			Untestable: b.untested(), Unlisted: b.test.unlisted.Len(), Overlap: overlap, Notes: b.notes,
		},
	}
	b.recordParts(f)
	if b.inference != nil {
		f.Inference = new(b.inference.edits())
	}
	if f.Audit.GraphEdges == 0 {
		return nil, atKey("examples", "with graph: %s the examples take every edge out of the graph: "+
			"set examples to a smaller share, such as 0.3", b.mode())
	}
	return f, nil
}

func (b *foldBuilder) turned() graph.Triples {
	if b.cold == nil {
		return graph.Triples{}
	}
	kind := b.config.Split.Kind
	turned := b.cold.turned(kind, slices.Concat(b.test.positives, b.valid.positives, b.train.positives))
	for _, p := range b.parts {
		turned = append(turned, p.cold.turned(kind, p.train.positives)...)
	}
	return graph.SortedSet(turned)
}

// hasEnds reports whether a pair is made of nodes that the rows may have.
func (p *rowSet) hasEnds(t graph.Triple) bool {
	return p.nodes == nil || p.nodes[t.Head] && p.nodes[t.Tail]
}

func (p rowSet) examples() graph.Examples { return graph.Labelled(p.positives, p.negatives) }

func (p rowSet) counts() Counts { return Counts{len(p.positives), len(p.negatives) + p.unlisted.Len()} }
