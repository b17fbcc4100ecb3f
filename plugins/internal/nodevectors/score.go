package nodevectors

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Score is a cosine: see [Save] and [SaveWithContexts]. Unlike a product, it does not favour rare
// nodes, whose vectors grow longest.
func (*Params) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	m, err := load(q.Model)
	if err != nil {
		return nil, err
	}
	add := addList
	if q.Pairs.Grid != nil {
		add = addGrid
	}
	scores := make([]float32, q.Pairs.Len())
	for _, side := range m.sides {
		if err := add(ctx, q, scores, side[0], side[1]); err != nil {
			return nil, err
		}
	}
	kernel.Scale(scores, 1/float32(len(m.sides)), scores)
	return scores, nil
}

func addList(ctx context.Context, q *sdk.Query, scores []float32, left, right table) error {
	return parallel.Chunks(ctx, q.Threads, len(scores), 1<<12, func(_, from, to int) {
		for i := from; i < to; i++ {
			head, tail := q.Pairs.List.Head[i], q.Pairs.List.Tail[i]
			dot := kernel.Dot(left.Row(int(head)), right.Row(int(tail)))
			// The conversion forbids a fused add, so that a pair and its mirror get the same bits.
			scores[i] += float32(dot * (left.scales[head] * right.scales[tail]))
		}
	})
}

func addGrid(ctx context.Context, q *sdk.Query, scores []float32, left, right table) error {
	const candidatesAtOnce = 512
	grid := q.Pairs.Grid
	anchors := left.units(make([]float32, len(grid.Anchors)*left.Cols), grid.Anchors)
	all := kernel.Shape(scores, len(grid.Anchors), len(grid.Candidates))
	scratch := sdk.NewMatrix(max(q.Threads, 1), candidatesAtOnce*right.Cols)
	return parallel.Chunks(ctx, q.Threads, len(grid.Candidates), candidatesAtOnce, func(worker, from, to int) {
		kernel.GemmAdd(all.ColRange(from, to), anchors, right.units(scratch.Row(worker), grid.Candidates[from:to]).T())
	})
}

// units gathers the nodes' vectors into dst, at unit length.
func (t table) units(dst []float32, nodes []int32) kernel.View {
	view := kernel.Shape(dst, len(nodes), t.Cols)
	for i, node := range nodes {
		kernel.Scale(view.Row(i), t.scales[node], t.Row(int(node)))
	}
	return view
}
