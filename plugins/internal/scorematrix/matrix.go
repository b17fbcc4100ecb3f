// Package scorematrix is what the models of random walks, cell and netgan, have in common: the
// matrix of how often a walk crosses between two nodes, the calls that it answers, and when to stop training.
package scorematrix

import (
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// ErrDiverged says that a model's weights have left the range of float32.
var ErrDiverged = errors.New("training diverged; lower `lr`")

// Matrix is the symmetric score matrix, in memory linear in the nodes.
//
// A walker at a node is in one of that node's states. A row of States or Targets is a vector and then
// a bias, and the flow from a state to a node is e^(the product of their vectors + both biases).
// A pair's score is the mean of its flows in both directions.
type Matrix struct {
	// Node i has the rows of States from Start[i] up to Start[i+1].
	Start           []int64
	States, Targets sdk.Matrix
	// Visits is the flow out of each node. In all it is the sum of the graph's degrees, so that a
	// score is the number of edges that the model expects, whatever the graph's size.
	Visits []float32
}

// CheckSize refuses a graph of more nodes than a method can take.
func CheckSize(method string, size sdk.Size, limit int) error {
	if size.Nodes <= limit {
		return nil
	}
	return fmt.Errorf("%s weighs every pair of nodes, and takes at most %d nodes, but the graph has %d: "+
		"use a part of it, or rwr or node2vec, which grow with the edges", method, limit, size.Nodes)
}

// Save ends a Fit.
func (m *Matrix) Save(model *sdk.Model) {
	npy.Write(model.Dir, "start", m.Start)
	m.States.Write(model.Dir, "states")
	m.Targets.Write(model.Dir, "targets")
	npy.Write(model.Dir, "visits", m.Visits)
}

// Load maps what [Matrix.Save] stored.
func Load(model *sdk.Model) (*Matrix, error) {
	return sdk.Once(&model.Memo, func() (*Matrix, error) {
		d := model.Dir
		m := &Matrix{
			npy.Read[int64](d, "start"), sdk.ReadMatrix(d, "states"), sdk.ReadMatrix(d, "targets"),
			npy.Read[float32](d, "visits"),
		}
		return m, d.Err()
	})
}

// Scores gives the entries of some pairs. Those of the diagonal are 0.
func (m *Matrix) Scores(ctx context.Context, threads int, pairs sdk.Pairs) ([]float32, error) {
	scores := make([]float32, pairs.Len())
	if grid := pairs.Grid; grid != nil {
		const anchorsAtOnce = 64
		width := len(grid.Candidates)
		return scores, parallel.Chunks(ctx, threads, len(grid.Anchors), anchorsAtOnce, func(_, from, to int) {
			m.grid(kernel.Shape(scores[from*width:], to-from, width), grid.Anchors[from:to], grid.Candidates)
		})
	}
	return scores, parallel.Chunks(ctx, threads, len(scores), 1<<10, func(_, from, to int) {
		for i := from; i < to; i++ {
			if head, tail := pairs.List.Head[i], pairs.List.Tail[i]; head != tail {
				scores[i] = float32((m.flow(head, tail) + m.flow(tail, head)) / 2)
			}
		}
	})
}

func (m *Matrix) statesOf(node int32) sdk.Matrix {
	return m.States.Slice(int(m.Start[node]), int(m.Start[node+1]))
}

func (m *Matrix) flow(from, to int32) (total float64) {
	states := m.statesOf(from)
	target, bias := m.Targets.Row(int(to)), m.Targets.Cols-1
	for i := range states.Rows {
		state := states.Row(i)
		total += math.Exp(float64(kernel.Dot(state[:bias], target) + state[bias] + target[bias]))
	}
	return total
}

// grid fills dst with the scores of anchors and candidates.
func (m *Matrix) grid(dst kernel.View, anchors, candidates []int32) {
	const candidatesAtOnce = 256
	f := flows{Matrix: m}
	for from := 0; from < len(candidates); from += candidatesAtOnce {
		part := candidates[from:min(from+candidatesAtOnce, len(candidates))]
		tile := dst.ColRange(from, from+len(part))
		there := f.between(anchors, part)
		for i := range anchors {
			copy(tile.Row(i), there.Row(i))
		}
		back := f.between(part, anchors)
		for i, anchor := range anchors {
			row := tile.Row(i)
			for j, candidate := range part {
				row[j] = (row[j] + back.Data[j*back.Cols+i]) / 2
				if anchor == candidate {
					row[j] = 0
				}
			}
		}
	}
}

// flows computes tiles of flows, in scratch space that it reuses.
type flows struct {
	*Matrix
	states, targets, logits, sums []float32
}

// between is valid until the next call.
func (f *flows) between(sources, targets []int32) kernel.View {
	bias := f.Targets.Cols - 1
	// Each side's bias meets a 1 on the other, so that one product gives the logits.
	f.states, f.targets = f.states[:0], f.targets[:0]
	for _, node := range sources {
		for states, i := f.statesOf(node), 0; i < states.Rows; i++ {
			f.states = append(append(f.states, states.Row(i)...), 1)
		}
	}
	for _, node := range targets {
		target := f.Targets.Row(int(node))
		f.targets = append(append(f.targets, target[:bias]...), 1, target[bias])
	}
	states := kernel.Shape(f.states, len(f.states)/(bias+2), bias+2)
	logits, sums := zeros(&f.logits, states.Rows, len(targets)), zeros(&f.sums, len(sources), len(targets))
	kernel.Gemm(logits, states, kernel.Shape(f.targets, len(targets), bias+2).T())
	kernel.Exp(logits.Data, logits.Data)
	state := 0
	for i, node := range sources {
		for range f.statesOf(node).Rows {
			kernel.Add(sums.Row(i), sums.Row(i), logits.Row(state))
			state++
		}
	}
	return sums
}

func zeros(scratch *[]float32, rows, cols int) kernel.View {
	*scratch = append((*scratch)[:0], make([]float32, rows*cols)...)
	return kernel.Shape(*scratch, rows, cols)
}
