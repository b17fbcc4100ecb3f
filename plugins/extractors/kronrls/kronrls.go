// Package kronrls holds the extractor kronrls: regularised least squares over all pairs, under the Kronecker product
// of a kernel of the heads and one of the tails (van Laarhoven, Nabuurs and Marchiori, 2011).
package kronrls

import (
	"cmp"
	"context"

	"github.com/linklab/linklab/plugins/extractors/internal/linkmatrix"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is Kronecker regularised least squares.
var Plugin = sdk.Plugin{
	Name:    "kronrls",
	Summary: "Least squares on the similarities of the heads and of the tails (van Laarhoven et al. 2011)",
	New:     func() any { return &params{Params: linkmatrix.Defaults(0), Sigma: 1, Profile: 0.5, Gamma: 1} },
	Uses:    sdk.Uses{Train: true, Tables: true}, SharedFeatures: true,
	Space: linkmatrix.Space.With(sdk.Space{
		"sigma":   sdk.LogRange(0.03, 30),
		"profile": sdk.Range(0, 1),
		"gamma":   sdk.LogRange(0.2, 5),
	}),
}

type params struct {
	linkmatrix.Params
	Sigma   float64 `json:"sigma" jsonschema:"minimum=0.001,maximum=1000000" jsonschema_description:"The weight of the penalty. Higher is smoother."`
	Profile float32 `json:"profile" jsonschema:"minimum=0,maximum=1" jsonschema_description:"The share of a kernel that compares nodes by their links. The rest is their similarity."`
	Gamma   float32 `json:"gamma" jsonschema:"minimum=0.001,maximum=1000" jsonschema_description:"How quickly the profile kernel falls as two nodes' links differ."`
}

// Fit solves for each predicted relation.
func (p *params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	return p.FitEach(ctx, fit, "kronrls", p)
}

// Estimate is for the largest predicted relation.
func (p *params) Estimate(size sdk.Size) (int64, error) { return linkmatrix.Estimate(p, size), nil }

// Shrink scales a fitted value.
func (*params) Shrink(score, share float32) float32 { return share * score }

// Floats counts the kernels, the links both ways, the eigenvectors twice, the solution, and each thread's factors.
func (*params) Floats(heads, tails, threads int64) int64 {
	large, small := max(heads, tails), min(heads, tails)
	return large*large + 3*small*small + 3*large*small + threads*large*(widestBand+2)*lanes
}

// Complete gives the fitted values.
func (p *params) Complete(
	ctx context.Context, team *parallel.Team, heads, tails *linkmatrix.Side,
) (kernel.View, error) {
	byHead, byTail, err := p.profiles(ctx, team, heads, tails)
	if err != nil {
		return kernel.View{}, err
	}
	ofHeads, err := p.kernelOf(ctx, team, heads.Similarity, byHead, byTail)
	if err != nil {
		return kernel.View{}, err
	}
	ofTails, err := p.kernelOf(ctx, team, tails.Similarity, byTail, byHead)
	if err != nil {
		return kernel.View{}, err
	}
	if ofHeads.Rows < ofTails.Rows {
		return byTail.T(), smooth(ctx, team, byTail, ofTails, ofHeads, p.Sigma)
	}
	return byHead, smooth(ctx, team, byHead, ofHeads, ofTails, p.Sigma)
}

// profiles gives the matrix of links and its transpose, with the empty rows and then the empty columns filled in.
func (p *params) profiles(
	ctx context.Context, team *parallel.Team, heads, tails *linkmatrix.Side,
) (byHead, byTail kernel.View, err error) {
	byHead, byTail = newTable(len(heads.Nodes), len(tails.Nodes)), newTable(len(tails.Nodes), len(heads.Nodes))
	// Each of these fails only if the call is cancelled, and the later ones then do nothing.
	return byHead, byTail, cmp.Or(
		team.Chunks(ctx, byHead.Rows, rowsAtOnce, func(_, from, to int) {
			for i := from; i < to; i++ {
				for _, j := range heads.Partners(i) {
					byHead.Row(i)[j] = 1
				}
			}
		}),
		p.FillUnlinked(ctx, team, heads, byHead),
		linkmatrix.Copy(ctx, team, byTail, byHead.T()),
		p.FillUnlinked(ctx, team, tails, byTail),
		linkmatrix.Copy(ctx, team, byHead, byTail.T()),
	)
}

// kernelOf mixes a similarity, which may have no rows, with the profile kernel exp(−γ·‖yᵢ − yⱼ‖² / mean ‖y‖²).
func (p *params) kernelOf(
	ctx context.Context, team *parallel.Team, similarity sdk.Matrix, profiles, transposed kernel.View,
) (kernel.View, error) {
	n := profiles.Rows
	k, err := sparseProduct(ctx, team, profiles, transposed)
	if err != nil {
		return k, err
	}
	squares := make([]float32, n)
	for i := range squares {
		squares[i] = k.At(i, i)
	}
	scale := p.Gamma * float32(n) / kernel.Sum(squares)
	return k, team.Chunks(ctx, n, rowsAtOnce, func(_, from, to int) {
		for i := from; i < to; i++ {
			row := k.Row(i)
			kernel.Scale(row, 2*scale, row)
			kernel.Axpy(row, -scale, squares)
			kernel.ExpSum(row, row, scale*squares[i])
			if similarity.Rows > 0 {
				kernel.Scale(row, p.Profile, row)
				kernel.Axpy(row, 1-p.Profile, similarity.Row(i))
			}
		}
	})
}
