// Package nrlmf holds the extractor nrlmf: logistic matrix factorization that keeps the vectors of similar nodes close
// (Liu, Wu, Miao, Zhao and Li, 2016).
package nrlmf

import (
	"cmp"
	"context"
	"math"

	"github.com/linklab/linklab/plugins/extractors/internal/linkmatrix"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is Neighbourhood Regularised Logistic Matrix Factorization.
var Plugin = sdk.Plugin{
	Name:    "nrlmf",
	Summary: "Logistic matrix factorization that keeps similar heads, and similar tails, close (Liu et al. 2016)",
	New: func() any {
		return &params{
			Params: linkmatrix.Defaults(unknownLogit), Rank: 50, Steps: 100, Rate: 0.5, C: 5,
			Lambda: 0.125, K: 5, Alpha: 0.25, Beta: 0.125,
		}
	},
	Uses: sdk.Uses{Train: true, Tables: true, Seed: true}, SharedFeatures: true,
	Space: linkmatrix.Space.With(sdk.Space{
		"rank":   sdk.OneOf(25, 50, 100),
		"c":      sdk.LogRange(1, 20),
		"lambda": sdk.LogRange(0.03, 4),
		"alpha":  sdk.LogRange(0.01, 4),
		"beta":   sdk.LogRange(0.01, 4),
	}),
}

// unknownLogit stands for about one in a million.
const unknownLogit = -14

type params struct {
	linkmatrix.Params
	Rank   int     `json:"rank" jsonschema:"minimum=1,maximum=512" jsonschema_description:"The length of a node's vector."`
	Steps  int     `json:"steps" jsonschema:"minimum=1,maximum=100000" jsonschema_description:"Steps of AdaGrad for each side, each on the whole matrix."`
	Rate   float32 `json:"lr" jsonschema:"exclusiveMinimum=0,maximum=10" jsonschema_description:"AdaGrad's learning rate."`
	C      float32 `json:"c" jsonschema:"minimum=1,maximum=10000" jsonschema_description:"How many times a link counts, where an unknown pair counts once."`
	Lambda float32 `json:"lambda" jsonschema:"minimum=0,maximum=10000" jsonschema_description:"The weight of the L2 penalty."`
	K      int     `json:"k" jsonschema:"minimum=0,maximum=1000" jsonschema_description:"How many of its most similar nodes each node is kept close to."`
	Alpha  float32 `json:"alpha" jsonschema:"minimum=0,maximum=10000" jsonschema_description:"The weight of keeping similar heads close."`
	Beta   float32 `json:"beta" jsonschema:"minimum=0,maximum=10000" jsonschema_description:"The weight of keeping similar tails close."`

	seed uint64
}

// Fit factorizes each predicted relation.
func (p *params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	p.seed = fit.Seed
	return p.FitEach(ctx, fit, "nrlmf", p)
}

// Estimate is for the largest predicted relation.
func (p *params) Estimate(size sdk.Size) (int64, error) { return linkmatrix.Estimate(p, size), nil }

// Shrink scales the probability that a logit stands for.
func (*params) Shrink(logit, share float32) float32 {
	return float32(math.Log(float64(share) / (1 - float64(share) + math.Exp(-float64(logit)))))
}

// Floats counts the scores, and for each node its vector and gradient twice, AdaGrad's state and neighbours.
func (p *params) Floats(heads, tails, _ int64) int64 {
	return heads*tails + (heads+tails)*int64(5*p.width()+4*p.K)
}

// Complete gives the logits.
func (p *params) Complete(
	ctx context.Context, team *parallel.Team, heads, tails *linkmatrix.Side,
) (kernel.View, error) {
	u, v := p.newFactor(heads, p.Alpha, 0), p.newFactor(tails, p.Beta, 1)
	for range p.Steps {
		if err := u.step(ctx, team, v); err != nil {
			return kernel.View{}, err
		}
		if err := v.step(ctx, team, u); err != nil {
			return kernel.View{}, err
		}
	}
	left, right := kernel.Of(u.vectors), kernel.Of(v.vectors)
	err := cmp.Or(p.FillUnlinked(ctx, team, heads, left), p.FillUnlinked(ctx, team, tails, right))
	if err != nil {
		return kernel.View{}, err
	}
	logits := kernel.Of(sdk.NewMatrix(left.Rows, right.Rows))
	return logits, team.Chunks(ctx, left.Rows, 256, func(_, from, to int) {
		kernel.Gemm(logits.RowRange(from, to), left.RowRange(from, to), right.T())
	})
}

// width is the rank, rounded up to whole rows of [kernel.Gather].
func (p *params) width() int { return parallel.Count(p.Rank, kernel.GatherWidth) * kernel.GatherWidth }

// start draws the first vectors, with a variance of 1/rank.
func (p *params) start(nodes, side int) sdk.Matrix {
	vectors, random := sdk.NewMatrix(nodes, p.width()), parallel.Stream(p.seed, side)
	for i := range nodes {
		random.FillUniform(vectors.Row(i)[:p.Rank], float32(math.Sqrt(3/float64(p.Rank))))
	}
	return vectors
}
