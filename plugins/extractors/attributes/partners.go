package attributes

import (
	"slices"
	"sync"

	"github.com/linklab/linklab/plugins/sdk"
)

// end is the end of a pair that is compared with the known partners of the other.
type end int

const (
	headEnd end = iota
	tailEnd
)

// of gives that end of a pair, and the other.
func (e end) of(t sdk.Triple) (own, other int32) {
	if e == headEnd {
		return t.Head, t.Tail
	}
	return t.Tail, t.Head
}

// with is the pair with another node at that end.
func (e end) with(t sdk.Triple, node int32) sdk.Triple {
	if e == headEnd {
		t.Head = node
	} else {
		t.Tail = node
	}
	return t
}

// partners finds the nodes that a graph links to a node. It is safe for concurrent use.
type partners struct {
	graph *sdk.Graph
	// lists has a function for each partnersKey, which gives that end's edges as other<<32 | own, in order.
	lists sync.Map
}

type partnersKey struct {
	relation int32
	at       end
}

func partnersIn(g *sdk.Graph) *partners {
	p, _ := sdk.Once(&g.Memo, func() (*partners, error) { return &partners{graph: g}, nil })
	return p
}

// of lists, in ascending order, the nodes that stand at one end of a relation's edges whose other end is given.
func (p *partners) of(other, relation int32, at end, found []int32) []int32 {
	key := partnersKey{relation, at}
	list, known := p.lists.Load(key)
	if !known {
		list, _ = p.lists.LoadOrStore(key, sync.OnceValue(func() []int64 { return p.list(relation, at) }))
	}
	edges := list.(func() []int64)()
	i, _ := slices.BinarySearch(edges, int64(other)<<32)
	for ; i < len(edges) && int32(edges[i]>>32) == other; i++ {
		found = append(found, int32(edges[i]))
	}
	return found
}

func (p *partners) list(relation int32, at end) (edges []int64) {
	for i, to := p.graph.Edges.Span(relation); i < to; i++ {
		own, other := at.of(p.graph.Edges.At(i))
		edges = append(edges, int64(other)<<32|int64(own))
		if p.graph.Relations[relation].Symmetric && own != other {
			edges = append(edges, int64(own)<<32|int64(other))
		}
	}
	slices.Sort(edges)
	return edges
}
