package protocol

import (
	"fmt"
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
	s, err := sourceOf(d, c)
	if err != nil {
		return nil, err
	}
	if c.Graph == WithoutExamples {
		return pooledFold(s, c, r)
	}
	m := newMaker(s, c, r)
	if c.Task == Denoise {
		return m.denoise()
	}
	return m.predict()
}

// maker holds a fold while it is being made.
type maker struct {
	*source
	config  Config
	request Request
	graph   *draft
	// test and valid are the same for every method. train holds all other positives at first, and
	// in the end only those that are rows.
	test, valid, train part
	matched            []sdk.Triple
	// taken holds the keys of the false links that are in use.
	taken set
	// paths is nil unless examples must be connected.
	paths   *pathFinder
	cold    *coldSplit
	periods *periods
	pool    *pool
	notes   []string
}

// part is the training, validation or test rows.
type part struct {
	name                 string
	positives, negatives []sdk.Triple
	// cover, if set, kept the ends of all positives an edge, so those of the negatives must have one too.
	cover *cover
	// levels are the least and the greatest level, in a cold split, of the part's pairs.
	levels [2]level
	// claims says which of the data's own negatives may go to this part, and share how many of those
	// that are left do. A part without claims has its negatives drawn.
	claims func(sdk.Triple) bool
	share  float64
}

func newMaker(s *source, c Config, r Request) *maker {
	return &maker{
		source: s, config: c, request: r, graph: s.whole.clone(), taken: set{}, notes: slices.Clone(s.notes),
		test:  part{name: "test", claims: always[sdk.Triple]},
		valid: part{name: "validation", claims: always[sdk.Triple]},
		train: part{name: "training", claims: always[sdk.Triple], share: 1},
	}
}

func (m *maker) stream(purpose ...any) *rand.Rand {
	return stream(m.request.Seed, m.request.Repeat, purpose...)
}

func (m *maker) notef(format string, args ...any) {
	m.notes = append(m.notes, fmt.Sprintf(format, args...))
}

func (m *maker) wantsRows() bool { return m.request.Learner || m.request.Rows }

// mode is the graph mode in force.
func (m *maker) mode() GraphMode {
	switch {
	case m.config.Graph != Auto:
		return m.config.Graph
	case m.request.Learner && m.config.Unlabelled != AllEdges:
		return Disjoint
	}
	return TrainGraph
}

// predict makes a fold of the tasks classify and rank. All that differs between methods comes after
// the validation and test rows are settled.
func (m *maker) predict() (*Fold, error) {
	if err := m.split(m.positives); err != nil {
		return nil, err
	}
	overlap := m.overlap()
	if m.mode() == ExamplesFromValid {
		if err := m.takeRowsFromValid(); err != nil {
			return nil, err
		}
	}
	if m.config.Connected > 0 {
		// Paths are sought in the smallest graph that any method gets, so that they exist in all.
		smallest := m.graph.clone()
		m.chooseRows(smallest)
		m.paths = newPathFinder(smallest, m.config.Connected)
		m.keepConnected(&m.test)
		m.keepConnected(&m.valid)
	}
	if err := m.addHeldOutNegatives(); err != nil {
		return nil, err
	}
	if m.mode() == Disjoint {
		if err := m.separateRows(); err != nil {
			return nil, err
		}
	}
	if err := m.addNoise(); err != nil {
		return nil, err
	}
	if m.wantsRows() {
		m.keepConnected(&m.train)
		if err := m.addNegatives(&m.train, m.config.Imbalance.Train); err != nil {
			return nil, err
		}
	}
	return m.fold(m.graph.edits(), overlap)
}

func (m *maker) overlap() float64 {
	return float64(len(m.test.positives)) / float64(len(m.valid.positives)+len(m.train.positives))
}

// chooseRows takes out of a graph the training positives that `disjoint` makes rows, as far as cover allows.
func (m *maker) chooseRows(g *draft) part {
	rows, all := m.train, m.train.positives
	want := m.config.examplesOf(len(all))
	if m.cold != nil {
		rows.positives, rows.levels = m.cold.rows, [2]level{rowLevel, rowLevel}
		g.remove(rows.positives...)
		return rows
	}
	rows.cover = g.coverIf(m.config.Split.Cover && m.config.Unlabelled != NoEdges)
	rows.positives = m.deckOf(all, m.stream("rows")).deal(want, g.remover(rows.cover))
	rows.share *= float64(len(rows.positives)) / float64(len(all))
	return rows
}

func (m *maker) separateRows() error {
	all := len(m.train.positives)
	want := m.config.examplesOf(all)
	if want > all {
		return atKey("examples", "%d examples are more than the %d training positives: lower the count, or give a share", want, all)
	}
	m.train = m.chooseRows(m.graph)
	switch found := len(m.train.positives); {
	case found == 0 && m.train.cover != nil:
		return atKey("split.cover", "no training positive can leave the graph to be a row, as each is some node's last edge: set split.cover: false")
	case found < want && m.train.cover != nil:
		m.notef("split.cover lets only %d of %d training positives leave the graph to be rows", found, want)
	}
	return nil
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
		m.train = part{}
	}
	f := &Fold{
		Edits: edits, Matched: sdk.SortedSet(m.matched),
		Train: m.train.examples(), Valid: m.valid.examples(), Test: m.test.examples(),
		Audit: Audit{
			Graph: m.mode(), GraphEdges: m.Edges.Len() - len(edits.Removed) + edits.Added.Len(),
			Train: m.train.counts(), Valid: m.valid.counts(), Test: m.test.counts(),
			Overlap: overlap, Notes: m.notes,
		},
	}
	for _, t := range m.test.positives {
		if !m.graph.hasEdge(t.Head) || !m.graph.hasEdge(t.Tail) {
			f.Audit.Unseen++
		}
	}
	if f.Audit.GraphEdges == 0 {
		return nil, atKey("examples", "with graph: %s the examples take every edge out of the graph: set examples to a smaller share, such as 0.3", m.mode())
	}
	return f, nil
}

func (p part) examples() sdk.Examples { return sdk.Labelled(p.positives, p.negatives) }

func (p part) counts() Counts { return Counts{len(p.positives), len(p.negatives)} }
