package linkmatrix

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/likeness"
)

// compare gives the sides their similarities.
func compare(ctx context.Context, team *parallel.Team, g *sdk.Graph, heads, tails *Side) error {
	for _, s := range slices.Compact([]*Side{heads, tails}) {
		if s.table == nil {
			continue
		}
		var err error
		s.Similarity, err = likeness.Of(s.table, likeness.Linked(g)).Between(ctx, team.Size(), s.Nodes, s.Nodes)
		if err != nil {
			return err
		}
		if err := symmetrize(ctx, team, s.Similarity, unitScales(s.Similarity)); err != nil {
			return err
		}
		for i := range s.Nodes {
			s.Similarity.Row(i)[i] = 1
		}
	}
	return nil
}

// unitScales has the factor for each row and column that takes its largest value, as a rule the one on the diagonal,
// to 1. Where a similarity leaves its diagonal out, the largest of all its values stands in, or 1 if that is more.
func unitScales(similarity sdk.Matrix) []float32 {
	scales := make([]float32, similarity.Rows)
	for i := range scales {
		scales[i] = kernel.Max(similarity.Row(i))
	}
	largest := max(slices.Max(scales), 1)
	for i, own := range scales {
		if similarity.Row(i)[i] <= 0 {
			own = largest
		}
		scales[i] = float32(1 / math.Sqrt(float64(own)))
	}
	return scales
}

// symmetrize replaces the elements (i, j) and (j, i) of a square table by their mean times scales[i]·scales[j].
func symmetrize(ctx context.Context, team *parallel.Team, square sdk.Matrix, scales []float32) error {
	const tile = 64
	all := kernel.Of(square)
	return team.Chunks(ctx, all.Rows, tile, func(_, from, to int) {
		scratch := make([]float32, tile*tile)
		for left := from; left < all.Cols; left += tile {
			right := min(left+tile, all.Cols)
			upper, lower := all.RowRange(from, to).ColRange(left, right), all.RowRange(left, right).ColRange(from, to)
			mean := kernel.Shape(scratch, upper.Rows, upper.Cols)
			kernel.Copy(mean, lower.T())
			for i := range mean.Rows {
				row := mean.Row(i)
				kernel.Add(row, row, upper.Row(i))
				kernel.Mul(row, row, scales[left:])
				kernel.Scale(row, scales[from+i]/2, row)
			}
			kernel.Copy(upper, mean)
			kernel.Copy(lower, mean.T())
		}
	})
}
