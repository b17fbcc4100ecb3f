// Package heuristics holds the extractors that need no training: degree, neighbors and rwr.
//
// A pair that is itself an edge of the graph gets the values that it would have without that edge,
// so that a method cannot believe an edge merely for having seen it.
package heuristics

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// newBlock is a dense block of zeros with the named columns.
func newBlock(rows int, columns ...string) sdk.Block {
	table := sdk.NewMatrix(rows, len(columns))
	return sdk.Block{Dense: &table, Columns: npy.StringsOf(columns...)}
}

// eachRow visits the query's pairs in parallel.
func eachRow(ctx context.Context, q *sdk.Query, visit func(row int, pair sdk.Triple)) error {
	return parallel.Chunks(ctx, q.Threads, q.Pairs.Len(), 1<<14, func(_, from, to int) {
		for row := from; row < to; row++ {
			visit(row, q.Pairs.At(row))
		}
	})
}

// ends orders two values, one of the head and one of the tail. A symmetric relation has no head,
// so there the higher comes first.
func ends(g *sdk.Graph, relation int32, head, tail float64) (float64, float64) {
	if tail > head && g.Relations[relation].Symmetric {
		return tail, head
	}
	return head, tail
}
