package linkmatrix

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

const pairsAtOnce = 1 << 14

// find gives a pair's cell, if the matrix has one. It tries both orders of a symmetric pair, since a node without edges
// may have no type that would orient it.
func (m *matrix) find(schema *sdk.Schema, pair sdk.Triple) (row, column int, found bool) {
	if m == nil {
		return 0, 0, false
	}
	pair = schema.Canonical(pair)
	i, j := m.rowOf[pair.Head], m.columnOf[pair.Tail]
	if min(i, j) < 0 && schema.Relations[pair.Relation].Symmetric {
		i, j = m.rowOf[pair.Tail], m.columnOf[pair.Head]
	}
	return int(i), int(j), min(i, j) >= 0
}

// Score is the pair's cell of the completed matrix.
func (p *Params) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	matrices, err := load(q)
	if err != nil {
		return nil, err
	}
	scores := make([]float32, q.Pairs.Len())
	if grid := q.Pairs.Grid; grid != nil && matrices[grid.Relation] != nil && !q.Graph.Relations[grid.Relation].Symmetric {
		return scores, p.scoreGrid(ctx, q, matrices[grid.Relation], scores)
	}
	return scores, parallel.Chunks(ctx, q.Threads, len(scores), pairsAtOnce, func(_, from, to int) {
		for k := from; k < to; k++ {
			pair := q.Pairs.At(k)
			scores[k] = p.unknown
			if i, j, found := matrices[pair.Relation].find(q.Graph.Schema, pair); found {
				scores[k] = matrices[pair.Relation].scores.Row(i)[j]
			}
		}
	})
}

func (p *Params) scoreGrid(ctx context.Context, q *sdk.Query, m *matrix, scores []float32) error {
	grid := q.Pairs.Grid
	anchorAt, candidateAt, anchorStep, candidateStep := m.rowOf, m.columnOf, m.scores.Cols, 1
	if grid.AnchorsAreTails {
		anchorAt, candidateAt, anchorStep, candidateStep = m.columnOf, m.rowOf, 1, m.scores.Cols
	}
	width := len(grid.Candidates)
	return parallel.Chunks(ctx, q.Threads, len(grid.Anchors), 1+pairsAtOnce/(width+1), func(_, from, to int) {
		for a := from; a < to; a++ {
			out, i := scores[a*width:][:width], int(anchorAt[grid.Anchors[a]])
			for k, candidate := range grid.Candidates {
				out[k] = p.unknown
				if j := int(candidateAt[candidate]); i >= 0 && j >= 0 {
					out[k] = m.scores.Data[i*anchorStep+j*candidateStep]
				}
			}
		}
	})
}

// Transform gives the score, and how far it stands out among those of the head and among those of the tail. A
// one-sided relation has no head, so there the higher of the two comes first.
func (p *Params) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	matrices, err := load(q)
	if err != nil {
		return nil, err
	}
	columns := npy.StringsOf("score", "z-score for the head", "z-score for the tail")
	features := sdk.NewMatrix(q.Pairs.Len(), columns.Len())
	blocks := []sdk.Block{{Dense: &features, Columns: columns}}
	return blocks, parallel.Chunks(ctx, q.Threads, features.Rows, pairsAtOnce, func(_, from, to int) {
		for k := from; k < to; k++ {
			pair, out := q.Pairs.At(k), features.Row(k)
			m := matrices[pair.Relation]
			out[0] = p.unknown
			if i, j, found := m.find(q.Graph.Schema, pair); found {
				out[0] = m.scores.Row(i)[j]
				out[1], out[2] = m.zScores(i, j)
			}
			if out[2] > out[1] && oneSided(&q.Graph.Relations[pair.Relation]) {
				out[1], out[2] = out[2], out[1]
			}
		}
	})
}
