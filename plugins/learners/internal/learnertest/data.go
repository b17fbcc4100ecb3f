// Package learnertest holds the synthetic tables and the checks that the learners' tests share.
package learnertest

import (
	"math"

	"gonum.org/v1/gonum/integrate"
	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

// Operators are all that a factored block may have.
var Operators = []sdk.Operator{sdk.Product, sdk.AbsDifference, sdk.SquaredDifference, sdk.Mean}

// Dense is a block of standard normal values.
func Dense(seed uint64, rows, cols int) sdk.Block {
	m := sdk.NewMatrix(rows, cols)
	r := parallel.Stream(seed)
	r.FillNormal(m.Data, 1)
	return sdk.Block{Dense: &m}
}

// Sparse is a block with the given share of values, of either sign and with many ties.
func Sparse(seed uint64, rows, cols int, share float32) sdk.Block {
	m := &sdk.CSR{Cols: cols, Start: []int64{0}}
	r := parallel.Stream(seed)
	for range rows {
		for j := range int32(cols) {
			if r.Float32() < share {
				m.Index, m.Value = append(m.Index, j), append(m.Value, float32(r.IntN(8)-2)/2)
			}
		}
		m.Start = append(m.Start, int64(len(m.Index)))
	}
	return sdk.Block{Sparse: m}
}

// Grid is a factored block of all anchors with all candidates.
func Grid(seed uint64, anchors, candidates, cols int, op sdk.Operator) sdk.Block {
	f := &sdk.Factored{
		Left: *Dense(seed, anchors, cols).Dense, Right: *Dense(seed+1, candidates, cols).Dense,
		Operator: op, Grid: true,
	}
	for i := range int32(anchors) {
		f.LeftIndex = append(f.LeftIndex, int32(anchors)-1-i)
	}
	for j := range int32(candidates) {
		f.RightIndex = append(f.RightIndex, int32(candidates)-1-j)
	}
	return sdk.Block{Factored: f}
}

// Slice is the rows from one up to another. A grid becomes a list.
func Slice(features sdk.Features, from, to int) (sliced sdk.Features) {
	for _, b := range features {
		switch {
		case b.Dense != nil:
			b.Dense = new(b.Dense.Slice(from, to))
		case b.Sparse != nil:
			b.Sparse = &sdk.CSR{
				Cols: b.Width(), Start: b.Sparse.Start[from : to+1], Index: b.Sparse.Index, Value: b.Sparse.Value,
			}
		default:
			grid := b.Factored
			b.Factored = &sdk.Factored{Left: grid.Left, Right: grid.Right, Operator: grid.Operator}
			for i := from; i < to; i++ {
				b.Factored.LeftIndex = append(b.Factored.LeftIndex, grid.LeftIndex[i/len(grid.RightIndex)])
				b.Factored.RightIndex = append(b.Factored.RightIndex, grid.RightIndex[i%len(grid.RightIndex)])
			}
		}
		sliced = append(sliced, b)
	}
	return sliced
}

// Label draws labels from a logistic model, whose weights fall off within each block.
func Label(seed uint64, blocks ...sdk.Block) sdk.Examples {
	r := parallel.Stream(seed)
	labels := make([]uint8, blocks[0].Rows())
	row := make([]float32, sdk.Features(blocks).Width())
	for i := range labels {
		logit := -0.5
		for _, b := range blocks {
			b.Row(i, row[:b.Width()])
			for j, x := range row[:b.Width()] {
				logit += float64(x) * 3 * math.Pow(-0.7, float64(j))
			}
		}
		if r.Float64() < 1/(1+math.Exp(-logit)) {
			labels[i] = 1
		}
	}
	return sdktest.Examples(labels, blocks...)
}

// Part is the examples from one up to another.
func Part(examples sdk.Examples, from, to int) sdk.Examples {
	return sdktest.Examples(examples.Labels[from:to], Slice(examples.Features, from, to)...)
}

// AUROC is the area under the ROC curve.
func AUROC(scores []float32, labels []uint8) float64 {
	values, classes := make([]float64, len(scores)), make([]bool, len(scores))
	for i, score := range scores {
		values[i], classes[i] = float64(score), labels[i] == 1
	}
	stat.SortWeightedLabeled(values, classes, nil)
	tpr, fpr, _ := stat.ROC(nil, values, classes, nil)
	return integrate.Trapezoidal(fpr, tpr)
}
