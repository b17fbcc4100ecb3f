package protocol

import (
	"fmt"
	"slices"
	"sync"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
)

// source is what all folds of a dataset and some target relations start from. It never changes.
type source struct {
	links
	targets []int32
	// positives and negatives hold one triple for each link that the data gives as true or false.
	positives, negatives []sdk.Triple
	// whole is the graph before any split of ours.
	whole       *draft
	nodesOfType [][]int32
	notes       []string
}

// remembered builds a value once for each dataset and key, also among concurrent callers.
func remembered[T any](d *datasets.Dataset, key string, build func() (T, error)) (T, error) {
	type shelf struct{ sync.Map }
	s, _ := sdk.Once(&d.Memo, func() (*shelf, error) { return new(shelf), nil })
	once, _ := s.LoadOrStore(key, sync.OnceValues(build))
	return once.(func() (T, error))()
}

func sourceOf(d *datasets.Dataset, c Config) (*source, error) {
	l, targets := links{d, c.Split.Kind == Given}, c.Targets(d.Schema)
	return remembered(d, fmt.Sprint("source", targets, l.untied, c.Task == Denoise), func() (*source, error) {
		s := &source{links: l, targets: targets, nodesOfType: make([][]int32, len(d.Types))}
		for node := range int32(d.NumNodes()) {
			for _, t := range d.TypesOf(node) {
				s.nodesOfType[t] = append(s.nodesOfType[t], node)
			}
		}
		if c.Task == Denoise {
			return s, s.readAnnotations()
		}
		return s, s.readExamples()
	})
}

func (s *source) curated() bool { return s.Labels.Len() > 0 }

func (s *source) isTarget(t sdk.Triple) bool {
	_, found := slices.BinarySearch(s.targets, t.Relation)
	return found
}

func (s *source) labelled(label uint8) []sdk.Triple {
	return s.rowsOf(s.Labels.Triples, func(i int) bool { return s.Labels.Labels[i] == label })
}

func (s *source) rowsOf(list sdk.Triples, keep func(int) bool) []sdk.Triple {
	rows, loops := s.rows(list, s.targets, keep)
	if loops > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%d self-loops are never examples", loops))
	}
	return rows
}

// readExamples prepares the tasks classify and rank.
func (s *source) readExamples() error {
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
	var absent []sdk.Triple
	if s.curated() {
		absent = filter(s.positives, func(t sdk.Triple) bool { return !some(s.tied(t), s.isEdge) })
	}
	s.whole = newDraft(s.links, absent)
	if s.untied {
		s.whole.removeEdges(func(i int) bool { return s.Splits[i]&datasets.Train == 0 })
		s.countLeaks()
		s.tieTwinsAsGiven()
	}
	s.readNegatives()
	return nil
}

func (s *source) trained(t sdk.Triple) bool { return s.givenSplits(t)&datasets.Train != 0 }

func (s *source) trainsOnly(t sdk.Triple) bool { return s.givenSplits(t) == datasets.Train }

// leaks reports whether the given training split gives a held-out positive away.
func (s *source) leaks(t sdk.Triple) bool { return !s.trainsOnly(t) && some(s.twins(t), s.trained) }

func (s *source) countLeaks() {
	leaked := filter(s.positives, s.leaks)
	if same := len(filter(leaked, s.trained)); len(leaked) > 0 {
		s.notes = append(s.notes, fmt.Sprintf("the given splits leak: the training split holds %d validation or test positives, "+
			"and the mirrors or inverses of %d more; split.kind: random has no leaks", same, len(leaked)-same))
	}
}

// tieTwinsAsGiven makes the rows that we take out of a given training split look like its test rows:
// if most of those have no twin in the graph, ours take their twins along.
func (s *source) tieTwinsAsGiven() {
	held := filter(s.positives, func(t sdk.Triple) bool { return s.hasTwins(t.Relation) && !s.trainsOnly(t) })
	if 2*len(filter(held, s.leaks)) >= len(held) {
		return
	}
	s.whole.untied = false
	rival := func(twin sdk.Triple) bool { return s.isTarget(twin) && s.trainsOnly(twin) }
	s.positives = filter(s.positives, func(t sdk.Triple) bool { return !s.trainsOnly(t) || s.leads(t, rival) })
}

// readNegatives collects the data's own negatives. A label overrules the graph: an edge that is
// labelled false leaves it, or else being an edge would mark a row as negative.
func (s *source) readNegatives() {
	overruling, listed := s.labelled(0), s.rowsOf(s.Negatives, always)
	given := len(overruling) + len(listed)
	overruling = filter(overruling, func(t sdk.Triple) bool { return !some(s.tied(t), s.labelledTrue) })
	listed = filter(listed, func(t sdk.Triple) bool { return !some(s.tied(t), s.isPositive) })
	if dropped := given - len(overruling) - len(listed); dropped > 0 {
		s.notes = append(s.notes, fmt.Sprintf("%d of the data's negatives are left out: they, or their mirrors or inverses, are also positives", dropped))
	}
	if edges := filter(overruling, func(t sdk.Triple) bool { return some(s.tied(t), s.isEdge) }); len(edges) > 0 {
		s.whole.remove(edges...)
		s.notes = append(s.notes, fmt.Sprintf("%d edges leave the graph because they are labelled false", len(edges)))
	}
	labelled := set{}
	for _, t := range overruling {
		labelled[s.key(t)] = true
	}
	s.negatives = append(overruling, filter(listed, func(t sdk.Triple) bool { return !labelled[s.key(t)] })...)
}

// readAnnotations prepares the task denoise.
func (s *source) readAnnotations() error {
	s.whole = newDraft(s.links, nil)
	if !s.curated() {
		s.positives = s.rowsOf(s.Edges, always)
		return nil
	}
	s.positives, s.negatives = s.labelled(1), s.labelled(0)
	if min(len(s.positives), len(s.negatives)) < 2 {
		return atLabels("%d edges are labelled true and %d false, but training and test each need both classes: "+
			"label more edges, check dataset.label_values, or remove the labels to have false edges made", len(s.positives), len(s.negatives))
	}
	lacking := filter(slices.Concat(s.positives, s.negatives), func(t sdk.Triple) bool { return !s.isEdge(t) })
	if len(lacking) > 0 {
		return atLabels("the graph lacks %d of the labelled edges, such as %s: denoise judges the graph's own edges, so add them to it or remove their labels",
			len(lacking), s.spell(lacking[0]))
	}
	for _, t := range s.negatives {
		if some(s.twins(t), s.labelledTrue) {
			return atLabels("%s is labelled false, but its mirror or inverse true: correct one of the two", s.spell(t))
		}
	}
	return nil
}

func (s *source) spell(t sdk.Triple) string {
	return fmt.Sprintf("(%q, %q, %q)", s.IDs.At(int(t.Head)), s.Relations[t.Relation].Name, s.IDs.At(int(t.Tail)))
}
