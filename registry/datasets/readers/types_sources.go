package readers

import "strings"

// typeNewNodes gives types to the nodes that one of several sources adds to a typed graph. Untyped, its new heads and
// new tails would be one type, and all pairs of them would fit.
func (d *draft) typeNewNodes() {
	if len(d.Edges) < 2 {
		return
	}
	for node, number := range d.order {
		if prefix, _, found := strings.Cut(d.nodes.ids.Text(number), "::"); found && d.setOf[node] == 0 {
			d.setOf[node] = d.nodes.sets.unions[union{0, prefix}]
		}
	}
	// These hold sets of types: 0 for none so far, and several for more than one.
	const several = -1
	agree := func(held *int32, set int32) {
		if *held == 0 {
			*held = set
		} else if set != 0 && set != *held {
			*held = several
		}
	}
	ofSides, ofNodes := make([][2]int32, len(d.names)), make([]int32, len(d.order))
	d.eachEnd(func(node, relation int32, end int) { agree(&ofSides[relation][end], d.setOf[node]) })
	d.eachEnd(func(node, relation int32, end int) {
		if sides := ofSides[relation]; d.setOf[node] == 0 && sides[0] != several && sides[1] != several {
			agree(&ofNodes[node], sides[end])
		}
	})
	typed := 0
	for node, set := range ofNodes {
		if set > 0 {
			d.setOf[node] = set
			typed++
		}
	}
	d.noteCount(typed, "nodes without a stated type, which get that of the others at their end of a relation")
}

// eachEnd visits the head, as end 0, and the tail of each row of edges, true or false.
func (d *draft) eachEnd(visit func(node, relation int32, end int)) {
	for _, buffer := range []*edgeBuffer{&d.edges, &d.negatives} {
		for _, part := range buffer.parts {
			for i, relation := range part.Relation {
				visit(part.Head[i], relation, 0)
				visit(part.Tail[i], relation, 1)
			}
		}
	}
}
