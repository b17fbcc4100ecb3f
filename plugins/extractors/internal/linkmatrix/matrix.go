package linkmatrix

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// matrix is the scores of one relation.
type matrix struct {
	scores sdk.Matrix
	// nodes lists the heads and then the tails.
	nodes []int32
	// moments has for each of them the mean and the standard deviation of the scores of its pairs that are no links.
	moments sdk.Matrix
	// rowOf and columnOf have each node's place in the scores, or -1. They are set on reading.
	rowOf, columnOf []int32
}

// newMatrix keeps some scores. Under a one-sided relation, a pair gets the mean of its two.
func newMatrix(ctx context.Context, team *parallel.Team, scores kernel.View, heads, tails *Side) (*matrix, error) {
	m := &matrix{scores: sdk.NewMatrix(scores.Rows, scores.Cols), nodes: slices.Concat(heads.Nodes, tails.Nodes)}
	if err := Copy(ctx, team, kernel.Of(m.scores), scores); err != nil {
		return nil, err
	}
	if heads == tails {
		if err := symmetrize(ctx, team, m.scores, slices.Repeat([]float32{1}, scores.Rows)); err != nil {
			return nil, err
		}
	}
	return m, nil
}

// Copy is [kernel.Copy] in parallel.
func Copy(ctx context.Context, team *parallel.Team, dst, src kernel.View) error {
	return team.Chunks(ctx, dst.Rows, 64, func(_, from, to int) {
		kernel.Copy(dst.RowRange(from, to), src.RowRange(from, to))
	})
}

func (m *matrix) findMoments(heads, tails *Side) {
	rows, cols := m.scores.Rows, m.scores.Cols
	m.moments = sdk.NewMatrix(rows+cols, 2)
	row, sums, squares := make([]float32, cols), make([]float32, cols), make([]float32, cols)
	for i := range rows {
		copy(row, m.scores.Row(i))
		for _, j := range heads.Partners(i) {
			row[j] = 0
		}
		setMoments(m.moments.Row(i), kernel.Sum(row), kernel.Dot(row, row), cols-len(heads.Partners(i)))
		kernel.Add(sums, sums, row)
		kernel.MulAdd(squares, row, row)
	}
	for j := range cols {
		setMoments(m.moments.Row(rows+j), sums[j], squares[j], rows-len(tails.Partners(j)))
	}
}

func setMoments(dst []float32, sum, squares float32, count int) {
	// Scores that differ by rounding alone must not stand out.
	const leastDeviation = 0.01
	n := float64(max(count, 1))
	mean := float64(sum) / n
	dst[0], dst[1] = float32(mean), float32(leastDeviation+math.Sqrt(max(float64(squares)/n-mean*mean, 0)))
}

// zScores is a cell's score in standard deviations above the mean of its row, and above that of its column.
func (m *matrix) zScores(row, column int) (forHead, forTail float32) {
	score, ofRow, ofColumn := m.scores.Row(row)[column], m.moments.Row(row), m.moments.Row(m.scores.Rows+column)
	return (score - ofRow[0]) / ofRow[1], (score - ofColumn[0]) / ofColumn[1]
}

// The files of a matrix, each followed by its relation's number.
const (
	scoresFile  = "scores"
	nodesFile   = "nodes"
	momentsFile = "moments"
)

func (m *matrix) write(d *npy.Dir, relation int32) {
	m.scores.Write(d, fmt.Sprint(scoresFile, relation))
	npy.Write(d, fmt.Sprint(nodesFile, relation), m.nodes)
	m.moments.Write(d, fmt.Sprint(momentsFile, relation))
}

// load gives each relation's matrix, or nil where it has none.
func load(q *sdk.Query) ([]*matrix, error) {
	places := func(nodes []int32) []int32 {
		placeOf := slices.Repeat([]int32{-1}, q.Graph.NumNodes())
		for place, node := range nodes {
			placeOf[node] = int32(place)
		}
		return placeOf
	}
	return sdk.Once(&q.Model.Memo, func() ([]*matrix, error) {
		matrices, d := make([]*matrix, len(q.Graph.Relations)), q.Model.Dir
		for relation := range matrices {
			if !d.Has(fmt.Sprint(scoresFile, relation)) {
				continue
			}
			m := &matrix{
				scores:  sdk.ReadMatrix(d, fmt.Sprint(scoresFile, relation)),
				nodes:   npy.Read[int32](d, fmt.Sprint(nodesFile, relation)),
				moments: sdk.ReadMatrix(d, fmt.Sprint(momentsFile, relation)),
			}
			if err := d.Err(); err != nil {
				return nil, err
			}
			m.rowOf, m.columnOf = places(m.nodes[:m.scores.Rows]), places(m.nodes[m.scores.Rows:])
			matrices[relation] = m
		}
		return matrices, nil
	})
}
