package nrlmf

import (
	"cmp"
	"context"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/diff/fd"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/linklab/linklab/plugins/extractors/internal/linkmatrix"
	"github.com/linklab/linklab/plugins/extractors/internal/linkmatrix/matrixtest"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestExtractor(t *testing.T) { matrixtest.Run(t, Plugin) }

func vectorsOf(f *factor) *mat.Dense {
	vectors := mat.NewDense(f.vectors.Rows, f.compact.Cols-1, nil)
	vectors.Apply(func(i, k int, _ float64) float64 { return float64(f.vectors.Row(i)[k]) }, vectors)
	return vectors
}

// plainLoss is the part of the loss that depends on u, as its definition reads.
func plainLoss(p *params, side *linkmatrix.Side, alpha float32, u, v *mat.Dense) (loss float64) {
	for i := range side.Nodes {
		own := u.RawRowView(i)
		for j := range side.Links.Cols {
			probability := 1 / (1 + math.Exp(-floats.Dot(own, v.RawRowView(j))))
			if slices.Contains(side.Partners(i), int32(j)) {
				loss -= float64(p.C) * math.Log(probability)
			} else {
				loss -= math.Log(1 - probability)
			}
		}
		loss += float64(p.Lambda) / 2 * floats.Dot(own, own)
		similarity := side.Similarity.Row(i)
		var order []int
		for j := range similarity {
			order = append(order, j)
		}
		slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(similarity[b], similarity[a]) })
		for _, j := range order[1 : p.K+1] {
			distance := floats.Distance(own, u.RawRowView(j), 2)
			loss += float64(alpha*similarity[j]) / 4 * distance * distance
		}
	}
	return loss
}

// gradientCheck is the method, with a check of its gradients before it runs.
type gradientCheck struct {
	*params
	t *testing.T
}

func (c gradientCheck) Complete(
	ctx context.Context, team *parallel.Team, heads, tails *linkmatrix.Side,
) (kernel.View, error) {
	f, other := c.newFactor(heads, c.Alpha, 0), c.newFactor(tails, c.Beta, 1)
	f.differentiate(0, 7, other)
	f.differentiate(7, f.vectors.Rows, other)
	v := vectorsOf(other)
	loss := func(u []float64) float64 {
		return plainLoss(c.params, heads, c.Alpha, mat.NewDense(f.vectors.Rows, c.Rank, u), v)
	}
	u := vectorsOf(f).RawMatrix().Data
	for i := 0; i < len(u); i += 8 {
		along := func(x float64) float64 { return loss(slices.Replace(slices.Clone(u), i, i+1, x)) }
		want := fd.Derivative(along, u[i], &fd.Settings{Formula: fd.Central})
		if got := f.gradient.Row(i / c.Rank)[i%c.Rank]; !(math.Abs(float64(got)-want) < 1e-3) {
			c.t.Fatalf("weight %d has the gradient %v, not %v", i, got, want)
		}
	}
	return c.params.Complete(ctx, team, heads, tails)
}

func TestGradientMatchesFiniteDifferences(t *testing.T) {
	g, tables := matrixtest.Data()
	p := sdktest.Params(t, Plugin, `{"rank": 33, "steps": 1, "k": 3, "alpha": 2, "lambda": 0.7}`).(*params)
	// The training rows say which relations to fit.
	train := sdk.Labelled([]sdk.Triple{
		sdktest.Triple(g, "d00", "binds", "t03"), sdktest.Triple(g, "d00", "interacts", "d03"),
	}, nil)
	fit := &sdk.ExtractorFit{Call: sdk.Call{Model: sdk.ModelAt(t.TempDir())}, Graph: g, Tables: tables, Train: train}
	if err := p.FitEach(t.Context(), fit, "nrlmf", gradientCheck{p, t}); err != nil {
		t.Fatal(err)
	}
}
