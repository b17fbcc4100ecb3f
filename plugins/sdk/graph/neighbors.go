package graph

import (
	"math"

	"github.com/linklab/linklab/plugins/sdk/block"
)

// Neighbors is the graph without relations, directions and self-loops, as a square CSR matrix.
// Row u lists u's neighbours in ascending order; a value sums the weights of the edges between the two,
// up to the largest finite number.
type Neighbors struct{ block.CSR }

// Of lists a node's neighbours.
func (n *Neighbors) Of(node int32) []int32 { return n.Index[n.Start[node]:n.Start[node+1]] }

// Degree is the number of a node's neighbours.
func (n *Neighbors) Degree(node int32) int { return int(n.Start[node+1] - n.Start[node]) }

// Neighbors builds the undirected view on first use.
func (g *Graph) Neighbors() *Neighbors {
	n, _ := Once(&g.Memo, func() (*Neighbors, error) {
		return &Neighbors{mergeParallel(g.bothWays().Transpose())}, nil
	})
	return n
}

// bothWays has every edge in the rows of both its ends, in no order: transposing it sorts the rows.
func (g *Graph) bothWays() *block.CSR {
	nodes := g.NumNodes()
	m := &block.CSR{Cols: nodes, Start: make([]int64, nodes+1)}
	for i, head := range g.Edges.Head {
		if tail := g.Edges.Tail[i]; head != tail {
			m.Start[head+1]++
			m.Start[tail+1]++
		}
	}
	next := m.Allocate()
	for i, head := range g.Edges.Head {
		if tail := g.Edges.Tail[i]; head != tail {
			m.Index[next[head]] = tail
			m.Value[next[head]] = g.Weight(i)
			m.Index[next[tail]] = head
			m.Value[next[tail]] = g.Weight(i)
			next[head]++
			next[tail]++
		}
	}
	return m
}

func mergeParallel(m *block.CSR) block.CSR {
	var kept, from int64
	for row := range m.Rows() {
		first, to := kept, m.Start[row+1]
		for k := from; k < to; k++ {
			if kept > first && m.Index[kept-1] == m.Index[k] {
				m.Value[kept-1] = min(m.Value[kept-1]+m.Value[k], math.MaxFloat32)
				continue
			}
			m.Index[kept], m.Value[kept] = m.Index[k], m.Value[k]
			kept++
		}
		m.Start[row+1] = kept
		from = to
	}
	return block.CSR{Cols: m.Cols, Start: m.Start, Index: m.Index[:kept], Value: m.Value[:kept]}
}
