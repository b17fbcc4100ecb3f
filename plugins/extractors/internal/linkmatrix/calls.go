package linkmatrix

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// cell is a pair's place in its relation's matrix, which is nil if the pair has none.
type cell struct {
	*matrix
	head, tail int
	score      float32
}

// find moves to the cell of two nodes, if the matrix has one.
func (c *cell) find(m *matrix, head, tail int32) bool {
	i, j := int(m.heads.placeOf[head]-1), int(m.tails.placeOf[tail]-1)
	if i < 0 || j < 0 {
		return false
	}
	*c = cell{m, i, j, m.scores.Row(i)[j]}
	return true
}

// eachCell visits the query's pairs in parallel.
func eachCell(ctx context.Context, q *sdk.Query, visit func(row int, pair sdk.Triple, c cell)) error {
	fitted, err := load(q)
	if err != nil {
		return err
	}
	return parallel.Chunks(ctx, q.Threads, q.Pairs.Len(), 1<<14, func(_, from, to int) {
		for row := from; row < to; row++ {
			pair, c := q.Graph.Canonical(q.Pairs.At(row)), cell{score: fitted.unknown}
			// A node without edges may have no type that would orient its pair.
			m := fitted.matrices[pair.Relation]
			if m != nil && !c.find(m, pair.Head, pair.Tail) && q.Graph.Relations[pair.Relation].Symmetric {
				c.find(m, pair.Tail, pair.Head)
			}
			visit(row, pair, c)
		}
	})
}

// Score is the pair's entry of the completed matrix.
func (*Params) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	scores := make([]float32, q.Pairs.Len())
	return scores, eachCell(ctx, q, func(row int, _ sdk.Triple, c cell) { scores[row] = c.score })
}

// Transform gives the score, and how far it stands out among those of the head and among those of the tail. A
// one-sided relation has no head, so there the higher of the two comes first.
func (*Params) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	columns := npy.StringsOf("score", "z-score for the head", "z-score for the tail")
	features := sdk.NewMatrix(q.Pairs.Len(), columns.Len())
	return []sdk.Block{{Dense: &features, Columns: columns}}, eachCell(ctx, q, func(row int, pair sdk.Triple, c cell) {
		out := features.Row(row)
		out[0] = c.score
		if c.matrix != nil {
			out[1], out[2] = c.heads.standardize(c.head, c.score), c.tails.standardize(c.tail, c.score)
		}
		if out[2] > out[1] && oneSided(q.Graph.Relations[pair.Relation]) {
			out[1], out[2] = out[2], out[1]
		}
	})
}
