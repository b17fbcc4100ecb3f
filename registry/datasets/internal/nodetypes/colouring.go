package nodetypes

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// The colours of the two sides. Each is the other's negative.
const (
	headColour int8 = 1
	tailColour int8 = -1
)

// colouring puts each node of one relation on one of two sides. It numbers the nodes anew, in their order.
type colouring struct {
	relation int32
	nodes    []int32
	// rows are the relation's rows as they were written, without self-loops.
	rows [][2]int32
	// neighbours has each link once for each end, whatever its direction.
	neighbours [][]int32
	links      int
	colours    []int8
	// components are the connected sets of nodes, the largest first, each in the order of a breadth-first walk.
	components [][]int32
}

func newColouring(rows graph.Triples) *colouring {
	c := &colouring{relation: rows.Relation[0]}
	// Each end is its node and then its place, so that one sort numbers the nodes and gathers their neighbours.
	ends := make([]uint64, 0, 2*rows.Len())
	for i, head := range rows.Head {
		if place := uint64(len(ends)); head != rows.Tail[i] {
			ends = append(ends, uint64(head)<<32|place, uint64(rows.Tail[i])<<32|(place+1))
		}
	}
	slices.Sort(ends)
	c.rows = make([][2]int32, len(ends)/2)
	var starts []int
	for i, end := range ends {
		if i == 0 || end>>32 != ends[i-1]>>32 {
			c.nodes, starts = append(c.nodes, int32(end>>32)), append(starts, i)
		}
		c.rows[uint32(end)/2][end%2] = int32(len(c.nodes) - 1)
	}
	opposite := make([]int32, len(ends))
	for i, end := range ends {
		opposite[i] = c.rows[uint32(end)/2][1-end%2]
	}
	starts = append(starts, len(ends))
	c.neighbours, c.colours = make([][]int32, len(c.nodes)), make([]int8, len(c.nodes))
	for node := range c.nodes {
		c.neighbours[node] = opposite[starts[node]:starts[node+1]]
	}
	for node, others := range c.neighbours {
		slices.Sort(others)
		c.neighbours[node] = slices.Compact(others)
		c.links += len(c.neighbours[node])
	}
	c.links /= 2
	c.findComponents()
	return c
}

func (c *colouring) findComponents() {
	seen, rest := make([]bool, len(c.nodes)), make([]int32, len(c.nodes))
	for first := range c.nodes {
		if seen[first] {
			continue
		}
		seen[first] = true
		component := append(rest[:0], int32(first))
		for i := 0; i < len(component); i++ {
			for _, other := range c.neighbours[component[i]] {
				if !seen[other] {
					seen[other] = true
					component = append(component, other)
				}
			}
		}
		c.components, rest = append(c.components, slices.Clip(component)), rest[len(component):]
	}
	slices.SortStableFunc(c.components, func(a, b []int32) int { return cmp.Compare(len(b), len(a)) })
}

// cycles is the number of independent cycles. In a graph of one type, each is odd with a chance of one half.
func (c *colouring) cycles() int { return c.links - len(c.nodes) + len(c.components) }

// nodesAmongCycles counts the nodes of the components that have more than one cycle.
func (c *colouring) nodesAmongCycles() (n int) {
	for _, component := range c.components {
		ends := 0
		for _, node := range component {
			ends += len(c.neighbours[node])
		}
		if ends/2 > len(component) {
			n += len(component)
		}
	}
	return n
}

// leanings has, for each node, by how many rows it is more often a head than a tail.
func (c *colouring) leanings() []int {
	leanings := make([]int, len(c.nodes))
	for _, row := range c.rows {
		leanings[row[0]]++
		leanings[row[1]]--
	}
	return leanings
}

func colourOf(vote int) int8 { return int8(cmp.Compare(vote, 0)) }

// opposed is the colour that most neighbours of a node lack, or 0.
func (c *colouring) opposed(node int32) int8 {
	vote := 0
	for _, other := range c.neighbours[node] {
		vote -= int(c.colours[other])
	}
	return colourOf(vote)
}

// colourByColumns gives each node the side of the column in which it mostly stands.
func (c *colouring) colourByColumns() {
	for node, leaning := range c.leanings() {
		c.colours[node] = colourOf(leaning)
	}
	c.improve()
}

// colourByLinks colours each component from its first node on, whatever the order of the rows' ends.
func (c *colouring) colourByLinks() {
	clear(c.colours)
	for _, component := range c.components {
		for _, node := range component {
			c.colours[node] = cmp.Or(c.opposed(node), headColour)
		}
	}
	c.improve()
}

// improve moves nodes to the side opposite most of their neighbours, which undoes the harm of stray rows.
func (c *colouring) improve() {
	const mostRounds = 10
	for round, moved := 0, true; moved && round < mostRounds; round++ {
		moved = false
		for node, old := range c.colours {
			c.colours[node] = cmp.Or(c.opposed(int32(node)), old, headColour)
			moved = moved || c.colours[node] != old
		}
	}
}

func (c *colouring) tally() (t tally) {
	for node, colour := range c.colours {
		side := (1 - colour) / 2
		t.nodes[side]++
		for _, other := range c.neighbours[node] {
			if int32(node) < other && c.colours[other] == colour {
				t.within[side]++
			}
		}
	}
	t.across = c.links - t.strays()
	return t
}

// vote sums what a hint says for the present colours of some nodes. It is negative if they are the wrong way round.
func (c *colouring) vote(nodes []int32, hint func(node int32) int) (sum int) {
	for _, node := range nodes {
		sum += int(c.colours[node]) * hint(node)
	}
	return sum
}

// turnIf exchanges the colours of a component if the vote is against them. A tie makes its first node a head.
func (c *colouring) turnIf(component []int32, vote int) {
	if cmp.Or(vote, int(c.colours[component[0]])) < 0 {
		for _, node := range component {
			c.colours[node] = -c.colours[node]
		}
	}
}

// side numbers a node's side as [Inference] does.
func (c *colouring) side(node int32) int32 { return 2*c.relation + int32(1-c.colours[node])/2 }

// tally counts the nodes of two sides, the links within each, and those across.
type tally struct {
	nodes, within [2]int
	across        int
}

// strayShare is the largest share of a two-sided relation's links that may be at odds with its sides.
const strayShare = 0.03

// sparser is how many times sparser than the other links strays must be.
const sparser = 4

func (t tally) strays() int { return t.within[0] + t.within[1] }

// twoSided reports whether the links within the sides are strays. They must also be far sparser than those across,
// which links among regulators, or among the parents of a hierarchy, are not.
func (t tally) twoSided() bool {
	for side, within := range t.within {
		if sparser*2*within*t.nodes[1-side] > t.across*t.nodes[side] {
			return false
		}
	}
	return t.across > 0 && float64(t.strays()) <= strayShare*float64(t.across+t.strays())
}
