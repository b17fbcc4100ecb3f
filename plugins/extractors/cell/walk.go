package cell

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/sdk"
)

// walk has two tables whose rows are a vector and a bias, as [kernel.ExpMix] takes them. It steps
// from i to j with the probability e^(from[i]·to[j] + from[i]'s bias). The biases of to are 0.
type walk struct{ from, to sdk.Matrix }

func walkOf(weights []float32, rank int) walk {
	both := sdk.Matrix{Rows: len(weights) / (rank + 1), Cols: rank + 1, Data: weights}
	return walk{both.Slice(0, both.Rows/2), both.Slice(both.Rows/2, both.Rows)}
}

// normalize sets the biases so that each node's probabilities add up to 1 in the sample. The rows of means get
// the expected vector of the next node. It fails if the logits are beyond all measure.
func (w walk) normalize(ctx context.Context, s *sample, means sdk.Matrix) error {
	// The biases of the step before nearly always keep the sums within the kernel's reach.
	const attempts, safe = 100, kernel.MixReach / 2 * math.Ln2
	for range attempts {
		if err := s.mix(ctx, means, w.from, w.to); err != nil {
			return err
		}
		settled := true
		for node := range means.Rows {
			sum := means.Row(node)[means.Cols-1]
			excess := math.Log(float64(sum))
			settled = settled && math.Abs(excess) < safe
			w.from.Row(node)[w.from.Cols-1] -= float32(excess)
			kernel.Scale(means.Row(node), 1/sum, means.Row(node))
		}
		if settled {
			return nil
		}
	}
	return scorematrix.ErrDiverged
}

// settle sets the biases by the mean of several samples, since the noise of one would stay in the scores.
func (w walk) settle(ctx context.Context, s *sample, seed uint64) error {
	const mostDraws = 8
	draws := min(s.groups(), mostDraws)
	sums, totals := sdk.NewMatrix(w.from.Rows, 1), make([]float32, w.from.Rows)
	for i := range draws {
		s.draw(parallel.Stream(seed, forBiases, i))
		if err := s.mix(ctx, sums, w.from, w.to); err != nil {
			return err
		}
		kernel.Axpy(totals, 1/float32(draws), sums.Data)
	}
	for node, total := range totals {
		w.from.Row(node)[w.from.Cols-1] -= float32(math.Log(float64(total)))
	}
	return nil
}

// weigh fills dst with the rows of from, whose probabilities it multiplies by each node's mass.
func (w walk) weigh(dst sdk.Matrix, masses []float32) {
	copy(dst.Data, w.from.Data)
	for node, mass := range masses {
		dst.Row(node)[dst.Cols-1] += float32(math.Log(max(float64(mass), math.SmallestNonzeroFloat32)))
	}
}

// advance gives the visits after one step of the walk.
func (w walk) advance(ctx context.Context, s *sample, visits []float32) ([]float32, error) {
	sources, arrivals := sdk.NewMatrix(w.from.Rows, w.from.Cols), sdk.NewMatrix(w.from.Rows, 1)
	w.weigh(sources, visits)
	return arrivals.Data, s.mix(ctx, arrivals, w.to, sources)
}

// stationary moves visits towards the distribution that a step leaves unchanged. Half of the
// walkers rest in each iteration, or those on a two-sided graph would swing for ever.
func (w walk) stationary(ctx context.Context, s *sample, seed uint64, visits []float32) ([]float32, error) {
	// A graph that is nearly in pieces mixes slowly, and is better left near its degrees.
	const iterations, tolerance = 20, 1e-4
	visits = slices.Clone(visits)
	for i, total := 0, kernel.Sum(visits); i < iterations && total > 0; i++ {
		s.draw(parallel.Stream(seed, forVisits, i))
		arrivals, err := w.advance(ctx, s, visits)
		if err != nil || kernel.AbsDistance(visits, arrivals) <= tolerance*total {
			return visits, err
		}
		kernel.Add(visits, visits, arrivals)
		kernel.Scale(visits, total/kernel.Sum(visits), visits)
	}
	return visits, nil
}

// matrix has one state for each node.
func (w walk) matrix(visits []float32) *scorematrix.Matrix {
	m := &scorematrix.Matrix{
		Start: make([]int64, len(visits)+1), States: sdk.NewMatrix(w.from.Rows, w.from.Cols),
		Targets: w.to, Visits: visits,
	}
	for node := range m.Start {
		m.Start[node] = int64(node)
	}
	w.weigh(m.States, visits)
	return m
}
