package paths

import (
	"cmp"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// A job counts the paths between one node, its anchor, and some others, its targets.
type job struct {
	anchor   int32
	fromTail bool    // the anchor is the tail of the pairs
	targets  []int32 // ascending; a node may repeat
	// The row of target i is base + offsets[i].
	base    int
	offsets []int
	// Targets outside of this range belong to another job.
	lowest, highest int32
	// buffer, if set, holds all that an earlier walk found.
	buffer *countBuffer
}

func (j *job) row(target int32) int { return j.base + j.offsets[target] }

// covers says whether the job counts paths to a target. No simple path leads back to the anchor.
func (j *job) covers(target int32) bool {
	node := j.targets[target]
	return node != j.anchor && j.lowest <= node && node <= j.highest
}

// plan divides the pairs into jobs. A pair of a symmetric relation is read from its lower node, so
// that both of its orders get the same row.
func (c *counter) plan(pairs sdk.Pairs) []job {
	grid := pairs.Grid
	if grid == nil {
		return c.planList(pairs.List)
	}
	anchors, candidates := newSide(grid.Anchors, len(grid.Candidates)), newSide(grid.Candidates, 1)
	switch {
	case c.schema.Relations[grid.Relation].Symmetric:
		return append(c.planProduct(anchors, candidates, true), c.planProduct(candidates, anchors, true)...)
	case grid.AnchorsAreTails:
		return c.planProduct(candidates, anchors, false)
	}
	return c.planProduct(anchors, candidates, false)
}

// anchorCost is about the nanoseconds that a walk from the node takes.
func (c *counter) anchorCost(node int32) float64 {
	if c.MaxLength < 3 {
		return float64(c.graph.degree(node))
	}
	return c.targetCost(node) + float64(c.graph.reach(node))
}

// targetCost is about the nanoseconds that it takes to index the node as a target.
func (c *counter) targetCost(node int32) float64 { return 10 * float64(c.graph.degree(node)) }

// startAtTail picks the cheaper end. Weighted sums always start at the head: their rounding depends
// on their order, which must not depend on the other pairs.
func (c *counter) startAtTail(costFromHead, costFromTail float64) bool {
	return !c.weighted() && costFromTail < costFromHead
}

// sharedCosts divides the cost of a walk from each node among its occurrences in a list.
func (c *counter) sharedCosts(nodes []int32) map[int32]float64 {
	costs := map[int32]float64{}
	for _, node := range nodes {
		costs[node]++
	}
	for node, times := range costs {
		costs[node] = c.anchorCost(node) / times
	}
	return costs
}

func (c *counter) planList(list sdk.Triples) []job {
	pairs := sdk.Triples{Head: make([]int32, list.Len()), Relation: list.Relation, Tail: make([]int32, list.Len())}
	for row := range list.Len() {
		pair := c.schema.Canonical(list.At(row))
		pairs.Head[row], pairs.Tail[row] = pair.Head, pair.Tail
	}
	asHead, asTail := c.sharedCosts(pairs.Head), c.sharedCosts(pairs.Tail)
	// A key holds the end to start at, the anchor and the target, so that a job's rows sort together.
	type keyed struct {
		key uint64
		row int
	}
	rows := make([]keyed, list.Len())
	for row := range rows {
		pair := pairs.At(row)
		rows[row] = keyed{uint64(pair.Head)<<32 | uint64(pair.Tail), row}
		if c.startAtTail(asHead[pair.Head]+c.targetCost(pair.Tail), asTail[pair.Tail]+c.targetCost(pair.Head)) {
			rows[row].key = 1<<63 | uint64(pair.Tail)<<32 | uint64(pair.Head)
		}
	}
	slices.SortFunc(rows, func(a, b keyed) int { return cmp.Compare(a.key, b.key) })

	var jobs []job
	targets, offsets, first := make([]int32, len(rows)), make([]int, len(rows)), 0
	for i, r := range rows {
		targets[i], offsets[i] = int32(r.key), r.row
		if i+1 == len(rows) || rows[i+1].key>>32 != r.key>>32 {
			jobs = append(jobs, job{
				anchor: int32(r.key >> 32 & math.MaxInt32), fromTail: r.key>>63 == 1,
				targets: targets[first : i+1], offsets: offsets[first : i+1], highest: math.MaxInt32,
			})
			first = i + 1
		}
	}
	return jobs
}

// side is the nodes along one side of a grid, in ascending order, and what each adds to a row's number.
type side struct {
	nodes   []int32
	offsets []int
}

func newSide(nodes []int32, stride int) side {
	s := side{make([]int32, len(nodes)), make([]int, len(nodes))}
	for i := range s.offsets {
		s.offsets[i] = i
	}
	slices.SortFunc(s.offsets, func(a, b int) int { return cmp.Compare(nodes[a], nodes[b]) })
	for i, position := range s.offsets {
		s.nodes[i], s.offsets[i] = nodes[position], position*stride
	}
	return s
}

// planProduct pairs each head with each tail or, if upwards is set, with the tails above it.
func (c *counter) planProduct(heads, tails side, upwards bool) []job {
	fromTail := c.startAtTail(c.productCost(heads, tails), c.productCost(tails, heads))
	anchors, targets := heads, tails
	if fromTail {
		anchors, targets = tails, heads
	}
	jobs := make([]job, len(anchors.nodes))
	for i, anchor := range anchors.nodes {
		j := job{
			anchor: anchor, fromTail: fromTail, targets: targets.nodes, base: anchors.offsets[i],
			offsets: targets.offsets, highest: math.MaxInt32,
		}
		if upwards && fromTail {
			j.highest = anchor
		} else if upwards {
			j.lowest = anchor
		}
		jobs[i] = j
	}
	return jobs
}

func (c *counter) productCost(anchors, targets side) (cost float64) {
	for _, node := range anchors.nodes {
		cost += c.anchorCost(node)
	}
	for _, node := range targets.nodes {
		cost += c.targetCost(node)
	}
	return cost
}
