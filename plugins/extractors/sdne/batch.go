package sdne

import (
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// Work is shared out in pieces of this many nodes of the batch, or columns.
const (
	nodesAtOnce   = 16
	columnsAtOnce = 64
)

// batch computes the gradient of some nodes' loss:
//
//	α Σᵢ (β² Σⱼ (âᵢⱼ − 1)² over i's edges + Σⱼ âᵢⱼ² over its zeros) + γ Σᵢⱼ wᵢⱼ‖yᵢ − yⱼ‖² + ν/2 Σ weights²
//
// If Weighted is set, each edge's error also has the factor wᵢⱼ. These weights have a mean of 1.
// The zeros are taken at sampled columns and scaled up, the second sum stays within the batch, and
// the penalty covers the columns that the batch touches. So a step's cost does not grow with the graph.
type batch struct {
	*network
	team *parallel.Team

	nodes []int32
	// columns lists the touched nodes: first the sampled ones, then the other neighbours of the batch.
	columns []int32
	sampled int
	// columnOf and positionOf give each node its place in columns and in nodes, plus 1.
	columnOf, positionOf []int32

	// edges has the batch's rows over columns. Its values, like zeros, are the gradients of the logits.
	edges                  sdk.CSR
	zeros                  kernel.View
	codes, codeGrads       sdk.Matrix // with a last column for the decoder's bias
	decoders, decoderGrads sdk.Matrix // of the sampled columns
	scratch                sdk.Matrix // a row of weights for each worker
	losses                 []float64
}

func newBatch(n *network, team *parallel.Team) *batch {
	rows, sampled := min(n.Batch, len(n.linked)), min(n.Zeros, len(n.linked))
	return &batch{
		network: n, team: team, sampled: sampled,
		columnOf: make([]int32, n.graph.Rows()), positionOf: make([]int32, n.graph.Rows()),
		zeros: kernel.Of(sdk.NewMatrix(rows, sampled)),
		codes: sdk.NewMatrix(rows, n.Dim+1), codeGrads: sdk.NewMatrix(rows, n.Dim+1),
		decoders: sdk.NewMatrix(sampled, n.Dim+1), decoderGrads: sdk.NewMatrix(sampled, n.Dim+1),
		scratch: sdk.NewMatrix(team.Size(), n.weights.Cols), losses: make([]float64, rows),
	}
}

// gradient hands apply each touched part of the gradient, with its offset in the weights, perhaps
// from several threads. apply may change that part of the weights. The loss leaves out the penalty.
func (b *batch) gradient(
	ctx context.Context, nodes, sampled []int32, apply func(offset int, grad []float32),
) (loss float64, err error) {
	b.gather(nodes, sampled)
	if err := b.team.For(ctx, len(nodes), func(_, i int) {
		b.encode(b.codes.Row(i)[:b.Dim], nodes[i])
		b.codes.Row(i)[b.Dim] = 1
	}); err != nil {
		return 0, err
	}
	err = b.team.Chunks(ctx, len(nodes), nodesAtOnce, func(_, from, to int) { b.backToCodes(from, to) })
	if err != nil {
		return 0, err
	}
	byColumn := b.edges.Transpose()
	err = b.team.Chunks(ctx, len(b.columns), columnsAtOnce, func(worker, from, to int) {
		b.backToWeights(byColumn, from, to, b.scratch.Row(worker), apply)
	})
	bias := b.scratch.Row(0)[:b.Dim]
	clear(bias)
	for i := range nodes {
		kernel.Add(bias, bias, b.codeGrads.Row(i))
		loss += b.losses[i]
	}
	apply(int(b.biasRow())*b.weights.Cols, bias)
	return loss, err
}

// gather numbers the touched columns, and lays out the batch's edges over them.
func (b *batch) gather(nodes, sampled []int32) {
	for _, node := range b.columns {
		b.columnOf[node] = 0
	}
	for _, node := range b.nodes {
		b.positionOf[node] = 0
	}
	b.nodes, b.columns = append(b.nodes[:0], nodes...), append(b.columns[:0], sampled...)
	for column, node := range sampled {
		b.columnOf[node] = int32(column + 1)
		copy(b.decoders.Row(column), b.decoder(node))
	}
	e := &b.edges
	e.Start = append(e.Start[:0], 0)
	e.Index = e.Index[:0]
	for i, node := range nodes {
		b.positionOf[node] = int32(i + 1)
		for _, neighbor := range b.graph.Of(node) {
			if b.columnOf[neighbor] == 0 {
				b.columns = append(b.columns, neighbor)
				b.columnOf[neighbor] = int32(len(b.columns))
			}
			e.Index = append(e.Index, b.columnOf[neighbor]-1)
		}
		e.Start = append(e.Start, int64(len(e.Index)))
	}
	e.Cols, e.Value = len(b.columns), slices.Grow(e.Value[:0], len(e.Index))[:len(e.Index)]
}

// backToCodes rebuilds some rows, and leaves in codeGrads the gradients of their codes' logits.
func (b *batch) backToCodes(from, to int) {
	zeros := b.zeros.RowRange(from, to)
	kernel.Gemm(zeros, kernel.Of(b.codes.Slice(from, to)), kernel.Of(b.decoders).T())
	for i := from; i < to; i++ {
		b.losses[i] = b.zeroLoss(i)
	}
	kernel.Gemm(kernel.Of(b.codeGrads.Slice(from, to)), zeros, kernel.Of(b.decoders))
	for i := from; i < to; i++ {
		b.losses[i] += b.edgeLoss(i) + b.neighborLoss(i)
		grad := b.codeGrads.Row(i)
		for k, y := range b.codes.Row(i) {
			grad[k] *= y * (1 - y)
		}
	}
}

// zeroLoss turns row i's logits at the sampled columns into their gradients.
func (b *batch) zeroLoss(i int) float64 {
	weight := b.Alpha * float32(len(b.linked)) / float32(b.sampled)
	row := b.zeros.Row(i)
	kernel.Sigmoid(row, row)
	columns, _ := b.edges.Row(i)
	for _, column := range columns {
		if int(column) < b.sampled {
			row[column] = 0
		}
	}
	return squaredErrors(row, 0, weight)
}

func (b *batch) edgeLoss(i int) float64 {
	columns, values := b.edges.Row(i)
	for k, column := range columns {
		values[k] = kernel.Dot(b.codes.Row(i), b.decoder(b.columns[column]))
	}
	kernel.Sigmoid(values, values)
	var loss float64
	if weight := b.Alpha * b.Beta * b.Beta; b.Weighted {
		_, weights := b.graph.Row(int(b.nodes[i]))
		for k, own := range weights {
			loss += squaredErrors(values[k:k+1], 1, weight*(own/b.meanWeight))
		}
	} else {
		loss = squaredErrors(values, 1, weight)
	}
	for k, column := range columns {
		kernel.Axpy(b.codeGrads.Row(i), values[k], b.decoder(b.columns[column]))
	}
	return loss
}

// squaredErrors is weight·Σ (σ − target)², and replaces each σ with the gradient of its logit.
func squaredErrors(sigmoids []float32, target, weight float32) float64 {
	// A smaller gradient would be subnormal once squared, which some processors are slow at.
	const negligible = 1e-6
	var sum float32
	for k, s := range sigmoids {
		sum += (s - target) * (s - target)
		sigmoids[k] = 2 * weight * (s - target) * s * (1 - s)
		if s < negligible {
			sigmoids[k] = 0
		}
	}
	return float64(weight * sum)
}

// neighborLoss is node i's half of the terms that tie it to its neighbours in the batch.
func (b *batch) neighborLoss(i int) (loss float64) {
	neighbors, weights := b.graph.Row(int(b.nodes[i]))
	for k, neighbor := range neighbors {
		if j := int(b.positionOf[neighbor]) - 1; j >= 0 {
			weight := b.Gamma * (weights[k] / b.meanWeight)
			loss += float64(weight * kernel.SquaredDistance(b.codes.Row(i), b.codes.Row(j)))
			kernel.Axpy(b.codeGrads.Row(i), 4*weight, b.codes.Row(i))
			kernel.Axpy(b.codeGrads.Row(i), -4*weight, b.codes.Row(j))
		}
	}
	return loss
}

// backToWeights gives apply the gradients of some columns' weights.
func (b *batch) backToWeights(byColumn *sdk.CSR, from, to int, grad []float32, apply func(int, []float32)) {
	if last := min(to, b.sampled); from < last {
		zeros := b.zeros.RowRange(0, len(b.nodes)).ColRange(from, last)
		kernel.Gemm(kernel.Of(b.decoderGrads.Slice(from, last)), zeros.T(), kernel.Of(b.codes.Slice(0, len(b.nodes))))
	}
	encoder, decoder := grad[:b.Dim], grad[b.Dim:]
	for column := from; column < to; column++ {
		node := int(b.columns[column])
		kernel.Scale(grad, b.Nu, b.weights.Row(node))
		decoder[b.Dim] = 0 // biases go unpenalised
		if column < b.sampled {
			kernel.Add(decoder, decoder, b.decoderGrads.Row(column))
		}
		positions, values := byColumn.Row(column)
		for k, i := range positions {
			kernel.Add(encoder, encoder, b.codeGrads.Row(int(i)))
			kernel.Axpy(decoder, values[k], b.codes.Row(int(i)))
		}
		apply(node*b.weights.Cols, grad)
	}
}
