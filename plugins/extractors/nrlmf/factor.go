package nrlmf

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/linkmatrix"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// factor is the vectors of one side. With the other side's it minimises
//
//	Σᵢⱼ ((1 + (c − 1)·yᵢⱼ)·ln(1 + e^(uᵢ·vⱼ)) − c·yᵢⱼ·uᵢ·vⱼ) + λ/2·Σᵢ ‖uᵢ‖² + α/4·Σᵢ Σₖ sᵢₖ·‖uᵢ − uₖ‖²
//
// where k runs over the nearest neighbours of i, plus the last two terms for the other side.
type factor struct {
	*linkmatrix.Side
	c float32
	// Their rows are padded with zeros to whole rows of [kernel.Gather].
	vectors, gradient sdk.Matrix
	// compact has the vectors as [kernel.SigmoidMix] takes them, with a bias of 0. Its results go to mixes.
	compact, mixes sdk.Matrix
	// penalty has the rows of λ·I + α·L, where L is the Laplacian of the nearest neighbours.
	penalty []combination
	// links has for each node its partners, whose weights lie in linkWeights and change with every step.
	links       []combination
	linkWeights []float32
	optimizer   *optim.Optimizer
}

// combination is a weighted sum of vectors. It names each by the row of [kernel.Gather] at which it starts.
type combination struct {
	rows    []int32
	weights []float32
}

func (c *combination) add(row int32, weight float32) {
	if k := slices.Index(c.rows, row); k >= 0 {
		c.weights[k] += weight
		return
	}
	c.rows, c.weights = append(c.rows, row), append(c.weights, weight)
}

func (c *combination) addTo(dst, vectors []float32) {
	for k := 0; k < len(dst); k += kernel.GatherWidth {
		kernel.Gather(dst[k:], 1, 1, vectors[k:], c.rows, c.weights)
	}
}

func (p *params) newFactor(side *linkmatrix.Side, alpha float32, number int) *factor {
	n, rowsEach := len(side.Nodes), int32(p.width()/kernel.GatherWidth)
	f := &factor{
		Side: side, c: p.C, vectors: p.start(n, number), gradient: sdk.NewMatrix(n, p.width()),
		compact: sdk.NewMatrix(n, p.Rank+1), mixes: sdk.NewMatrix(n, p.Rank+1),
		penalty: make([]combination, n), links: make([]combination, n),
		linkWeights: make([]float32, len(side.Links.Index)),
	}
	kernel.Copy(kernel.Of(f.compact), f.unpadded(f.vectors))
	f.optimizer = optim.New(optim.Adagrad, p.Rate, f.vectors.Data)
	for i := range n {
		own := int32(i) * rowsEach
		f.penalty[i].add(own, p.Lambda)
		for _, j := range side.Nearest(i, p.K) {
			weight := alpha * side.Similarity.Row(i)[j] / 2
			f.penalty[i].add(own, weight)
			f.penalty[i].add(j*rowsEach, -weight)
			f.penalty[j].add(j*rowsEach, weight)
			f.penalty[j].add(own, -weight)
		}
		f.links[i].weights = f.linkWeights[side.Links.Start[i]:side.Links.Start[i+1]]
		for _, j := range side.Partners(i) {
			f.links[i].rows = append(f.links[i].rows, j*rowsEach)
		}
	}
	return f
}

// unpadded is the columns of a table that hold vectors.
func (f *factor) unpadded(table sdk.Matrix) kernel.View {
	return kernel.Of(table).ColRange(0, f.compact.Cols-1)
}

func (f *factor) step(ctx context.Context, team *parallel.Team, other *factor) error {
	err := team.Chunks(ctx, f.vectors.Rows, kernel.MixQueries, func(_, from, to int) { f.differentiate(from, to, other) })
	if err != nil {
		return err
	}
	return team.Chunks(ctx, f.vectors.Rows, kernel.MixQueries, func(_, from, to int) {
		f.optimizer.Update(from*f.gradient.Cols, f.gradient.Slice(from, to).Data)
		kernel.Copy(kernel.Of(f.compact.Slice(from, to)), f.unpadded(f.vectors.Slice(from, to)))
	})
}

// differentiate sets some rows of the gradient. It takes all pairs as unknown first, and then corrects for the links.
func (f *factor) differentiate(from, to int, other *factor) {
	kernel.SigmoidMix(f.mixes.Slice(from, to), f.compact.Slice(from, to), other.compact)
	kernel.Copy(kernel.Of(f.gradient.Slice(from, to)), f.unpadded(f.mixes.Slice(from, to)))
	others := other.vectors.Data
	for i := from; i < to; i++ {
		own, links := f.vectors.Row(i), &f.links[i]
		for k, row := range links.rows {
			links.weights[k] = kernel.Dot(own, others[int(row)*kernel.GatherWidth:])
		}
	}
	weights := f.linkWeights[f.Links.Start[from]:f.Links.Start[to]]
	kernel.Sigmoid(weights, weights)
	for k, probability := range weights {
		weights[k] = (f.c-1)*probability - f.c
	}
	for i := from; i < to; i++ {
		gradient := f.gradient.Row(i)
		f.links[i].addTo(gradient, others)
		f.penalty[i].addTo(gradient, f.vectors.Data)
	}
}
