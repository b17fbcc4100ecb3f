package nodetypes

import (
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// place is a node on a side.
type place struct{ node, side int32 }

// bridges finds the stray rows that alone would make one type of two, as a gene does that stands once among the
// heads of "treats". It adds the sides in turn, and keeps each apart from a type that it hardly shares a node with.
type bridges struct {
	*Inference
	// earlier and here count each node's rows on the sides so far, and on the present one.
	earlier, here []int32
	// sizes has an entry for each side.
	sizes  []size
	strays []place
}

type size struct{ nodes, rows int }

// outweighs reports whether so many shared nodes are too few to be chance. Where hardly a node has two rows, sides of
// one type share few nodes too.
func (s size) outweighs(shared int) bool {
	const fewestNodes = 8
	return s.nodes >= fewestNodes && shared <= max(1, mostStrays(s.nodes)) &&
		shared <= min(mostStrays(s.rows), (s.rows-s.nodes)/repeatsPerStray)
}

// findBridges gives the places of the nodes that stray into another type.
func findBridges(nodes int, relations []string, parts []graph.Triples) map[place]bool {
	b := bridges{
		Inference: NewInference(nodes, relations), earlier: make([]int32, nodes), here: make([]int32, nodes),
		sizes: make([]size, 2*len(relations)),
	}
	rows := newRowSource(parts, len(relations))
	for _, own := range rows.of(rows.largestFirst()) {
		b.addSide(2*own.Relation[0], own.Head)
		b.addSide(2*own.Relation[0]+1, own.Tail)
	}
	found := map[place]bool{}
	for _, stray := range b.strays {
		if b.find(stray.side) != b.typeOf(stray.node) {
			found[stray] = true
		}
	}
	return found
}

func (b *bridges) addSide(side int32, column []int32) {
	var nodes []int32
	for _, node := range column {
		if b.here[node] == 0 {
			nodes = append(nodes, node)
		}
		b.here[node]++
	}
	b.sizes[side] = size{len(nodes), len(column)}
	shared := map[int32][]int32{}
	for _, node := range nodes {
		if t := b.typeOf(node); t == noSide {
			b.sideOf[node] = side
		} else {
			shared[t] = append(shared[t], node)
		}
	}
	var alike []int32
	for _, t := range slices.Sorted(maps.Keys(shared)) {
		if b.areStrays(shared[t], side, t) {
			b.keepApart(shared[t], side)
		} else {
			alike = append(alike, t)
		}
	}
	for _, t := range alike {
		b.Merge(side, t)
	}
	for _, node := range nodes {
		b.earlier[node] += b.here[node]
		b.here[node] = 0
	}
}

// areStrays judges the nodes that a side shares with a type.
func (b *bridges) areStrays(shared []int32, side, t int32) bool {
	isAtHomeInBoth := func(node int32) bool { return b.here[node] > 1 && b.earlier[node] > 1 }
	if !b.sizes[side].outweighs(len(shared)) || slices.ContainsFunc(shared, isAtHomeInBoth) {
		return false
	}
	// A type has at least the nodes of its largest side.
	for other, own := range b.sizes {
		if b.find(int32(other)) == t && own.outweighs(len(shared)) {
			return true
		}
	}
	return false
}

// keepApart gives each shared node to the side on which it has more rows.
func (b *bridges) keepApart(shared []int32, side int32) {
	for _, node := range shared {
		stray := side
		if b.here[node] > 1 {
			stray, b.sideOf[node] = b.sideOf[node], side
		}
		b.strays = append(b.strays, place{node, stray})
	}
}

// splitAt divides some rows into those that have none of some places, and the others.
func splitAt(parts []graph.Triples, places map[place]bool) (without, with []graph.Triples) {
	for _, part := range parts {
		has := func(i int) bool {
			return places[place{part.Head[i], 2 * part.Relation[i]}] || places[place{part.Tail[i], 2*part.Relation[i] + 1}]
		}
		without = append(without, part.Filter(func(i int) bool { return !has(i) }))
		with = append(with, part.Filter(has))
	}
	return without, with
}
