package protocol

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// pathFinder tells whether a short path joins two nodes, whatever its relations and directions.
// It is not safe for concurrent use.
type pathFinder struct {
	graph *workingGraph
	// neighbors' values count the edges between two nodes.
	neighbors *graph.Neighbors
	longest   int
	// seen marks the nodes that a search has reached: with visit from one end, -visit from the other.
	seen  []int32
	visit int32
}

func newPathFinder(g *workingGraph, longest int) *pathFinder {
	unweighted := &graph.Graph{Schema: g.Schema, Edges: g.Edges}
	return &pathFinder{graph: g, neighbors: g.edits().Apply(unweighted).Neighbors(), longest: longest}
}

// fork gives a finder on the same graph for another goroutine.
func (f *pathFinder) fork() *pathFinder {
	if f == nil {
		return nil
	}
	return &pathFinder{graph: f.graph, neighbors: f.neighbors, longest: f.longest}
}

func (f *pathFinder) begin() {
	f.visit++
	if f.seen == nil || f.visit < 0 {
		f.seen, f.visit = make([]int32, f.graph.NumNodes()), 1
	}
}

// frontier is the nodes that a search has just reached from one end.
type frontier struct {
	nodes []int32
	mark  int32
	edges int // that leave them
}

// joins reports whether a path other than the link itself joins its ends. A nil finder joins all.
func (f *pathFinder) joins(t graph.Triple) bool {
	if f == nil {
		return true
	}
	if i, adjacent := slices.BinarySearch(f.neighbors.Of(t.Head), t.Tail); adjacent {
		if edges := f.neighbors.Value[f.neighbors.Start[t.Head]+int64(i)]; int(edges) > len(f.graph.positions(t, nil)) {
			return true
		}
	}
	f.begin()
	near := frontier{[]int32{t.Head}, f.visit, f.neighbors.Degree(t.Head)}
	far := frontier{[]int32{t.Tail}, -f.visit, f.neighbors.Degree(t.Tail)}
	f.seen[t.Head], f.seen[t.Tail] = near.mark, far.mark
	for length := 1; length <= f.longest && near.edges > 0 && far.edges > 0; length++ {
		if near.edges > far.edges {
			near, far = far, near
		}
		if f.advance(&near, t, length == f.longest) {
			return true
		}
	}
	return false
}

// advance moves a frontier one edge on, and reports whether it met the other by any edge but one
// between the ends of t. The last step only looks.
func (f *pathFinder) advance(from *frontier, t graph.Triple, last bool) bool {
	next := frontier{mark: from.mark}
	for _, node := range from.nodes {
		for _, other := range f.neighbors.Of(node) {
			switch seen := f.seen[other]; {
			case seen == -from.mark:
				if direct := node == t.Head && other == t.Tail || node == t.Tail && other == t.Head; !direct {
					return true
				}
			case seen != from.mark && !last:
				f.seen[other] = from.mark
				next.nodes = append(next.nodes, other)
				next.edges += f.neighbors.Degree(other)
			}
		}
	}
	*from = next
	return false
}

// around lists the nodes that a short path joins to a node.
func (f *pathFinder) around(node int32) (nodes []int32) {
	f.begin()
	f.seen[node] = f.visit
	ring := frontier{nodes: []int32{node}, mark: f.visit}
	for length := 1; length <= f.longest && len(ring.nodes) > 0; length++ {
		f.advance(&ring, graph.Triple{}, false)
		nodes = append(nodes, ring.nodes...)
	}
	return nodes
}

// findPaths seeks paths in the smallest graph on which any method is tested, so that they exist in all.
// The modes that do not rotate agree on that of `disjoint`.
func (b *foldBuilder) findPaths() {
	if b.config.Connected == 0 {
		return
	}
	smallest := *b
	smallest.graph = b.graph.clone()
	if !b.config.rotates() {
		smallest.chooseRows()
	}
	b.paths = newPathFinder(smallest.graph, b.config.Connected)
}

// keepConnected drops the positives that no short path joins.
func (b *foldBuilder) keepConnected(p *rowSet) {
	if b.paths == nil {
		return
	}
	all := len(p.positives)
	p.positives = filter(p.positives, b.paths.joins)
	p.unconnected = all - len(p.positives)
	b.noteUnconnected(p, all)
}

func (b *foldBuilder) noteUnconnected(p *rowSet, all int) {
	if len(p.positives) < all {
		b.notef("connected: %d of %d %s positives are left out, as no path of at most %d edges joins them",
			all-len(p.positives), all, p.name, b.paths.longest)
	}
}
