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
	// The last column is the bias that [kernel.SigmoidMix] takes, and stays 0.
	vectors, gradient sdk.Matrix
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
		Side: side, c: p.C, vectors: p.start(n, number), gradient: sdk.NewMatrix(n, p.Rank+1),
		penalty: make([][]term, n), weights: make([]float32, len(side.Links.Index)),
	}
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

func (f *factor) step(ctx context.Context, team *parallel.Team, other *factor) error {
	err := team.Chunks(ctx, f.vectors.Rows, kernel.MixQueries, func(_, from, to int) {
		f.differentiate(from, to, other.vectors)
	})
	f.optimizer.Step(f.gradient.Data)
	return err
}

// differentiate sets some rows of the gradient. It takes all pairs as unknown first, and then corrects for the links.
func (f *factor) differentiate(from, to int, others sdk.Matrix) {
	kernel.SigmoidMix(f.gradient.Slice(from, to), f.vectors.Slice(from, to), others)
	start := f.Links.Start
	for i := from; i < to; i++ {
		for k, j := range f.Partners(i) {
			f.weights[start[i]+int64(k)] = kernel.Dot(f.vectors.Row(i), others.Row(int(j)))
		}
	}
	logits := f.weights[start[from]:start[to]]
	kernel.Sigmoid(logits, logits)
	for i := from; i < to; i++ {
		gradient := f.gradient.Row(i)
		gradient[len(gradient)-1] = 0
		for k, j := range f.Partners(i) {
			kernel.Axpy(gradient, (f.c-1)*f.weights[start[i]+int64(k)]-f.c, others.Row(int(j)))
		}
		for _, t := range f.penalty[i] {
			kernel.Axpy(gradient, t.weight, f.vectors.Row(int(t.node)))
		}
	}
}
