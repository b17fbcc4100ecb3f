package sdne

import (
	"math"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// network is the autoencoder. Node i has the code yᵢ = σ(b + Σ encoder(j) over its neighbours j),
// from which entry j of its row is rebuilt as σ(decoder(j)·[yᵢ, 1]).
type network struct {
	params
	graph *sdk.Neighbors
	// linked lists the nodes that have an edge. The others take no part.
	linked []int32
	// weights has a row for each node, its encoder and then its decoder, and a last one that starts with b.
	weights    sdk.Matrix
	meanWeight float32
}

func newNetwork(p params, graph *sdk.Neighbors, seed uint64) *network {
	rows, cols := graph.Rows()+1, 2*p.Dim+1
	n := &network{params: p, graph: graph, weights: sdk.Matrix{Rows: rows, Cols: cols, Data: kernel.Alloc(rows * cols)}}
	for node := range int32(graph.Rows()) {
		if graph.Degree(node) > 0 {
			n.linked = append(n.linked, node)
		}
	}
	var total float64
	for _, weight := range graph.Value {
		total += float64(weight)
	}
	n.meanWeight = float32(total / float64(len(graph.Value)))
	n.Beta = p.beta(len(n.linked), len(graph.Index))
	r := parallel.Stream(seed, forStart)
	limit := float32(math.Sqrt(6 / float64(len(n.linked)+p.Dim)))
	for _, node := range n.linked {
		r.FillUniform(n.weights.Row(int(node))[:2*p.Dim], limit)
	}
	return n
}

func (n *network) encoder(node int32) []float32 { return n.weights.Row(int(node))[:n.Dim] }
func (n *network) decoder(node int32) []float32 { return n.weights.Row(int(node))[n.Dim:] }
func (n *network) biasRow() int32               { return int32(n.graph.Rows()) }

func (n *network) encode(code []float32, node int32) {
	copy(code, n.encoder(n.biasRow()))
	for _, neighbor := range n.graph.Of(node) {
		kernel.Add(code, code, n.encoder(neighbor))
	}
	kernel.Sigmoid(code, code)
}
