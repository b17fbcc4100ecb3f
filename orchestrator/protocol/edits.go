package protocol

import (
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Apply gives the edited graph. Added edges take their places in the order of all edges, so that
// their position does not tell them from the others. Without edits, the result shares g's arrays.
func (e Edits) Apply(g *graph.Graph) *graph.Graph {
	if len(e.Removed) == 0 && e.Added.Len() == 0 {
		return &graph.Graph{Schema: g.Schema, Edges: g.Edges, Weights: e.weightsOf(g), Times: e.timesOf(g)}
	}
	c := e.columns(g)
	edges := graph.Triples{
		Head: slices.Concat(c.head...), Relation: slices.Concat(c.relation...), Tail: slices.Concat(c.tail...),
	}
	return &graph.Graph{
		Schema: g.Schema, Edges: edges, Weights: slices.Concat(c.weight...), Times: slices.Concat(c.time...),
	}
}

// WriteApplied stores the edges that Apply gives, as graph.ReadGraph reads them, without a copy of them in memory.
// On 14 million edges that saves 168 MB and is 1.7 times as fast: see BenchmarkWriteApplied.
func (e Edits) WriteApplied(g *graph.Graph, d *npy.Dir) {
	c := e.columns(g)
	npy.WritePieces(d, "head", c.head)
	npy.WritePieces(d, "relation", c.relation)
	npy.WritePieces(d, "tail", c.tail)
	if g.Weights != nil {
		npy.WritePieces(d, "weight", c.weight)
	}
	if g.Times != nil {
		npy.WritePieces(d, "time", c.time)
	}
}

func (e Edits) weightsOf(g *graph.Graph) []float32 {
	if e.Weights != nil {
		return e.Weights
	}
	return g.Weights
}

func (e Edits) timesOf(g *graph.Graph) []float64 {
	if e.Times != nil {
		return e.Times
	}
	return g.Times
}

// addedTimes gives each added edge the time of one of its relation's edges that stay, so that no time tells the two
// apart, nor anything of an edge that was removed. The added edges of one pair of nodes take the same quantile, as a
// true edge has the time of its twins.
func (e Edits) addedTimes(g *graph.Graph) []float64 {
	times, staying := make([]float64, e.Added.Len()), map[int32][]float64{}
	for i, t := range e.Added.Unpack() {
		if staying[t.Relation] == nil {
			staying[t.Relation] = e.stayingTimes(g, t.Relation)
		}
		quantile := rand.New(rand.NewPCG(uint64(min(t.Head, t.Tail)), uint64(max(t.Head, t.Tail)))).Float64()
		times[i] = staying[t.Relation][int(quantile*float64(len(staying[t.Relation])))]
	}
	return times
}

// stayingTimes lists, in order, the times of a relation's edges that are not removed, or no time if there is none.
func (e Edits) stayingTimes(g *graph.Graph, relation int32) (times []float64) {
	for i, to := g.Edges.Span(relation); i < to; i++ {
		if _, removed := slices.BinarySearch(e.Removed, int32(i)); !removed {
			times = append(times, e.timesOf(g)[i])
		}
	}
	if times == nil {
		return []float64{graph.Undated}
	}
	slices.Sort(times)
	return times
}

// editedColumns are the columns of the edited edges, each in pieces.
type editedColumns struct {
	head, relation, tail [][]int32
	weight               [][]float32
	time                 [][]float64
}

func (e Edits) columns(g *graph.Graph) editedColumns {
	places := make([]int, e.Added.Len())
	for i := range places {
		places[i], _ = g.Edges.Search(e.Added.At(i))
	}
	c := editedColumns{
		head:     splice(g.Edges.Head, e.Removed, e.Added.Head, places),
		relation: splice(g.Edges.Relation, e.Removed, e.Added.Relation, places),
		tail:     splice(g.Edges.Tail, e.Removed, e.Added.Tail, places),
	}
	if g.Weights != nil {
		c.weight = splice(e.weightsOf(g), e.Removed, e.AddedWeights, places)
	}
	if g.Times != nil {
		c.time = splice(e.timesOf(g), e.Removed, e.addedTimes(g), places)
	}
	return c
}

// splice cuts a column into pieces, without the removed positions and with added[i] before places[i].
func splice[T any](column []T, removed []int32, added []T, places []int) (pieces [][]T) {
	from := 0
	take := func(end int) {
		if end > from {
			pieces = append(pieces, column[from:end])
		}
	}
	takeUpTo := func(end int) {
		for ; len(removed) > 0 && int(removed[0]) < end; removed = removed[1:] {
			take(int(removed[0]))
			from = int(removed[0]) + 1
		}
		take(end)
		from = end
	}
	for i, place := range places {
		takeUpTo(place)
		pieces = append(pieces, added[i:i+1])
	}
	takeUpTo(len(column))
	return pieces
}
