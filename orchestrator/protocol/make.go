package protocol

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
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
		return pooledFold(s, c, r)
	}
	m := newMaker(s, c, r)
	switch {
	case r.Final:
		return m.final()
	case c.Task == Denoise:
		return m.denoise()
	}
	return m.predict()
}

// maker holds a fold while it is being made.
//
// The validation and test rows are settled first, and are the same for every method. All that differs between
// methods comes after them and draws from streams of its own. Under `graph: rotate`, each part of the training rows
// has a maker too: a copy with another graph.
type maker struct {
	*source
	config  Config
	request Request
	graph   *draft
	// train holds all other positives at first, and in the end only those that are rows.
	test, valid, train rowSet
	matched, unmatched []sdk.Triple
	// isTrue says which triples are never drawn as false ones.
	isTrue func(sdk.Triple) bool
	// taken holds the keys of the false links that are rows, and noise of those that are edges of the graph.
	taken, noise set
	// heldOutNegatives holds the keys of the validation and test negatives while noise is made.
	heldOutNegatives set
	// paths is nil unless examples must be connected.
	paths   *pathFinder
	cold    *coldSplit
	periods *periods
	pool    *pool
	parts   []*maker
	// part counts from 1 in the maker of a part.
	part  int
	notes []string
}

// rowSet is the training, validation or test rows.
type rowSet struct {
	name                 string
	positives, negatives []sdk.Triple
	// cover, if set, kept the ends of all positives an edge, so those of the negatives must have one too.
	cover *cover
	// levels are the least and the greatest level, in a cold split, of its pairs.
	levels [2]level
	// claims says which of the data's own negatives may go to these rows, and share how many of those
	// that are left do. Rows without claims have their negatives drawn.
	claims func(sdk.Triple) bool
	share  float64
}

func newMaker(s *source, c Config, r Request) *maker {
	return &maker{
		source: s, config: c, request: r, graph: s.whole.clone(), notes: slices.Clone(s.notes),
		isTrue: s.isPositive, taken: set{},
		test:  rowSet{name: "test", claims: always[sdk.Triple]},
		valid: rowSet{name: "validation", claims: always[sdk.Triple]},
		train: rowSet{name: "training", claims: always[sdk.Triple], share: 1},
	}
}

func (m *maker) stream(purpose ...any) *rand.Rand {
	if m.part > 0 {
		purpose = append(purpose, "part", m.part)
	}
	return stream(m.request.Seed, m.request.Repeat, purpose...)
}

func (m *maker) notef(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *maker) wantsRows() bool { return m.request.Learner || m.request.Rows }

// mode is the graph mode in force.
func (m *maker) mode() GraphMode { return m.config.Mode(m.request) }

// predict makes a fold of the tasks classify and rank.
func (m *maker) predict() (*Fold, error) {
	if err := m.splitter().split(m, m.positives); err != nil {
		return nil, err
	}
	if err := m.dropHeldOutDocuments(); err != nil {
		return nil, err
	}
	overlap := m.overlap()
	if m.mode() == ExamplesFromValid {
		if err := m.takeRowsFromValid(); err != nil {
			return nil, err
		}
	}
	m.findPaths()
	m.keepConnected(&m.test)
	m.keepConnected(&m.valid)
	if err := m.addHeldOutNegatives(); err != nil {
		return nil, err
	}
	m.heldOutNegatives = m.taken
	m.blindToHeldOut()
	if err := m.holdOutRows(); err != nil {
		return nil, err
	}
	for _, p := range append([]*maker{m}, m.parts...) {
		if err := p.addNoise(); err != nil {
			return nil, err
		}
		maps.Copy(p.noise, m.noise) // a part's negatives are no edges of the whole graph either
	}
	if err := m.addTrainingNegatives(); err != nil {
		return nil, err
	}
	return m.fold(m.graph.edits(), overlap)
}

// holdOutRows takes a learner's positives out of the graph on which they get their features, if the mode does that.
func (m *maker) holdOutRows() error {
	if m.mode() == Rotate {
		return m.holdOutParts()
	}
	if m.mode() == Disjoint {
		return m.separateRows()
	}
	return nil
}

func (m *maker) overlap() float64 {
	return float64(len(m.test.positives)) / float64(len(m.valid.positives)+len(m.train.positives))
}

// unseen counts the test positives with a node that has no edge in the graph.
func (m *maker) unseen() int {
	return len(filter(m.test.positives, func(t sdk.Triple) bool { return !m.graph.hasEdge(t.Head) || !m.graph.hasEdge(t.Tail) }))
}

// examplesOf is how many of some positives `examples` asks for: at least one.
func (c Config) examplesOf(total int) int {
	if c.Examples == 0 || c.Examples == 1 {
		return total
	}
	return max(1, c.Examples.Of(total))
}

func (m *maker) fold(edits Edits, overlap float64) (*Fold, error) {
	if !m.wantsRows() {
		m.train = rowSet{}
	}
	f := &Fold{
		Edits: edits, Matched: sdk.SortedSet(m.matched), Unmatched: sdk.SortedSet(m.unmatched), Turned: m.turned(),
		Train: m.train.examples(), Valid: m.valid.examples(), Test: m.test.examples(),
		Audit: Audit{
			Graph: m.mode(), GraphEdges: m.Edges.Len() - len(edits.Removed) + edits.Added.Len(),
			Train: m.train.counts(), Valid: m.valid.counts(), Test: m.test.counts(),
			Unseen: m.unseen(), Unmatched: len(m.unmatched), Unit: m.splitter().unit(m),
			Restating: m.restatementsHeld, Evidence: m.restatementsKept,
			Overlap: overlap, Notes: m.notes,
		},
	}
	m.recordParts(f)
	if m.test.cover != nil {
		f.Audit.Untestable = m.untestable()
	}
	if f.Audit.GraphEdges == 0 {
		return nil, atKey("examples", "with graph: %s the examples take every edge out of the graph: set examples to a smaller share, such as 0.3", m.mode())
	}
	return f, nil
}

func (m *maker) turned() sdk.Triples {
	if m.cold == nil || m.config.Task != Rank {
		return sdk.Triples{}
	}
	kind := m.config.Split.Kind
	turned := m.cold.turned(kind, slices.Concat(m.test.positives, m.valid.positives, m.train.positives))
	for _, p := range m.parts {
		turned = append(turned, p.cold.turned(kind, p.train.positives)...)
	}
	return sdk.SortedSet(turned)
}

func (p rowSet) examples() sdk.Examples { return sdk.Labelled(p.positives, p.negatives) }

func (p rowSet) counts() Counts { return Counts{len(p.positives), len(p.negatives)} }
