package protocol

import (
	"fmt"
	"maps"
	"slices"
	"sync"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// source is what all folds of a dataset and some target relations start from. It never changes.
type source struct {
	links
	targets []int32
	// positives and negatives hold one triple for each link that the data gives as true or false.
	positives, negatives []graph.Triple
	// whole is the graph before any split of ours.
	whole *workingGraph
	// evaluated is that graph with the context set apart.
	evaluated   func() *workingGraph
	nodesOfType [][]int32
	// inDocuments says that co-occurrences state the positives, which are then held out with their documents.
	// byDocument says that the positives are those co-occurrences themselves.
	inDocuments, byDocument bool
	// restatementsHeld and restatementsKept name the relations that restate a target.
	restatementsHeld, restatementsKept []string
	// untestedNeighbors, unless nil, are those in the graphs of given splits that test no such pair.
	untestedNeighbors neighbors
	// untestable counts the positives that a cover never lets out of the graph.
	untestable func() int
	history    func() history
	notes      []string
}

// remembered builds a value once for each dataset and key, also among concurrent callers.
func remembered[T any](d *datasets.Dataset, key string, build func() (T, error)) (T, error) {
	type memo struct{ sync.Map }
	s, _ := graph.Once(&d.Memo, func() (*memo, error) { return new(memo), nil })
	once, _ := s.LoadOrStore(key, sync.OnceValues(build))
	return once.(func() (T, error))()
}

func sourceOf(d *datasets.Dataset, c Config) (*source, error) {
	targets, given := c.Targets(d.Schema), c.Split.Kind == Given
	key := fmt.Sprintf("source %v %q %v %v %v", targets, c.Evidence, given, c.Task == Denoise, c.Split.EarlierRules)
	return remembered(d, key, func() (*source, error) {
		s := &source{links: linksOf(d, c), targets: targets, nodesOfType: make([][]int32, len(d.Types))}
		if given {
			s.links = twinsOf(d)
			s.untied = true
		} else {
			s.noteOverlaps(overlapsOf(d, c))
			s.byDocument = !s.curated() && s.cooccur(targets)
			s.inDocuments = c.Task != Denoise && s.cooccur(slices.AppendSeq(slices.Clone(targets), maps.Keys(s.restated)))
		}
		s.evaluated = sync.OnceValue(func() *workingGraph {
			g := s.whole.settingApart(contextOf(d, targets))
			if g != s.whole && c.Task != Denoise && !c.Split.EarlierRules {
				g.uncounted = s.otherEdgesOfSelected(g)
			}
			return g
		})
		s.untestable = sync.OnceValue(s.countUntestable)
		s.history = sync.OnceValue(s.findHistory)
		for node := range int32(d.NumNodes()) {
			for _, t := range d.TypesOf(node) {
				s.nodesOfType[t] = append(s.nodesOfType[t], node)
			}
		}
		if c.Task == Denoise {
			return s, s.readAnnotations()
		}
		return s, s.readExamples(c)
	})
}

func (s *source) notef(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *source) curated() bool { return s.Labels.Len() > 0 }

func (s *source) isTarget(t graph.Triple) bool {
	_, found := slices.BinarySearch(s.targets, t.Relation)
	return found
}

func (s *source) labelled(label uint8) []graph.Triple {
	return s.rowsOf(s.Labels.Triples, func(i int) bool { return s.Labels.Labels[i] == label })
}

func (s *source) rowsOf(list graph.Triples, keep func(int) bool) []graph.Triple {
	rows, loops := s.rows(list, s.targets, keep)
	if loops > 0 {
		s.notef("%d self-loops are never examples", loops)
	}
	if s.untied {
		return rows
	}
	// No typed negative is like a stray link, so it would give its label away.
	for _, relation := range s.WithStrays {
		fitting, all := s.Fitting(relation), len(rows)
		rows = filter(rows, func(t graph.Triple) bool { return t.Relation != relation || fitting.Has(t.Head, t.Tail) })
		if len(rows) < all {
			s.notef("%d links that are at odds with the two sides of %q are never examples; dataset.allowed_types admits them",
				all-len(rows), s.Relations[relation].Name)
		}
	}
	return rows
}

// readExamples prepares the tasks classify and rank.
func (s *source) readExamples(c Config) error {
	switch {
	case s.curated():
		s.positives = s.labelled(1)
	case s.untied:
		for i := range s.Edges.Len() {
			if t := s.Edges.At(i); s.isTarget(t) {
				s.positives = append(s.positives, t)
			}
		}
	default:
		s.positives = s.rowsOf(s.Edges, always)
	}
	if len(s.positives) == 0 {
		return atKey("relations", "the data has no positive pair of these relations: name others, or check dataset.labels")
	}
	var absent []graph.Triple
	if s.curated() {
		absent = filter(s.positives, func(t graph.Triple) bool { return !some(s.tied(t), s.isEdge) })
	}
	s.whole = newWorkingGraph(s.links, absent)
	if s.untied {
		s.whole.removeEdges(func(i int) bool { return s.Splits[i]&datasets.Train == 0 })
		s.countLeaks(linksOf(s.Dataset, c))
		s.tieAsGiven(c)
		s.findUntestedNeighbors()
	}
	s.readNegatives()
	if !c.Split.EarlierRules {
		s.whole.uncounted = s.otherEdgesOfSelected(s.whole)
	}
	return nil
}

// readNegatives collects the data's own negatives. A label overrules the graph: an edge that is
// labelled false leaves it, or else being an edge would mark a row as negative.
func (s *source) readNegatives() {
	overruling, listed := s.labelled(0), s.rowsOf(s.Negatives, always)
	given := len(overruling) + len(listed)
	overruling = filter(overruling, func(t graph.Triple) bool { return !some(s.tied(t), s.labelledTrue) })
	listed = filter(listed, func(t graph.Triple) bool { return !some(s.tied(t), s.isPositive) })
	if dropped := given - len(overruling) - len(listed); dropped > 0 {
		s.notef("%d of the data's negatives are left out: they, or their mirrors or inverses, are also positives", dropped)
	}
	if edges := filter(overruling, func(t graph.Triple) bool { return some(s.tied(t), s.isEdge) }); len(edges) > 0 {
		s.whole.remove(edges...)
		s.notef("%d edges leave the graph because they are labelled false", len(edges))
	}
	labelled := set{}
	for _, t := range overruling {
		labelled[s.key(t)] = true
	}
	s.negatives = append(overruling, filter(listed, func(t graph.Triple) bool { return !labelled[s.key(t)] })...)
	// No held-out positive keeps a restatement, so one that stayed on a negative would give its label away.
	all := len(s.negatives)
	s.negatives = filter(s.negatives, func(t graph.Triple) bool { return !some(s.restatements(t), s.whole.has) })
	if dropped := all - len(s.negatives); dropped > 0 {
		s.notef("%d of the data's negatives are left out, as a relation that restates theirs joins their ends", dropped)
	}
}

// readAnnotations prepares the task denoise.
func (s *source) readAnnotations() error {
	s.whole = newWorkingGraph(s.links, nil)
	if s.byDocument {
		return atLabels("the edges are co-occurrences, and made false edges would be told from them by their lack of a " +
			"document alone: label some edges true and some false")
	}
	if !s.curated() {
		s.positives = s.rowsOf(s.Edges, always)
		return nil
	}
	s.positives, s.negatives = s.labelled(1), s.labelled(0)
	if min(len(s.positives), len(s.negatives)) < 2 {
		return atLabels("%d edges are labelled true and %d false, but training and test each need both classes: "+
			"label more edges, check dataset.label_values, or remove the labels to have false edges made",
			len(s.positives), len(s.negatives))
	}
	lacking := filter(slices.Concat(s.positives, s.negatives), func(t graph.Triple) bool { return !s.isEdge(t) })
	if len(lacking) > 0 {
		return atLabels("the graph lacks %d of the labelled edges, such as %s: denoise judges the graph's own edges, "+
			"so add them to it or remove their labels",
			len(lacking), s.spell(lacking[0]))
	}
	for _, t := range s.negatives {
		if some(s.twins(t), s.labelledTrue) {
			return atLabels("%s is labelled false, but its mirror or inverse true: correct one of the two", s.spell(t))
		}
	}
	return nil
}

func (s *source) spell(t graph.Triple) string {
	return fmt.Sprintf("(%q, %q, %q)", s.IDs.At(int(t.Head)), s.Relations[t.Relation].Name, s.IDs.At(int(t.Tail)))
}
