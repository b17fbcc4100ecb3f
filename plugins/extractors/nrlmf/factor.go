package nrlmf

import (
	"context"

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
	// Their rows are padded with zeros to whole registers, which short loops are much quicker on.
	vectors, gradient sdk.Matrix
	// compact has the vectors as [kernel.SigmoidMix] takes them, with a bias of 0. Its results go to mixes.
	compact, mixes sdk.Matrix
	// penalty has the rows of λ·I + α·L, where L is the Laplacian of the nearest neighbours.
	penalty   [][]term
	optimizer *optim.Optimizer
	// weights has a place for each link.
	weights []float32
}

// term is an element of a sparse row.
type term struct {
	node   int32
	weight float32
}

func (p *params) newFactor(side *linkmatrix.Side, alpha float32, number int) *factor {
	n := len(side.Nodes)
	f := &factor{
		Side: side, c: p.C, vectors: p.start(n, number), gradient: sdk.NewMatrix(n, p.width()),
		compact: sdk.NewMatrix(n, p.Rank+1), mixes: sdk.NewMatrix(n, p.Rank+1),
		penalty: make([][]term, n), weights: make([]float32, len(side.Links.Index)),
	}
	kernel.Copy(kernel.Of(f.compact), f.unpadded(f.vectors))
	f.optimizer = optim.New(optim.Adagrad, p.Rate, f.vectors.Data)
	for i := range int32(n) {
		f.addPenalty(i, i, p.Lambda)
		for _, j := range side.Nearest(int(i), p.K) {
			weight := alpha * side.Similarity.Row(int(i))[j] / 2
			f.addPenalty(i, i, weight)
			f.addPenalty(j, j, weight)
			f.addPenalty(i, j, -weight)
			f.addPenalty(j, i, -weight)
		}
	}
	return f
}

func (f *factor) addPenalty(row, column int32, weight float32) {
	for k, t := range f.penalty[row] {
		if t.node == column {
			f.penalty[row][k].weight += weight
			return
		}
	}
	f.penalty[row] = append(f.penalty[row], term{column, weight})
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
	start, others := f.Links.Start, other.vectors
	for i := from; i < to; i++ {
		own, weights := f.vectors.Row(i), f.weights[start[i]:]
		for k, j := range f.Partners(i) {
			weights[k] = kernel.Dot(own, others.Row(int(j)))
		}
	}
	logits := f.weights[start[from]:start[to]]
	kernel.Sigmoid(logits, logits)
	for i := from; i < to; i++ {
		gradient, probabilities := f.gradient.Row(i), f.weights[start[i]:]
		for k, j := range f.Partners(i) {
			kernel.Axpy(gradient, (f.c-1)*probabilities[k]-f.c, others.Row(int(j)))
		}
		for _, t := range f.penalty[i] {
			kernel.Axpy(gradient, t.weight, f.vectors.Row(int(t.node)))
		}
	}
}
