package logistic

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// addGrid adds the terms of a factored grid to its scores, without building a row.
func addGrid(ctx context.Context, threads int, scores []float32, f *sdk.Factored, columns []float64) error {
	weights := make([]float32, len(columns))
	for j, w := range columns {
		weights[j] = float32(w)
	}
	anchors := gather(nil, f.Left, f.LeftIndex)
	combine := tileKernel(f.Operator, anchors, weights)
	type scratch struct{ candidates, tile []float32 }
	scratches := make([]scratch, max(threads, 1))
	return parallel.Chunks(ctx, threads, len(f.RightIndex), gridCandidates, func(worker, from, to int) {
		s := &scratches[worker]
		if s.tile == nil {
			s.tile = make([]float32, anchors.Rows*gridCandidates)
		}
		candidates := gather(s.candidates, f.Right, f.RightIndex[from:to])
		s.candidates = candidates.Data
		tile := kernel.Shape(s.tile, anchors.Rows, to-from)
		combine(tile, candidates)
		for i := range tile.Rows {
			row := scores[i*len(f.RightIndex):][from:to]
			kernel.Add(row, row, tile.Row(i))
		}
	})
}

// tileKernel returns the function that sets tile[i,j] to weights · op(anchor i, candidate j).
// It may overwrite the anchors.
func tileKernel(op sdk.Operator, anchors kernel.View, weights []float32) func(tile, candidates kernel.View) {
	switch op {
	case sdk.Product:
		for i := range anchors.Rows {
			kernel.Mul(anchors.Row(i), anchors.Row(i), weights)
		}
		return func(tile, candidates kernel.View) { kernel.Gemm(tile, anchors, candidates.T()) }
	case sdk.AbsDifference:
		return func(tile, candidates kernel.View) { kernel.AbsDistances(tile, anchors, candidates.T(), weights) }
	case sdk.SquaredDifference:
		return func(tile, candidates kernel.View) { kernel.SquaredDistances(tile, anchors, candidates.T(), weights) }
	default: // the mean is a term of the anchor plus a term of the candidate
		left := halfDots(anchors, weights)
		return func(tile, candidates kernel.View) {
			right := halfDots(candidates, weights)
			for i, term := range left {
				fill(tile.Row(i), term)
				kernel.Add(tile.Row(i), tile.Row(i), right)
			}
		}
	}
}

func halfDots(rows kernel.View, weights []float32) []float32 {
	dots := make([]float32, rows.Rows)
	for i := range dots {
		dots[i] = kernel.Dot(rows.Row(i), weights) / 2
	}
	return dots
}

// gather copies some rows of a table over buffer.
func gather(buffer []float32, table sdk.Matrix, rows []int32) kernel.View {
	buffer = buffer[:0]
	for _, row := range rows {
		buffer = append(buffer, table.Row(int(row))...)
	}
	return kernel.Shape(buffer, len(rows), table.Cols)
}
