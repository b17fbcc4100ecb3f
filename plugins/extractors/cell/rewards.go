package cell

import "github.com/linklab/linklab/plugins/sdk"

// rewards is B: the edges' weights, plus a bonus for each pair within some hops, over the sum of
// the weights. Such pairs may be nearly all, so they are sought afresh and never stored.
type rewards struct {
	graph  *sdk.Neighbors
	volume float64
	hops   int
	bonus  float64 // 0 without hops

	seen    []bool
	reached []int32
	values  []float32 // scratch space with room for every node
}

// row gives a node's row. It is valid until the next call.
func (b *rewards) row(node int32) (others []int32, values []float32) {
	others = b.near(node)[1:]
	values = b.values[:len(others)]
	_, weights := b.graph.Row(int(node))
	for k := range values {
		total := b.bonus
		if k < len(weights) {
			total += float64(weights[k])
		}
		values[k] = float32(total / b.volume)
	}
	return others, values
}

// near lists a node, its neighbours, and the others in its row. It is valid until the next call.
func (b *rewards) near(node int32) []int32 {
	b.reached = append(append(b.reached[:0], node), b.graph.Of(node)...)
	if b.hops <= 1 {
		return b.reached
	}
	for _, other := range b.reached {
		b.seen[other] = true
	}
	for hop, done := 1, 1; hop < b.hops; hop++ {
		frontier := b.reached[done:]
		done = len(b.reached)
		for _, near := range frontier {
			for _, other := range b.graph.Of(near) {
				if !b.seen[other] {
					b.reached = append(b.reached, other)
					b.seen[other] = true
				}
			}
		}
	}
	for _, other := range b.reached {
		b.seen[other] = false
	}
	return b.reached
}
