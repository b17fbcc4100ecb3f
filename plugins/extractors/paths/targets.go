package paths

import (
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
)

// targetIndex holds the last edges of all paths to some targets, as a sparse matrix from the targets' neighbors to
// endings. An ending is a target together with a step that enters it: a neighbor's class and a label.
//
// Neighbors are numbered from 1, and endings in the order of their steps, so those of one pattern lie together. The
// arrays over all nodes are zero except at the current targets and their neighbors.
type targetIndex struct {
	targets   []int32
	neighbors []int32 // the node of each neighbor; entry 0 is unused
	// For each node: 1 + its first position among the targets, its number as a neighbor, and 1 if it is one.
	targetAt, neighborAt []int32
	isNeighbor           []uint8
	// The edges into target t are edges[firstEdge[t]:firstEdge[t+1]].
	firstEdge []int
	edges     []lastEdge
	// Neighbor g leads to the endings endings[start[g]:start[g+1]].
	start       []int
	endings     []int32
	edgeWeights []float32 // if counts are weighted
	// For each ending.
	endingTarget []int32
	endingStep   []uint32

	scratch struct {
		order         []uint64 // for each ending, its step above its own number
		owner, number []int32  // of each ending
		open          []int32  // for each class, 1 + its latest ending
	}
}

// A lastEdge is an entry of the matrix.
type lastEdge struct {
	neighbor, ending int32
	arc              uint32
}

func newTargetIndex(c *counter) *targetIndex {
	nodes := c.schema.NumNodes()
	x := &targetIndex{
		neighbors: []int32{0}, targetAt: make([]int32, nodes), neighborAt: make([]int32, nodes),
		isNeighbor: make([]uint8, nodes),
	}
	x.scratch.open = make([]int32, c.classes)
	return x
}

// indexTargets indexes the targets, unless they are those of the last job.
func (x *targetIndex) indexTargets(c *counter, targets []int32) {
	if slices.Equal(x.targets, targets) {
		return
	}
	for _, node := range x.targets {
		x.targetAt[node] = 0
	}
	for _, node := range x.neighbors[1:] {
		x.neighborAt[node], x.isNeighbor[node] = 0, 0
	}
	x.targets = append(x.targets[:0], targets...)
	for i, node := range slices.Backward(targets) {
		x.targetAt[node] = int32(i + 1)
	}
	x.numberNeighbors(c.graph)
	x.listEdges(c)
	x.numberEndings()
	x.sortEdges(c.weights)
}

// numberNeighbors numbers the targets' neighbours. Whether one is new cannot be predicted, so the loop avoids asking.
func (x *targetIndex) numberNeighbors(graph *adjacency) {
	neighbors, isNeighbor := x.neighbors[:1], x.isNeighbor
	nodeMask := graph.nodeMask()
	for _, node := range x.targets {
		n := len(neighbors)
		neighbors = resize(neighbors, n+graph.degree(node))
		for _, word := range graph.wordsOf(node) {
			neighbor := word & nodeMask
			neighbors[n] = int32(neighbor)
			n += 1 - int(isNeighbor[neighbor])
			isNeighbor[neighbor] = 1
		}
		neighbors = neighbors[:n]
	}
	for neighbor, node := range neighbors[1:] {
		x.neighborAt[node] = int32(neighbor + 1)
	}
	x.neighbors = neighbors
}

// listEdges numbers the endings, for now, as they come up.
func (x *targetIndex) listEdges(c *counter) {
	s := &x.scratch
	x.firstEdge = append(x.firstEdge[:0], 0)
	x.edges, s.order, s.owner = x.edges[:0], s.order[:0], s.owner[:0]
	clear(s.open)
	for target, node := range x.targets {
		x.addLastEdges(c, int32(target), node)
		x.firstEdge = append(x.firstEdge, len(x.edges))
	}
}

// addLastEdges adds the edges into a target.
func (x *targetIndex) addLastEdges(c *counter, target, node int32) {
	s, edges := &x.scratch, x.edges
	neighborAt, setOf, classesOfSet, open := x.neighborAt, c.schema.TypeSetOf, c.classesOfSet, s.open
	var current label
	var firstEnding int32 // of the current label
	for k, arc := range c.graph.from(node) {
		if arc.label != current {
			current, firstEnding = arc.label, int32(len(s.owner))
		}
		for _, class := range classesOfSet[setOf[arc.to]] {
			if open[class] <= firstEnding {
				step := c.withLabel(pattern(class), relations.Reverse(c.schema, current))
				s.order = append(s.order, uint64(step)<<32|uint64(len(s.owner)))
				s.owner = append(s.owner, target)
				open[class] = int32(len(s.owner))
			}
			edges = append(edges, lastEdge{neighborAt[arc.to], open[class] - 1, uint32(k)})
		}
	}
	x.edges = edges
}

func (x *targetIndex) numberEndings() {
	s, n := &x.scratch, len(x.scratch.order)
	slices.Sort(s.order)
	s.number, x.endingTarget, x.endingStep = resize(s.number, n), resize(x.endingTarget, n), resize(x.endingStep, n)
	for ending, entry := range s.order {
		s.number[uint32(entry)] = int32(ending)
		x.endingTarget[ending], x.endingStep[ending] = s.owner[uint32(entry)], uint32(entry>>32)
	}
}

// sortEdges gives the edges their endings' final numbers, and lists them by neighbor.
func (x *targetIndex) sortEdges(weights []float32) {
	edges, number := x.edges, x.scratch.number
	start, endings := resize(x.start, len(x.neighbors)+2), resize(x.endings, len(edges))
	if weights != nil {
		x.edgeWeights = resize(x.edgeWeights, len(edges))
	}
	clear(start)
	for i, l := range edges {
		edges[i].ending = number[l.ending]
		start[l.neighbor+2]++
	}
	for neighbor := range x.neighbors {
		start[neighbor+2] += start[neighbor+1]
	}
	for _, l := range edges {
		k := start[l.neighbor+1]
		endings[k] = l.ending
		start[l.neighbor+1]++
		if weights != nil {
			x.edgeWeights[k] = weights[l.arc]
		}
	}
	x.start, x.endings = start, endings
}

// edgesTo lists the edges into the targets that are the node, of which there is at least one.
func (x *targetIndex) edgesTo(node int32) []lastEdge {
	first := int(x.targetAt[node] - 1)
	end := first + 1
	for end < len(x.targets) && x.targets[end] == node {
		end++
	}
	return x.edges[x.firstEdge[first]:x.firstEdge[end]]
}

// resize gives a slice of n elements, which starts as s does and goes on with whatever its memory held.
func resize[T any](s []T, n int) []T { return slices.Grow(s, max(n-len(s), 0))[:n] }
