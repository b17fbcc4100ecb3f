package conformance

import (
	"errors"
	"fmt"
	"math"

	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// vectorsGiveScores compares the vectors of a query for each end with the scores of its ranked grid.
func (h *harness) vectorsGiveScores() (err error) {
	for _, seeksHead := range []bool{false, true} {
		grid := ranking.Grids(h.problem.graph.Schema, target, h.problem.test.Head[:1], seeksHead, false)[0]
		grid.Ranked = true
		err = errors.Join(err, h.vectorsGiveGrid(grid))
	}
	return err
}

func (h *harness) vectorsGiveGrid(grid *sdk.Grid) error {
	scores := make([]float32, len(grid.Candidates))
	err := h.processes.Score(h.ctx, h.plugin.Command, h.query(h.model, h.rows(sdk.Pairs{Grid: grid})), nil, scores)
	if err != nil {
		return err
	}
	query := h.query(h.model, h.rows(sdk.Pairs{List: sdk.TriplesOf(grid.Triple(grid.Anchors[0], sdk.Sought))}))
	var misfit error
	err = read(query, h.processes.Embed(h.ctx, h.plugin.Command, query, nil), func(d *npy.Dir) {
		v := block.ReadVectors(d, 1, len(scores))
		for node := 0; v != nil && node < len(scores); node++ {
			terms := make([]float32, v.Nodes.Cols)
			v.Operator.Apply(terms, v.Queries.Row(0), v.Nodes.Row(node))
			var sum, size float64
			for _, term := range terms {
				sum, size = sum+float64(term), size+math.Abs(float64(term))
			}
			if v.Operator != sdk.Product {
				sum = -sum
			}
			if math.Abs(sum-float64(scores[node])) > 1e-4*size {
				misfit = fmt.Errorf("its vectors give node %d the score %.6g, and its Score gives %.6g", node, sum, scores[node])
			}
		}
	})
	return errors.Join(err, misfit)
}
