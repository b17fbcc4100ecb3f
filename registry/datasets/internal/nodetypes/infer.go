// Package nodetypes infers from edges the types of nodes, and the pairs of types that each relation joins.
package nodetypes

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

const (
	// Untyped is the type of a node that has none while others do, and onlyType that of all if they are alike.
	Untyped  = "Untyped"
	onlyType = "Node"
)

// noSide is the side of a node without an edge.
const noSide = -1

// Inference makes one type of the sides of relations that share a node.
// Side 2r is the heads of relation r, and 2r+1 its tails.
type Inference struct {
	relations []string
	// parent is a union-find forest, whose roots are the lowest side of each type.
	parent []int32
	sideOf []int32 // for each node
	merges int
}

// NewInference starts with each side as a type of its own.
func NewInference(nodes int, relations []string) *Inference {
	in := &Inference{
		relations: relations, parent: make([]int32, 2*len(relations)), sideOf: slices.Repeat([]int32{noSide}, nodes),
	}
	for side := range in.parent {
		in.parent[side] = int32(side)
	}
	return in
}

func (in *Inference) find(side int32) int32 {
	for in.parent[side] != side {
		in.parent[side] = in.parent[in.parent[side]]
		side = in.parent[side]
	}
	return side
}

// Merge makes one type of two sides.
func (in *Inference) Merge(a, b int32) {
	if in.parent[a] != in.parent[b] {
		a, b = in.find(a), in.find(b)
		if a != b {
			in.parent[max(a, b)] = min(a, b)
			in.merges++
		}
	}
}

// Add merges the sides that some true edges show to share a node.
func (in *Inference) Add(edges graph.Triples) {
	if in.merges == len(in.parent)-1 { // one type is left, whatever follows
		return
	}
	for end, nodes := range [...][]int32{edges.Head, edges.Tail} {
		for i, node := range nodes {
			in.put(node, 2*edges.Relation[i]+int32(end))
		}
	}
}

// put notes that a node is on a side.
func (in *Inference) put(node, side int32) {
	if known := in.sideOf[node]; known == noSide {
		in.sideOf[node] = side
	} else {
		in.Merge(side, known)
	}
}

// AddMatrix puts those heads and tails of a matrix that have no edge on their sides. If a node is both, the sides are
// one type.
func (in *Inference) AddMatrix(relation int32, ends [2][]int32) {
	heads := slices.Sorted(slices.Values(ends[0]))
	for end, nodes := range ends {
		for _, node := range nodes {
			if in.sideOf[node] == noSide {
				in.put(node, 2*relation+int32(end))
			}
			if _, isHead := slices.BinarySearch(heads, node); isHead && end == 1 {
				in.Merge(2*relation, 2*relation+1)
			}
		}
	}
}

// AddFalse merges no types, but a node that has nothing else takes the lowest side that it is on.
func (in *Inference) AddFalse(parts []graph.Triples) {
	typed := slices.Clone(in.sideOf)
	for _, part := range parts {
		for i, r := range part.Relation {
			for end, node := range [...]int32{part.Head[i], part.Tail[i]} {
				if side := 2*r + int32(end); typed[node] == noSide && (in.sideOf[node] == noSide || side < in.sideOf[node]) {
					in.sideOf[node] = side
				}
			}
		}
	}
}

// Types gives the sorted names of the types, each called after its lowest side, and each node's entry among them.
func (in *Inference) Types() (names []string, typeOf []int32) {
	typeOf = make([]int32, len(in.sideOf))
	nameOf := make([]string, 1+len(in.parent)) // from noSide on
	for node, side := range in.sideOf {
		if side == noSide {
			nameOf[0] = Untyped
			continue
		}
		side = in.find(side)
		if nameOf[1+side] == "" {
			nameOf[1+side] = strings.ReplaceAll(in.relations[side/2], "|", "/") + [...]string{".head", ".tail"}[side%2]
			names = append(names, nameOf[1+side])
		}
		typeOf[node] = 1 + side
	}
	if len(names) < 2 {
		clear(typeOf)
		return []string{onlyType}, typeOf
	}
	if nameOf[0] != "" {
		names = append(names, Untyped)
	}
	slices.Sort(names)
	names = slices.Compact(names)
	place := make([]int, len(nameOf))
	for i, name := range nameOf {
		place[i], _ = slices.BinarySearch(names, name)
	}
	for node, i := range typeOf {
		typeOf[node] = int32(place[i])
	}
	return names, typeOf
}
