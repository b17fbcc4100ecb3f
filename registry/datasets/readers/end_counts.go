package readers

import (
	"github.com/linklab/linklab/plugins/sdk"
)

// fewestTurned is how many pairs it takes to tell that a file's ends are the other way round.
const fewestTurned = 10

// endCounts counts how often each node is the head and the tail of some edges of one relation.
type endCounts struct {
	of [][2]int32
	// atBothEnds counts the nodes that are both.
	edges, atBothEnds int
}

func newEndCounts(nodes int) *endCounts { return &endCounts{of: make([][2]int32, nodes)} }

// add counts some edges, or with a step of -1 takes them back.
func (c *endCounts) add(edges sdk.Triples, step int32) {
	c.edges += int(step) * edges.Len()
	for end, nodes := range [...][]int32{edges.Head, edges.Tail} {
		for _, node := range nodes {
			counts := &c.of[node]
			was := counts[end] > 0
			counts[end] += step
			if counts[1-end] > 0 && was != (counts[end] > 0) {
				c.atBothEnds += int(step)
			}
		}
	}
}

// areTurned reports whether some pairs lead from the nodes that are mostly tails to those that are mostly heads.
// mirrored says that the relation's edges have their mirrors.
func (c *endCounts) areTurned(pairs sdk.Triples, mirrored bool) bool {
	const lopsided, fewestSided = 10, 4
	isMostly := func(node int32, end int) bool { return c.of[node][end] > 0 && c.of[node][end] >= c.of[node][1-end] }
	along, against := 0, 0
	for i, head := range pairs.Head {
		if tail := pairs.Tail[i]; isMostly(head, 0) || isMostly(tail, 1) {
			along++
		} else if isMostly(head, 1) && isMostly(tail, 0) {
			against++
		}
	}
	// Where no node is at both ends, a few pairs tell, unless they are the mirrors that a symmetric relation has.
	crosses := c.atBothEnds == 0 && c.edges >= fewestSided && against > max(1, along) && !mirrored
	return crosses || against >= fewestTurned && against > lopsided*along
}

func ofRelation(list sdk.Triples, relation int) sdk.Triples {
	return list.Slice(list.Span(int32(relation)))
}
