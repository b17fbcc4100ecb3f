package metrics

import (
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Bin stands for some negatives that no metric can tell apart: they share a relation, a verdict and every part of a
// breakdown, and no positive's score lies between theirs.
type Bin struct {
	// Triple is the first of them, and Score the highest of their scores, on which the best cut depends.
	graph.Triple
	Score float32
	Count uint32
}

// Tally counts negatives in bins as they are scored. Its size depends on the positives, and not on the negatives.
type Tally struct {
	all      *graph.Graph
	shape    *shape
	decision Decision
	// positives are their distinct scores, ascending.
	positives []float32
	numbers   map[binKey]int32
	bins      []Bin
}

type binKey struct {
	relation int32
	types    [2]int32
	// place counts the positives' scores below twice, and an equal one once.
	place int32
	// leading are the score's leading bits. They keep a bin within 1% of its score, for calibrations.
	leading          uint16
	degree, accepted uint8
}

// NewTally starts to count the negatives that go with some listed rows. All is the dataset's graph.
func NewTally(all *graph.Graph, listed Scored, d Decision) *Tally {
	t := &Tally{all: all, shape: shapeOf(all), decision: d, numbers: map[binKey]int32{}}
	for i, label := range listed.Labels {
		if label == positive {
			t.positives = append(t.positives, finite(listed.Scores[i]))
		}
	}
	slices.Sort(t.positives)
	t.positives = slices.Compact(t.positives)
	return t
}

func (t *Tally) keyOf(pair graph.Triple, score float32) binKey {
	below, tied := slices.BinarySearch(t.positives, score)
	return binKey{
		relation: pair.Relation, types: typeSetsOf(t.all.Schema, pair), place: int32(2*below) + int32(indicator(tied)),
		leading: uint16(ordinal(score) >> 16), degree: uint8(binOfDegree(t.shape.lesserDegree(pair))),
		accepted: uint8(indicator(t.decision.Accepts(pair.Relation, score))),
	}
}

// Add counts some negatives.
func (t *Tally) Add(pairs graph.Triples, scores []float32) {
	for i, score := range scores {
		score = finite(score)
		key := t.keyOf(pairs.At(i), score)
		number, found := t.numbers[key]
		if !found {
			number = int32(len(t.bins))
			t.numbers[key] = number
			t.bins = append(t.bins, Bin{Triple: pairs.At(i), Score: score})
		}
		bin := &t.bins[number]
		bin.Score = max(bin.Score, score)
		bin.Count++
	}
}

// Bins lists the bins in the order in which they were begun.
func (t *Tally) Bins() []Bin { return t.bins }

// NodeSums are the influences of the negatives in bins, added up by node, which is all that intervals need of them.
type NodeSums struct {
	Nodes []int32
	// Influence has, for each metric, a sum for each of Nodes.
	Influence map[string][]float32
}

// Summer adds up influences in a second pass over a tally's negatives, since the first settles what they are.
type Summer struct {
	tally *Tally
	unit  protocol.Unit
	names []string
	// influence has a row for each bin, and sums one for each node that was met. Both have a column for each name.
	influence, sums [][]float64
}

// Summer starts the second pass. Test has the tally's bins, and unit is what the split held out.
func (t *Tally) Summer(test Scored, unit protocol.Unit) *Summer {
	s := &Summer{
		tally: t, unit: unit, influence: make([][]float64, len(t.bins)), sums: make([][]float64, t.all.NumNodes()),
	}
	rows := t.decision.judge(descending(test, Matched{}))
	for name, influence := range classification.influences(rows, len(rows)) {
		s.names = append(s.names, name)
		for bin, x := range influence[test.Len():] {
			s.influence[bin] = append(s.influence[bin], float64(x))
		}
	}
	return s
}

// Add takes some of the tally's negatives again.
func (s *Summer) Add(pairs graph.Triples, scores []float32) {
	for i, score := range scores {
		pair := pairs.At(i)
		var influence []float64
		if bin, found := s.tally.numbers[s.tally.keyOf(pair, finite(score))]; found {
			influence = s.influence[bin]
		}
		switch s.unit {
		case protocol.PairUnit:
			// Independent pairs may be added up in any way. In this one, those of a sum share no node.
			s.addTo((int(pair.Head)+int(pair.Tail))%len(s.sums), influence)
		case protocol.HeadUnit:
			s.addTo(int(pair.Head), influence)
		case protocol.TailUnit:
			s.addTo(int(pair.Tail), influence)
		default:
			s.addTo(int(pair.Head), influence)
			s.addTo(int(pair.Tail), influence)
		}
	}
}

func (s *Summer) addTo(node int, influence []float64) {
	if s.sums[node] == nil {
		s.sums[node] = make([]float64, len(s.names))
	}
	for i, x := range influence {
		s.sums[node][i] += x
	}
}

// Sums are those of all that was added.
func (s *Summer) Sums() NodeSums {
	sums := NodeSums{Influence: map[string][]float32{}}
	for node, own := range s.sums {
		if own == nil {
			continue
		}
		sums.Nodes = append(sums.Nodes, int32(node))
		for i, name := range s.names {
			sums.Influence[name] = append(sums.Influence[name], float32(own[i]))
		}
	}
	return sums
}
