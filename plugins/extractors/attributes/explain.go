package attributes

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
)

// Explain lists, for each table and end, the known links that differ from the pair at that end, the most alike first.
func (p *Params) Explain(ctx context.Context, query *sdk.Query) (evidence []sdk.Evidence, err error) {
	tables, err := tablesOf(query)
	if err != nil {
		return nil, err
	}
	pair := query.Pairs.At(0)
	for _, t := range tables {
		var found [2]sdk.Evidence
		row := make([]float32, width)
		for _, at := range []end{headEnd, tailEnd} {
			found[at], err = t.nearestLinks(ctx, query, at, row)
			if err != nil {
				return nil, err
			}
		}
		if query.Graph.Relations[pair.Relation].Symmetric && tailLeads(row) {
			slices.Reverse(found[:])
		}
		for at, e := range found {
			if e.Count > 0 {
				e.Column = likenessColumns(t.Table.Name).At(end(at).largest())
				evidence = append(evidence, e)
			}
		}
	}
	return evidence, nil
}

// nearestLinks gives the evidence of one end, and writes that end's features into row.
func (t table) nearestLinks(ctx context.Context, query *sdk.Query, at end, row []float32) (sdk.Evidence, error) {
	g, pair := query.Graph, query.Pairs.At(0)
	own, opposite := at.of(pair)
	nodes := slices.DeleteFunc(partnersIn(g).of(opposite, pair.Relation, at, nil), func(node int32) bool {
		_, found := t.Table.RowOf(node)
		return node == own || !found
	})
	likenesses, err := t.Between(ctx, 1, []int32{own}, nodes)
	var evidence sdk.Evidence
	all := other{itself: -1}
	for i, value := range likenesses.Data {
		all.partners = append(all.partners, int32(i))
		if value > 0 {
			evidence.Count++
		}
	}
	all.describe(row, at, likenesses.Data, -1)
	for _, i := range likeness.Nearest(likenesses.Data, query.Limit, nil) {
		link := g.Canonical(at.with(pair, nodes[i]))
		evidence.Paths = append(evidence.Paths, sdk.Path{Edges: []sdk.Triple{link}, Weight: float64(likenesses.Data[i])})
	}
	return evidence, err
}
