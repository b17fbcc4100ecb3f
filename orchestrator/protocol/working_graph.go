package protocol

import (
	"math/bits"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// workingGraph is the graph of a fold while it is being made.
//
// It never changes the dataset's arrays: it marks the edges that are removed and lists those that are made, and
// [workingGraph.edits] gives the difference. An edge that was removed never returns. Made edges count in no degree.
type workingGraph struct {
	links
	// curated are the labelled positives that the dataset's graph lacks. They count as edges, with
	// positions after the dataset's own.
	curated graph.Triples
	// usualWeight is, for each relation with curated positives, the weight that these get.
	usualWeight map[int32]float32
	removed     []uint64 // a bit for each position
	// weights, unless nil, stand in for the dataset's, as some mentions are held out. Clones share them.
	weights []float32
	// keeps, unless nil, says which mentions are left.
	keeps func(mention int) bool
	// degree counts each node's remaining real edges to other nodes. Those that pass isContext, unless that is nil,
	// count in contextDegree instead.
	degree, contextDegree []int32
	isContext             func(position int) bool
	// uncounted, unless nil, has the edges of each node that a cover disregards. Clones share them.
	uncounted []int32
	made      []weighted
	lastCover *cover
	// absent are the nodes that belong to another graph.
	absent []int32
}

type weighted struct {
	graph.Triple
	weight float32
}

func newWorkingGraph(l links, curated []graph.Triple) *workingGraph {
	g := &workingGraph{
		links: l, curated: graph.SortedSet(curated), degree: make([]int32, l.NumNodes()), usualWeight: map[int32]float32{},
	}
	g.removed = make([]uint64, (l.Edges.Len()+g.curated.Len())/64+1)
	for _, list := range []graph.Triples{l.Edges, g.curated} {
		for i, head := range list.Head {
			count(g.degree, head, list.Tail[i], 1)
		}
	}
	for _, relation := range slices.Compact(slices.Clone(g.curated.Relation)) {
		g.usualWeight[relation] = 1
		if from, to := l.Edges.Span(relation); l.Weights != nil && from < to {
			g.usualWeight[relation] = slices.Sorted(slices.Values(l.Weights[from:to]))[(to-from)/2]
		}
	}
	return g
}

func (g *workingGraph) clone() *workingGraph {
	c := *g
	c.removed = slices.Clone(g.removed)
	c.degree = slices.Clone(g.degree)
	c.contextDegree = slices.Clone(g.contextDegree)
	c.made = slices.Clone(g.made)
	return &c
}

func count(degree []int32, head, tail, change int32) {
	if head != tail {
		degree[head] += change
		degree[tail] += change
	}
}

func (g *workingGraph) holds(position int) bool { return g.removed[position/64]>>(position%64)&1 == 0 }

// positions appends to found the positions of the fact's edges that are still in the graph.
func (g *workingGraph) positions(t graph.Triple, found []int) []int {
	for _, edge := range g.fact(t, make([]graph.Triple, 0, 4)) {
		if position, ok := g.find(edge); ok {
			found = append(found, position)
		}
	}
	return found
}

// find gives the position of an edge, if it is still in the graph.
func (g *workingGraph) find(t graph.Triple) (position int, found bool) {
	position, found = g.Edges.Search(t)
	if !found {
		position, found = g.curated.Search(t)
		position += g.Edges.Len()
	}
	return position, found && g.holds(position)
}

func (g *workingGraph) has(t graph.Triple) bool {
	_, found := g.find(t)
	return found
}

// hasLink reports whether the graph holds t or a twin.
func (g *workingGraph) hasLink(t graph.Triple) bool { return some(g.tied(t), g.has) }

func (g *workingGraph) removeAt(position int, t graph.Triple) {
	g.removed[position/64] |= 1 << (position % 64)
	degree := g.degree
	if g.inContext(position) {
		degree = g.contextDegree
	}
	count(degree, t.Head, t.Tail, -1)
}

// removeEdges takes out the dataset's edges whose position passes the test.
func (g *workingGraph) removeEdges(test func(position int) bool) {
	for i := range g.Edges.Len() {
		if g.holds(i) && test(i) {
			g.removeAt(i, g.Edges.At(i))
		}
	}
}

// keepMentions weighs each edge anew from those of its mentions that pass the test, and takes out the edges that
// then do not exist.
func (g *workingGraph) keepMentions(test func(mention int) bool) {
	keep := test
	if before := g.keeps; before != nil {
		keep = func(mention int) bool { return before(mention) && test(mention) }
	}
	weights := slices.Clone(g.Weights)
	g.removeEdges(func(i int) bool {
		weight, exists := g.Mentions.Weigh(i, keep)
		if weights != nil {
			weights[i] = weight
		}
		return !exists
	})
	g.weights, g.keeps = weights, keep
}

// remove takes facts out, twins and restatements too.
func (g *workingGraph) remove(list ...graph.Triple) {
	remove := g.remover(nil)
	for _, t := range list {
		remove(t)
	}
}

func (g *workingGraph) hasEdge(node int32) bool { return g.degree[node] > 0 }

// covering counts the edges that keep a node from giving a held-out link away.
func (g *workingGraph) covering(node int32) int32 {
	if g.uncounted == nil {
		return g.degree[node]
	}
	return g.degree[node] - g.uncounted[node]
}

// times dates each edge by the mentions that are left. It is nil if no edge that is left then has another time.
func (g *workingGraph) times() (times []float64) {
	if g.keeps == nil || g.Mentions.Time == nil {
		return nil
	}
	for i, whole := range g.Times {
		if !g.holds(i) {
			continue
		}
		if since := g.Mentions.Since(i, g.keeps); since != whole {
			if times == nil {
				times = slices.Clone(g.Times)
			}
			times[i] = since
		}
	}
	return times
}

func (g *workingGraph) edits() Edits {
	e := Edits{Weights: g.weights, Times: g.times(), Absent: g.absent}
	for word, set := range g.removed {
		for ; set != 0; set &= set - 1 {
			if position := word*64 + bits.TrailingZeros64(set); position < g.Edges.Len() {
				e.Removed = append(e.Removed, int32(position))
			}
		}
	}
	added := slices.Clone(g.made)
	for i, relation := range g.curated.Relation {
		if g.holds(g.Edges.Len() + i) {
			added = append(added, weighted{g.curated.At(i), g.usualWeight[relation]})
		}
	}
	slices.SortFunc(added, func(a, b weighted) int { return a.Compare(b.Triple) })
	for _, edge := range added {
		e.Added.Append(edge.Triple)
		if g.Weights != nil {
			e.AddedWeights = append(e.AddedWeights, edge.weight)
		}
	}
	return e
}
