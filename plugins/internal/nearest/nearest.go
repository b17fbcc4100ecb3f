// Package nearest explains the score of a pair by the known links that resemble it.
package nearest

import (
	"cmp"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Column is what the evidence is called.
const Column = "nearest known links"

// Links is [LinksBy] the cosines of vectors, which have a row for each node.
func Links(query *sdk.Query, vectors sdk.Matrix) []sdk.Evidence {
	pair := query.Pairs.At(0)
	return LinksBy(query, cosines(vectors, pair.Head), cosines(vectors, pair.Tail))
}

// LinksBy lists the edges of the relation of the query's one pair that are most like that pair,
// leaving out the pair itself. It takes how like the pair's head and its tail each node is, and an
// edge's weight is the mean of that for its two ends. Of equal edges, one that shares an end comes first.
func LinksBy(query *sdk.Query, likeHead, likeTail []float64) []sdk.Evidence {
	g, pair := query.Graph, query.Pairs.At(0)
	type link struct {
		edge   sdk.Triple
		weight float64
	}
	var links []link
	for i, end := g.Edges.Span(pair.Relation); i < end; i++ {
		edge := g.Edges.At(i)
		if edge == g.Canonical(pair) {
			continue
		}
		l := link{edge, (likeHead[edge.Head] + likeTail[edge.Tail]) / 2}
		if g.Relations[pair.Relation].Symmetric {
			l.weight = max(l.weight, (likeHead[edge.Tail]+likeTail[edge.Head])/2)
		}
		links = append(links, l)
	}
	sharedEnds := func(l link) (n int) {
		for _, node := range []int32{l.edge.Head, l.edge.Tail} {
			if node == pair.Head || node == pair.Tail {
				n++
			}
		}
		return n
	}
	slices.SortFunc(links, func(a, b link) int {
		return cmp.Or(cmp.Compare(b.weight, a.weight), cmp.Compare(sharedEnds(b), sharedEnds(a)), a.edge.Compare(b.edge))
	})
	evidence := sdk.Evidence{Column: Column, Count: int64(len(links))}
	for _, l := range links[:min(query.Limit, len(links))] {
		evidence.Paths = append(evidence.Paths, sdk.Path{Edges: []sdk.Triple{l.edge}, Weight: l.weight})
	}
	return []sdk.Evidence{evidence}
}

// cosines compares every node with one. A vector of zeros resembles nothing.
func cosines(vectors sdk.Matrix, node int32) []float64 {
	own := vectors.Row(int(node))
	ownSquare := float64(kernel.Dot(own, own))
	result := make([]float64, vectors.Rows)
	for i := range result {
		other := vectors.Row(i)
		if lengths := math.Sqrt(ownSquare * float64(kernel.Dot(other, other))); lengths > 0 {
			result[i] = float64(kernel.Dot(own, other)) / lengths
		}
	}
	return result
}
