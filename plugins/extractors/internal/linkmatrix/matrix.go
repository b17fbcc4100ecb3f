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

const manifestFile = "relations"

// manifest lists the relations that have a matrix.
type manifest struct {
	Relations []int32 `json:"relations"`
	Unknown   float32 `json:"unknown"`
}

// matrix is the scores of one relation.
type matrix struct {
	heads, tails axis
	scores       sdk.Matrix
}

// axis is the rows or the columns of a matrix.
type axis struct {
	nodes []int32
	// moments has for each node the mean and the standard deviation of the scores of its pairs that are no links.
	moments sdk.Matrix
	// placeOf has for each node of the graph its place among the nodes, plus 1. It is set on reading.
	placeOf []int32
}

// newMatrix keeps some scores. Under a one-sided relation, a pair gets the mean of its two.
func newMatrix(ctx context.Context, team *parallel.Team, scores kernel.View, heads, tails *Side) (*matrix, error) {
	m := &matrix{heads: axis{nodes: heads.Nodes}, tails: axis{nodes: tails.Nodes}}
	m.scores = sdk.NewMatrix(scores.Rows, scores.Cols)
	if err := Copy(ctx, team, kernel.Of(m.scores), scores); err != nil {
		return nil, err
	}
	if heads == tails {
		if err := symmetrize(ctx, team, m.scores, slices.Repeat([]float32{1}, scores.Rows)); err != nil {
			return nil, err
		}
	}
	m.findMoments(heads, tails)
	return m, nil
}

// Copy is [kernel.Copy] in parallel.
func Copy(ctx context.Context, team *parallel.Team, dst, src kernel.View) error {
	return team.Chunks(ctx, dst.Rows, 64, func(_, from, to int) {
		kernel.Copy(dst.RowRange(from, to), src.RowRange(from, to))
	})
}

func (m *matrix) findMoments(heads, tails *Side) {
	m.heads.moments, m.tails.moments = sdk.NewMatrix(m.scores.Rows, 2), sdk.NewMatrix(m.scores.Cols, 2)
	row, sums, squares := make([]float32, m.scores.Cols), make([]float32, m.scores.Cols), make([]float32, m.scores.Cols)
	for i := range m.scores.Rows {
		copy(row, m.scores.Row(i))
		for _, j := range heads.Partners(i) {
			row[j] = 0
		}
		setMoments(m.heads.moments.Row(i), kernel.Sum(row), kernel.Dot(row, row), len(row)-len(heads.Partners(i)))
		kernel.Add(sums, sums, row)
		kernel.MulAdd(squares, row, row)
	}
	for j := range m.scores.Cols {
		setMoments(m.tails.moments.Row(j), sums[j], squares[j], m.scores.Rows-len(tails.Partners(j)))
	}
}

func setMoments(dst []float32, sum, squares float32, count int) {
	// Scores that differ by rounding alone must not stand out.
	const leastDeviation = 0.01
	n := float64(max(count, 1))
	mean := float64(sum) / n
	dst[0], dst[1] = float32(mean), float32(leastDeviation+math.Sqrt(max(float64(squares)/n-mean*mean, 0)))
}

// standardize is a score in standard deviations above the mean of a node's.
func (a *axis) standardize(place int, score float32) float32 {
	moments := a.moments.Row(place)
	return (score - moments[0]) / moments[1]
}

func (m *matrix) write(d *npy.Dir, relation int32) {
	m.scores.Write(d, fmt.Sprint("scores", relation))
	for name, a := range m.axes(relation) {
		npy.Write(d, name, a.nodes)
		a.moments.Write(d, name+"_moments")
	}
}

// axes gives the axes by the names of their files.
func (m *matrix) axes(relation int32) map[string]*axis {
	return map[string]*axis{fmt.Sprint("heads", relation): &m.heads, fmt.Sprint("tails", relation): &m.tails}
}

// model is all that a Fit saved.
type model struct {
	// matrices has an entry for each relation, which is nil for most.
	matrices []*matrix
	unknown  float32
}

func load(q *sdk.Query) (*model, error) {
	return sdk.Once(&q.Model.Memo, func() (*model, error) {
		var saved manifest
		q.Model.ReadJSON(manifestFile, &saved)
		loaded := &model{make([]*matrix, len(q.Graph.Relations)), saved.Unknown}
		for _, relation := range saved.Relations {
			m := &matrix{scores: sdk.ReadMatrix(q.Model.Dir, fmt.Sprint("scores", relation))}
			for name, a := range m.axes(relation) {
				a.nodes, a.moments = npy.Read[int32](q.Model.Dir, name), sdk.ReadMatrix(q.Model.Dir, name+"_moments")
				a.placeOf = make([]int32, q.Graph.NumNodes())
				for place, node := range a.nodes {
					a.placeOf[node] = int32(place + 1)
				}
			}
			loaded.matrices[relation] = m
		}
		return loaded, q.Model.Err()
	})
}
