package linkmatrix

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/nearest"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// explained holds the heads and the tails of each relation that has been asked about.
type explained map[int32][2]*Side

// Explain lists the known links whose ends are most similar to the pair's.
func (p *Params) Explain(ctx context.Context, q *sdk.Query) ([]sdk.Evidence, error) {
	known, _ := sdk.Once(&q.Model.Memo, func() (explained, error) { return explained{}, nil })
	pair := q.Pairs.At(0)
	if _, found := known[pair.Relation]; !found {
		heads, tails, err := p.sidesOf(q.Graph, q.Tables, pair.Relation)
		if err != nil {
			return nil, err
		}
		team := parallel.NewTeam(q.Threads)
		defer team.Close()
		if err := compare(ctx, team, q.Graph, heads, tails); err != nil {
			return nil, err
		}
		known[pair.Relation] = [2]*Side{heads, tails}
	}
	sides, nodes := known[pair.Relation], q.Graph.NumNodes()
	fits := has(sides[0].Nodes, pair.Head) && has(sides[1].Nodes, pair.Tail)
	if !fits && q.Graph.Relations[pair.Relation].Symmetric {
		slices.Reverse(sides[:])
	}
	return nearest.LinksBy(q, sides[0].likenessTo(pair.Head, nodes), sides[1].likenessTo(pair.Tail, nodes)), nil
}

// likenessTo compares all nodes of the graph with one: by their similarity or, if the table lacks that node, by the
// cosine of their links.
func (s *Side) likenessTo(node int32, nodes int) []float64 {
	alike := make([]float64, nodes)
	i, found := slices.BinarySearch(s.Nodes, node)
	if !found {
		return alike
	}
	inTable := s.table != nil && has(s.table.Nodes, node)
	for j, other := range s.Nodes {
		if inTable {
			alike[other] = float64(s.Similarity.Row(i)[j])
		} else {
			alike[other] = cosine(s.Partners(i), s.Partners(j))
		}
	}
	return alike
}

// cosine compares two ascending sets.
func cosine(a, b []int32) float64 {
	shared := 0.0
	for _, node := range b {
		if has(a, node) {
			shared++
		}
	}
	return shared / math.Sqrt(float64(max(len(a)*len(b), 1)))
}
