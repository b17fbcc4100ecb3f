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
		if b.sizes[side].outweighs(len(shared[t])) && b.anyOutweighs(t, len(shared[t])) {
			b.keepApart(shared[t], side, t)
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

// sidesOf lists the sides of a type.
func (b *bridges) sidesOf(t int32) (sides []int32) {
	for side := range int32(len(b.sizes)) {
		if b.find(side) == t {
			sides = append(sides, side)
		}
	}
	return sides
}

// anyOutweighs is outweighs for a type, which has at least the nodes of its largest side.
func (b *bridges) anyOutweighs(t int32, shared int) bool {
	return slices.ContainsFunc(b.sidesOf(t), func(side int32) bool { return b.sizes[side].outweighs(shared) })
}

// keepApart gives each node that a side shares with a type to the one of the two in which it has more rows. But it
// goes to the side if its rows are too many to be strays there, and few enough to be strays in the type.
func (b *bridges) keepApart(shared []int32, side, t int32) {
	sides, rows := b.sidesOf(t), 0
	for _, other := range sides {
		rows += b.sizes[other].rows
	}
	for _, node := range shared {
		here, earlier := int(b.here[node]), int(b.earlier[node])
		onlyFitsHere := here > max(1, mostStrays(b.sizes[side].rows)) && earlier <= mostStrays(rows)
		if here <= earlier && !onlyFitsHere {
			b.strays = append(b.strays, place{node, side})
			continue
		}
		b.sideOf[node] = side
		for _, other := range sides {
			b.strays = append(b.strays, place{node, other})
		}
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
