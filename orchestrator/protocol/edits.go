package protocol

import "github.com/linklab/linklab/plugins/sdk"

// Apply gives the edited graph. Added edges take their places in the order of all edges, so that
// their position does not tell them from the others. Without edits, the result shares g's arrays.
func (e Edits) Apply(g *sdk.Graph) *sdk.Graph {
	if len(e.Removed) == 0 && e.Added.Len() == 0 {
		return &sdk.Graph{Schema: g.Schema, Edges: g.Edges, Weights: g.Weights}
	}
	places := make([]int, e.Added.Len())
	for i := range places {
		places[i], _ = g.Edges.Search(e.Added.At(i))
	}
	edited := &sdk.Graph{Schema: g.Schema, Edges: sdk.Triples{
		Head:     splice(g.Edges.Head, e.Removed, e.Added.Head, places),
		Relation: splice(g.Edges.Relation, e.Removed, e.Added.Relation, places),
		Tail:     splice(g.Edges.Tail, e.Removed, e.Added.Tail, places),
	}}
	if g.Weights != nil {
		edited.Weights = splice(g.Weights, e.Removed, e.AddedWeights, places)
	}
	return edited
}

// splice copies a column in blocks, without the removed positions and with added[i] before places[i].
func splice[T any](column []T, removed []int32, added []T, places []int) []T {
	out := make([]T, 0, len(column)-len(removed)+len(added))
	from := 0
	copyUpTo := func(end int) {
		for ; len(removed) > 0 && int(removed[0]) < end; removed = removed[1:] {
			out = append(out, column[from:removed[0]]...)
			from = int(removed[0]) + 1
		}
		out = append(out, column[from:end]...)
		from = end
	}
	for i, place := range places {
		copyUpTo(place)
		out = append(out, added[i])
	}
	copyUpTo(len(column))
	return out
}
