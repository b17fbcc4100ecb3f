package attributes

import (
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// vectorBlocks are factored, so that a grid costs a vector for each node and none for each pair.
//
// The head's block is the mean of twice the head's vector and of zeros, and likewise the tail's. The ends of a
// symmetric pair have no order, so its head's block is the sum of both vectors, and its tail's is zero.
func (t table) vectorBlocks(g *sdk.Graph, pairs sdk.Pairs) (blocks []sdk.Block) {
	inBlockOf := func(block end) func(end, int32) bool {
		return func(at end, relation int32) bool {
			if g.Relations[relation].Symmetric {
				return block == headEnd
			}
			return block == at
		}
	}
	for at, wanted := range []bool{t.Head, t.Tail} {
		if wanted {
			columns := t.columns([]string{"head ", "tail "}[at], true)
			factored := factor(pairs, sdk.Mean, columns.Len(), t.writeDoubled, inBlockOf(end(at)))
			blocks = append(blocks, sdk.Block{Factored: factored, Columns: columns})
		}
	}
	if t.Product {
		columns := t.columns("product ", false)
		factored := factor(pairs, sdk.Product, columns.Len(), t.writeScaled, func(end, int32) bool { return true })
		blocks = append(blocks, sdk.Block{Factored: factored, Columns: columns})
	}
	return blocks
}

// columns names the attributes and, with flags, the marks of a missing value and of a missing row.
func (t table) columns(prefix string, flags bool) (names npy.Strings) {
	prefix += t.Table.Name
	own := t.Table.Attributes.Columns
	for j := range own.Len() {
		names.Append(prefix + "." + own.At(j))
	}
	if flags {
		for _, j := range t.fitted.Scaling.Gaps {
			names.Append(prefix + "." + own.At(j) + " missing")
		}
		names.Append(prefix + " missing")
	}
	return names
}

// writeScaled writes a node's scaled attributes over zeros.
func (t table) writeScaled(dst []float32, node int32) {
	if row, found := t.Table.RowOf(node); found {
		t.fitted.Scaling.Apply(dst, t.Table.Attributes.Row(row))
	}
}

// writeDoubled writes twice a node's scaled attributes and their flags over zeros.
func (t table) writeDoubled(dst []float32, node int32) {
	t.writeScaled(dst, node)
	flags := dst[t.Table.Attributes.Cols:]
	row, found := t.Table.RowOf(node)
	for k, j := range t.fitted.Scaling.Gaps {
		if !found || math.IsNaN(float64(t.Table.Attributes.Row(row)[j])) {
			flags[k] = 1
		}
	}
	if !found {
		flags[len(flags)-1] = 1
	}
	kernel.Scale(dst, 2, dst)
}

// factor builds a block from the vectors of the pairs' ends. An end that does not count has zeros.
func factor(
	pairs sdk.Pairs, operator sdk.Operator, width int, write func(dst []float32, node int32),
	counts func(at end, relation int32) bool,
) *sdk.Factored {
	side := func(nodes []int32, at end, relation func(i int) int32) (sdk.Matrix, []int32) {
		vectors, index, rows := sdk.NewMatrix(1, width), make([]int32, len(nodes)), map[int32]int32{}
		for i, node := range nodes {
			if !counts(at, relation(i)) {
				continue
			}
			if rows[node] == 0 {
				rows[node] = int32(vectors.Rows)
				vectors.Rows++
				vectors.Data = slices.Grow(vectors.Data, width)[:vectors.Rows*width]
				write(vectors.Row(vectors.Rows-1), node)
			}
			index[i] = rows[node]
		}
		return vectors, index
	}
	f := &sdk.Factored{Operator: operator, Grid: pairs.Grid != nil}
	left, right, leftEnd, rightEnd := pairs.List.Head, pairs.List.Tail, headEnd, tailEnd
	relation := func(i int) int32 { return pairs.List.Relation[i] }
	if grid := pairs.Grid; grid != nil {
		left, right, relation = grid.Anchors, grid.Candidates, func(int) int32 { return grid.Relation }
		if grid.AnchorsAreTails {
			leftEnd, rightEnd = tailEnd, headEnd
		}
	}
	f.Left, f.LeftIndex = side(left, leftEnd, relation)
	f.Right, f.RightIndex = side(right, rightEnd, relation)
	return f
}
