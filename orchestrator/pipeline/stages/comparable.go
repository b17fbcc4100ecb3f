package stages

import (
	"context"
	"errors"
	"math"

	"gonum.org/v1/gonum/stat"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/block"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

var errUnlikeParts = errors.New("its features mean something else in each fit, as an embedding's do, so one learner " +
	"cannot join the parts of the training rows: set `features: per-fit` on the extractor, " +
	"which trains a learner for each, or `features: shared` to join them all the same")

// checkComparable keeps a learner from mixing coordinates that turn from fit to fit, which a plugin need not have
// declared. Other columns have much the same values for held-out pairs, in a part's fit and in the whole.
func (j *job) checkComparable(ctx context.Context, r recipe) error {
	const mostRows, leastCorrelation = 1000, 0.5
	whole, part := j.model(r, ""), j.model(r, partPrefix(0))
	heldOut := validDir
	if j.Inputs[heldOut] == "" {
		heldOut = testDir
	}
	learned, err := part.Parts[0].Extractors[0].Fits[0].Learned()
	if !learned || j.Inputs[heldOut] == "" {
		return err
	}
	pairs := thinned(graph.ReadTriples(j.in(heldOut), ""), mostRows)
	ofPart, err := denseColumns(ctx, part, pairs)
	if err != nil {
		return err
	}
	ofWhole, err := denseColumns(ctx, whole, pairs)
	if err != nil {
		return err
	}
	if len(ofPart) != len(ofWhole) {
		return errUnlikeParts
	}
	var correlations []float64
	for i := range ofPart {
		if r := stat.Correlation(ofPart[i], ofWhole[i], nil); !math.IsNaN(r) {
			correlations = append(correlations, r)
		}
	}
	if len(correlations) > 1 && stat.Mean(correlations, nil) < leastCorrelation {
		return errUnlikeParts
	}
	return nil
}

// denseColumns gives the values of some pairs in each column that is not sparse.
func denseColumns(ctx context.Context, m *model.Model, pairs graph.Triples) (columns [][]float64, err error) {
	err = m.EachBlock(ctx, pairs, func(_ graph.Pairs, _ int, b block.Block) {
		if b.Sparse != nil {
			return
		}
		first := len(columns)
		for range b.Width() {
			columns = append(columns, make([]float64, pairs.Len()))
		}
		model.EachNonZero(b, func(row, column int, value float32) { columns[first+column][row] = float64(value) })
	})
	return columns, err
}
