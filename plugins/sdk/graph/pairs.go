package graph

import (
	"cmp"
	"fmt"

	"github.com/linklab/linklab/plugins/sdk/internal/index"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Triple is a head, a relation and a tail, by their numbers in the graph.
type Triple struct {
	Head     int32 `json:"head"`
	Relation int32 `json:"relation"`
	Tail     int32 `json:"tail"`
}

// Sought stands for the missing end of a triple that is a query.
const Sought = -1

// Compare gives the order of all lists of triples: by relation, then head, then tail.
func (t Triple) Compare(other Triple) int {
	if t.Relation != other.Relation {
		return cmp.Compare(t.Relation, other.Relation)
	}
	if t.Head != other.Head {
		return cmp.Compare(t.Head, other.Head)
	}
	return cmp.Compare(t.Tail, other.Tail)
}

// Triples is a list of triples, stored by column.
type Triples struct{ Head, Relation, Tail []int32 }

// TriplesOf packs a list of triples.
func TriplesOf(list ...Triple) Triples {
	n := len(list)
	ts := Triples{make([]int32, 0, n), make([]int32, 0, n), make([]int32, 0, n)}
	for _, t := range list {
		ts.Append(t)
	}
	return ts
}

// Len is the number of triples.
func (ts Triples) Len() int { return len(ts.Head) }

// At is triple i.
func (ts Triples) At(i int) Triple { return Triple{ts.Head[i], ts.Relation[i], ts.Tail[i]} }

// Append adds a triple.
func (ts *Triples) Append(t Triple) {
	ts.Head, ts.Relation, ts.Tail = append(ts.Head, t.Head), append(ts.Relation, t.Relation), append(ts.Tail, t.Tail)
}

// Slice is the triples from one position up to another, without a copy.
func (ts Triples) Slice(from, to int) Triples {
	return Triples{ts.Head[from:to:to], ts.Relation[from:to:to], ts.Tail[from:to:to]}
}

// Search finds t in a sorted list: its position, or where it would go.
func (ts Triples) Search(t Triple) (int, bool) {
	// Making folds is mostly such searches, so this reads a tail only where relation and head are equal.
	start := func(relation, head int32) int64 { return int64(relation)<<32 + int64(head) }
	want, low, high := start(t.Relation, t.Head), 0, len(ts.Head)
	for low < high {
		mid := int(uint(low+high) >> 1)
		at := start(ts.Relation[mid], ts.Head[mid])
		if at < want || at == want && ts.Tail[mid] < t.Tail {
			low = mid + 1
		} else {
			high = mid
		}
	}
	return low, low < ts.Len() && ts.At(low) == t
}

// Span is where the triples of a relation start and end in a sorted list.
func (ts Triples) Span(relation int32) (from, to int) {
	from, _ = ts.Search(Triple{Relation: relation})
	to, _ = ts.Search(Triple{Relation: relation + 1})
	return from, to
}

// Write stores the triples in d, with prefix before each file's name.
func (ts Triples) Write(d *npy.Dir, prefix string) {
	npy.Write(d, prefix+"head", ts.Head)
	npy.Write(d, prefix+"relation", ts.Relation)
	npy.Write(d, prefix+"tail", ts.Tail)
}

// ReadTriples maps what [Triples.Write] stored.
func ReadTriples(d *npy.Dir, prefix string) Triples {
	ts := Triples{
		npy.Read[int32](d, prefix+"head"), npy.Read[int32](d, prefix+"relation"), npy.Read[int32](d, prefix+"tail"),
	}
	if len(ts.Relation) != ts.Len() || len(ts.Tail) != ts.Len() {
		d.Fail(fmt.Errorf("%s: heads, relations and tails differ in number", d.Path))
		return Triples{}
	}
	return ts
}

// Grid pairs each of some anchors with each candidate, under one relation.
// Its row i*len(Candidates)+j pairs anchor i with candidate j.
type Grid struct {
	Relation int32 `json:"relation"`
	// AnchorsAreTails says that the candidates are heads.
	AnchorsAreTails bool    `json:"anchors_are_tails"`
	Anchors         []int32 `json:"-"`
	Candidates      []int32 `json:"-"` // ascending
	// Ranked says that the scores will only rank the candidates of each anchor. An extractor that searches from one end
	// of a pair may then score from the anchor alone.
	Ranked bool `json:"ranked,omitempty"`
}

// Triple pairs an anchor with a candidate.
func (g *Grid) Triple(anchor, candidate int32) Triple {
	if g.AnchorsAreTails {
		return Triple{candidate, g.Relation, anchor}
	}
	return Triple{anchor, g.Relation, candidate}
}

// Pairs are the rows of a call: a grid if Grid is set, or else a list. Len and At serve both.
type Pairs struct {
	List Triples
	Grid *Grid
}

// Len is the number of rows.
func (p Pairs) Len() int {
	if p.Grid != nil {
		return len(p.Grid.Anchors) * len(p.Grid.Candidates)
	}
	return p.List.Len()
}

// At is the pair of row i.
func (p Pairs) At(i int) Triple {
	if g := p.Grid; g != nil {
		return g.Triple(g.Anchors[i/len(g.Candidates)], g.Candidates[i%len(g.Candidates)])
	}
	return p.List.At(i)
}

// AsList lists the rows one by one.
func (p Pairs) AsList() Pairs {
	var list Triples
	for i := range p.Len() {
		list.Append(p.At(i))
	}
	return Pairs{List: list}
}

// Write stores the pairs in d.
func (p Pairs) Write(d *npy.Dir) {
	if p.Grid == nil {
		p.List.Write(d, "")
		return
	}
	d.WriteJSON("grid", p.Grid)
	npy.Write(d, "anchors", p.Grid.Anchors)
	npy.Write(d, "candidates", p.Grid.Candidates)
}

// ReadPairs maps what [Pairs.Write] stored.
func ReadPairs(d *npy.Dir) Pairs {
	if !d.Has("anchors") {
		return Pairs{List: ReadTriples(d, "")}
	}
	g := &Grid{Anchors: npy.Read[int32](d, "anchors"), Candidates: npy.Read[int32](d, "candidates")}
	d.ReadJSON("grid", g)
	return Pairs{Grid: g}
}

// Pick is some of the rows, given in ascending order. Whole rows of a grid stay a grid.
func (p Pairs) Pick(rows []int32) Pairs {
	if p.Grid == nil {
		l := p.List
		return Pairs{List: Triples{index.Pick(l.Head, rows), index.Pick(l.Relation, rows), index.Pick(l.Tail, rows)}}
	}
	g := *p.Grid
	if width := len(g.Candidates); index.IsRun(rows) && int(rows[0])%width == 0 && len(rows)%width == 0 {
		g.Anchors = g.Anchors[int(rows[0])/width:][:len(rows)/width]
		return Pairs{Grid: &g}
	}
	list := Triples{make([]int32, 0, len(rows)), make([]int32, 0, len(rows)), make([]int32, 0, len(rows))}
	for _, row := range rows {
		list.Append(p.At(int(row)))
	}
	return Pairs{List: list}
}
