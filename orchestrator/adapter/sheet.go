package adapter

import (
	"fmt"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// A score holds for a pair however it is asked for, or only where its tail or its head is sought.
const (
	eitherSide = iota
	tailSide
	headSide
	sides
)

// sheet is the scores of a file.
type sheet struct {
	// pairs are sorted, for each side.
	pairs  [sides]graph.Triples
	scores [sides][]float32
	// Floor is below all scores. A pair that is not listed gets it if the lists are Partial and, in a grid, also if
	// they are Whole: it is then one that no rank counts.
	Floor          float32
	Partial, Whole bool
}

func (s *sheet) write(d *npy.Dir) {
	d.WriteJSON("sheet", s)
	for side := range sides {
		s.pairs[side].Write(d, fmt.Sprint(side, "."))
		npy.Write(d, fmt.Sprint(side, ".score"), s.scores[side])
	}
}

func sheetOf(m *sdk.Model) *sheet {
	s, _ := graph.Once(&m.Memo, func() (*sheet, error) {
		s := &sheet{}
		m.ReadJSON("sheet", s)
		for side := range sides {
			s.pairs[side] = graph.ReadTriples(m.Dir, fmt.Sprint(side, "."))
			s.scores[side] = npy.Read[float32](m.Dir, fmt.Sprint(side, ".score"))
		}
		return s, m.Err() // the SDK reports it
	})
	if s == nil {
		return &sheet{}
	}
	return s
}

// place is where a pair's score for a side is kept. Both ends of a symmetric relation are sought as its tail.
func place(schema *graph.Schema, t graph.Triple, side int) (graph.Triple, int) {
	switch {
	case side == eitherSide:
		return schema.Canonical(t), side
	case side == headSide && schema.Relations[t.Relation].Symmetric:
		return graph.Triple{Head: t.Tail, Relation: t.Relation, Tail: t.Head}, tailSide
	}
	return t, side
}

// lookUp gives the scores of some pairs, or names the first that has none.
func (s *sheet) lookUp(schema *graph.Schema, pairs graph.Pairs) ([]float32, error) {
	tried := []int{eitherSide, tailSide, headSide}
	if pairs.Grid != nil && pairs.Grid.AnchorsAreTails {
		tried = []int{eitherSide, headSide}
	} else if pairs.Grid != nil {
		tried = []int{eitherSide, tailSide}
	}
	scores := make([]float32, pairs.Len())
	for i := range scores {
		score, found := s.find(schema, pairs.At(i), tried)
		if !found && !s.Partial && (!s.Whole || pairs.Grid == nil) {
			return nil, fmt.Errorf("there is no score for %s", spell(schema, pairs.At(i)))
		}
		scores[i] = score
	}
	return scores, nil
}

func (s *sheet) find(schema *graph.Schema, t graph.Triple, tried []int) (float32, bool) {
	for _, side := range tried {
		key, side := place(schema, t, side)
		if row, found := s.pairs[side].Search(key); found {
			return s.scores[side][row], true
		}
	}
	return s.Floor, false
}

// spell names a pair or a query.
func spell(schema *graph.Schema, t graph.Triple) string {
	end := func(node int32) string {
		if node == Open {
			return "?"
		}
		return schema.IDs.At(int(node))
	}
	return fmt.Sprintf("(%s, %s, %s)", end(t.Head), schema.Relations[t.Relation].Name, end(t.Tail))
}
