package heuristics

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// walks computes columns of the symmetric matrix G = (D − (1 − restart)·A)⁻¹, where A holds the weights
// and the diagonal D their sums. The walk from u is at v with the probability restart·G[u,v]·D[v].
type walks struct {
	rwr
	*plainGraph
	strength []float64 // D
	volume   float64   // the sum of D
	shares   []float32 // the entries of D⁻¹·A
	returns  []float64 // G's diagonal, or 0 where no call has needed it yet
	degrees  []func() *relationDegrees
	bridges  func() map[[2]int32]bool
	tables   sync.Pool
}

func (r rwr) walksOn(g *sdk.Graph) *walks {
	latest, _ := sdk.Once(&g.Memo, func() (*atomic.Pointer[walks], error) { return new(atomic.Pointer[walks]), nil })
	if w := latest.Load(); w != nil && w.rwr == r {
		return w
	}
	w := &walks{rwr: r, plainGraph: plainGraphOf(g), degrees: degreesOf(g)}
	w.strength, w.returns = make([]float64, g.NumNodes()), make([]float64, g.NumNodes())
	w.shares = make([]float32, 0, len(w.Index))
	for node := range w.strength {
		_, weights := w.Row(node)
		for _, weight := range weights {
			w.strength[node] += float64(weight)
		}
		for _, weight := range weights {
			w.shares = append(w.shares, float32(float64(weight)/w.strength[node]))
		}
		w.volume += w.strength[node]
	}
	w.bridges = sync.OnceValue(func() map[[2]int32]bool { return findBridges(w.Neighbors) })
	w.tables.New = func() any { return new([]float32) }
	latest.Store(w)
	return w
}

// solve finds the column of G of each source, in batches, and hands it to use.
func (w *walks) solve(
	ctx context.Context, q *sdk.Query, sources []int32, use func(source int32, green func(node int32) float64),
) error {
	var done atomic.Int64
	return parallel.Chunks(ctx, q.Threads, len(sources), kernel.GatherWidth, func(_, from, to int) {
		memory := w.tables.Get().(*[]float32)
		defer w.tables.Put(memory)
		table := w.iterate(ctx, sources[from:to], memory)
		if ctx.Err() != nil {
			return
		}
		for column, source := range sources[from:to] {
			green := func(node int32) float64 { return float64(table.Row(int(node))[column]) / w.strength[source] }
			w.returns[source] = green(source)
			use(source, green)
		}
		q.Report.Progress(int(done.Add(int64(to-from))), len(sources))
	})
}

// iterate solves X = E + α·D⁻¹·A·X, where α = 1 − restart and E has a 1 for each source, by Chebyshev's
// method. Its error after k steps is at most 1/T_k(1/α) on any graph, so the number of steps is
// known beforehand, and is a third of what plain iteration needs.
func (w *walks) iterate(ctx context.Context, sources []int32, memory *[]float32) sdk.Matrix {
	nodes, width := w.Rows(), kernel.GatherWidth
	if len(*memory) < 2*nodes*width {
		*memory = kernel.Alloc(2 * nodes * width)
	}
	both := sdk.Matrix{Rows: 2 * nodes, Cols: width, Data: (*memory)[:2*nodes*width]}
	clear(both.Data)
	current, previous := both.Slice(0, nodes), both.Slice(nodes, 2*nodes)
	restartAt := func(table sdk.Matrix, amount float64) {
		for column, source := range sources {
			table.Row(int(source))[column] += float32(amount)
		}
	}
	restartAt(current, 1)
	alpha, omega := 1-w.Restart, 2.0
	for range int(math.Acosh(1/w.Tolerance) / math.Acosh(1/alpha)) {
		if ctx.Err() != nil {
			break
		}
		omega = 1 / (1 - alpha*alpha*omega/4)
		w.step(previous, current, 1-omega, omega*alpha)
		restartAt(previous, omega)
		current, previous = previous, current
	}
	return current
}

// step is dst = keep·dst + spread·D⁻¹·A·x.
func (w *walks) step(dst, x sdk.Matrix, keep, spread float64) {
	for node, strength := range w.strength {
		if strength > 0 {
			from, to := w.Start[node], w.Start[node+1]
			kernel.Gather(dst.Row(node), float32(keep), float32(spread), x.Data, w.Index[from:to], w.shares[from:to])
		}
	}
}

// findBridges lists the links that no cycle holds, with the lower node first (Tarjan).
func findBridges(n *sdk.Neighbors) map[[2]int32]bool {
	bridges, depthOf := map[[2]int32]bool{}, make([]int32, n.Rows())
	// descend gives the least depth that a link from the node's subtree leads back to.
	var descend func(node, parent, depth int32) int32
	descend = func(node, parent, depth int32) int32 {
		depthOf[node] = depth
		least := depth
		for _, next := range n.Of(node) {
			if depthOf[next] == 0 {
				least = min(least, descend(next, node, depth+1))
			} else if next != parent {
				least = min(least, depthOf[next])
			}
		}
		if least == depth && parent != node {
			bridges[[2]int32{min(node, parent), max(node, parent)}] = true
		}
		return least
	}
	for node := range int32(n.Rows()) {
		if depthOf[node] == 0 {
			descend(node, node, 1)
		}
	}
	return bridges
}
