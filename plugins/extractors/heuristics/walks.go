package heuristics

import (
	"context"
	"math"
	"slices"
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
	returns  []float64 // G's diagonal, or 0 where no call has needed it yet
	degrees  []func() *relationDegrees
	bridges  func() map[[2]int32]bool
	solvers  sync.Pool
}

func (r rwr) walksOn(g *sdk.Graph) *walks {
	latest, _ := sdk.Once(&g.Memo, func() (*atomic.Pointer[walks], error) { return new(atomic.Pointer[walks]), nil })
	if w := latest.Load(); w != nil && w.rwr == r {
		return w
	}
	w := &walks{rwr: r, plainGraph: plainGraphOf(g), degrees: degreesOf(g)}
	w.strength, w.returns = make([]float64, g.NumNodes()), make([]float64, g.NumNodes())
	for node := range w.strength {
		_, weights := w.Row(node)
		for _, weight := range weights {
			w.strength[node] += float64(weight)
		}
		w.volume += w.strength[node]
	}
	w.bridges = sync.OnceValue(func() map[[2]int32]bool { return findBridges(w.Neighbors) })
	system := sync.OnceValue(func() *system { return newSystem(w) })
	w.solvers.New = func() any { return system().newSolver() }
	latest.Store(w)
	return w
}

// between gives G's entry for each row that some source answers, and fills in the sources' returns.
func (w *walks) between(ctx context.Context, q *sdk.Query, sources []int32, rowsOf [][]int) ([]float64, error) {
	green := make([]float64, q.Pairs.Len())
	var done atomic.Int64
	return green, parallel.Chunks(ctx, q.Threads, len(sources), kernel.GatherWidth, func(_, from, to int) {
		s := w.solvers.Get().(*solver)
		defer w.solvers.Put(s)
		batch := sources[from:to]
		unread := make([][]reading, len(batch))
		for column, source := range batch {
			unread[column] = append(make([]reading, 0, 1+len(rowsOf[source])), reading{source, &w.returns[source]})
			for _, row := range rowsOf[source] {
				pair := q.Pairs.At(row)
				unread[column] = append(unread[column], reading{pair.Head ^ pair.Tail ^ source, &green[row]})
			}
			for _, r := range unread[column] {
				s.want(r.node)
			}
		}
		s.solve(ctx, batch, func(column int, bound float64) bool {
			unread[column] = s.read(unread[column], column, batch[column], bound)
			return len(unread[column]) == 0
		})
		q.Report.Progress(int(done.Add(int64(to-from))), len(sources))
	})
}

// reading is an entry of a source's column of G, and where it goes.
type reading struct {
	node int32
	into *float64
}

// read takes the readings that have just become exact enough, and returns the others. So a value depends on its two
// nodes alone. The geometric mean at v is restart·X[v]·√(D[v]/D[source]), so stronger nodes take longer.
//
// The features are logarithms, in which an error within the tolerance can loom large. So a value must also have
// stopped moving, in proportion to its size or to that at which the features level off.
func (s *solver) read(unread []reading, column int, source int32, bound float64) []reading {
	const nearUnderflow, relativeOverAbsolute = 1e-30, 300
	if bound > s.Tolerance {
		return unread
	}
	strength := s.strength[source]
	strongest := strength * (s.Tolerance / bound) * (s.Tolerance / bound)
	level := strength / (steepness * s.Restart * s.volume)
	return slices.DeleteFunc(unread, func(r reading) bool {
		value, change := float64(s.total(r.node)[column]), float64(kernel.State(s.changes, s.rowOf[r.node])[column])
		moving := math.Abs(change) > relativeOverAbsolute*s.Tolerance*(math.Abs(value)+level)
		if (moving || s.strength[r.node] > strongest) && bound > nearUnderflow {
			return false
		}
		*r.into = value / strength
		return true
	})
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
