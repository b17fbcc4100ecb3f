package trees

import (
	"context"
	"iter"
	"slices"

	"github.com/linklab/linklab/internal/number"
)

// builder grows one tree after another from the stats of the rows.
//
// The rows of a node are a range of order, which its children divide, and its total is the sum of their stats. Stats
// are integers, so no sum depends on the order of the rows. A builder serves one tree at a time.
type builder struct {
	*table
	criterion
	maxDepth, maxLeaves int // 0 for no limit

	stats []stat // for each row; the tree does not see rows that have none
	// order lists the rows so that those of each node follow each other.
	order []int32
	// position is each row's place in order, or −1. Only sparse columns need it.
	position []int32
	spare    []int32
	nodes    []node // of the last tree
}

// node is a node of the tree that is growing.
type node struct {
	from, to int32 // its rows in builder.order
	depth    int32
	child    int32 // the left one, which the right one follows; 0 for a leaf
	total    stat
	split
}

func (n *node) size() int { return int(n.to - n.from) }

// searcher finds the best splits of some new nodes: the root, whose parent is −1, or two siblings.
type searcher interface {
	search(ctx context.Context, parent int32, nodes ...int32)
}

func newBuilder(data *table, maxDepth, maxLeaves int) *builder {
	b := &builder{
		table: data, maxDepth: maxDepth, maxLeaves: maxLeaves, stats: make([]stat, data.rows),
		spare: make([]int32, data.rows),
	}
	if len(data.entries) > 0 {
		b.position = make([]int32, data.rows)
	}
	return b
}

func (b *builder) rowsOf(n *node) []int32 { return b.order[n.from:n.to] }

// startSearch starts the split search of a node, unless it has to be a leaf.
func (b *builder) startSearch(n *node) (splitSearch, bool) {
	if n.depth > 0 && int(n.depth) == b.maxDepth {
		return splitSearch{}, false
	}
	return b.criterion.startSearch(n.total, n.size())
}

// grow builds a tree: the best split first if leaves are limited, or else depth first.
// If ctx is cancelled the tree is unfinished.
func (b *builder) grow(ctx context.Context, s searcher) []treeNode {
	b.initRoot()
	s.search(ctx, -1, 0)
	waiting := b.appendIfSplit(nil, 0)
	for leaves := 1; len(waiting) > 0 && ctx.Err() == nil; {
		next := len(waiting) - 1
		if b.maxLeaves > 0 {
			next = b.mostGainful(waiting)
		}
		parent := waiting[next]
		waiting = slices.Delete(waiting, next, next+1)
		left := b.divide(parent)
		leaves++
		if leaves == b.maxLeaves {
			break
		}
		s.search(ctx, parent, left, left+1)
		waiting = b.appendIfSplit(b.appendIfSplit(waiting, left), left+1)
	}
	return b.treeNodes()
}

func (b *builder) initRoot() {
	order := slices.Grow(b.order[:0], b.rows)[:b.rows]
	var root node
	for row, s := range b.stats {
		order[root.to] = int32(row)
		root.to += int32(number.OneIf(s != 0))
		root.total += s
	}
	b.order = order[:root.to]
	b.nodes = append(b.nodes[:0], root)
	for row := range b.position {
		b.position[row] = -1
	}
	b.notePositions(&root)
}

func (b *builder) notePositions(n *node) {
	if b.position != nil {
		for i, row := range b.rowsOf(n) {
			b.position[row] = n.from + int32(i)
		}
	}
}

func (b *builder) appendIfSplit(ids []int32, id int32) []int32 {
	if b.nodes[id].found {
		return append(ids, id)
	}
	return ids
}

func (b *builder) gain(n *node) float64 { return n.score - b.score(n.total) }

func (b *builder) mostGainful(ids []int32) (best int) {
	for i, id := range ids {
		if b.gain(&b.nodes[id]) > b.gain(&b.nodes[ids[best]]) {
			best = i
		}
	}
	return best
}

// divide carries out a node's split, and returns its left child.
func (b *builder) divide(id int32) int32 {
	n := &b.nodes[id]
	var middle int32
	if c := &b.columns[n.column]; c.rows == nil {
		middle = b.partition(n, c.bins)
	} else {
		middle = b.partitionSparse(n, c)
	}
	left := int32(len(b.nodes))
	n.child = left
	b.nodes = append(b.nodes,
		node{from: n.from, to: middle, depth: n.depth + 1, total: n.left},
		node{from: middle, to: n.to, depth: n.depth + 1, total: n.total - n.left})
	return left
}

// partition keeps the rows of each side in order, so that they are read from memory in order.
func (b *builder) partition(n *node, bins []uint8) (middle int32) {
	rows := b.rowsOf(n)
	spare, low := b.spare, n.low
	left := 0
	for i, row := range rows {
		rows[left], spare[i-left] = row, row
		left += number.OneIf(bins[row] <= low)
	}
	copy(rows[left:], spare)
	b.notePositions(n)
	return n.from + int32(left)
}

// partitionSparse moves only the rows that do not go the way of zero, so that splitting a few rows off a large
// node takes little time.
func (b *builder) partitionSparse(n *node, c *column) (middle int32) {
	zeroGoesLeft := c.zero <= n.low
	moving := b.spare[:0]
	for row, bin := range b.listed(n, c) {
		if (bin <= n.low) != zeroGoesLeft {
			moving = append(moving, row)
		}
	}
	first, middle := n.from, n.from+int32(len(moving))
	if zeroGoesLeft {
		first = n.to - int32(len(moving))
		middle = first
	}
	for i, row := range moving {
		to := first + int32(i)
		from, other := b.position[row], b.order[to]
		b.order[from], b.position[other] = other, from
		b.order[to], b.position[row] = row, to
	}
	return middle
}

// searchCost is what it costs to look a row up in a column, in steps of a walk along the column.
var searchCost = 32

// listed yields the node's rows that a sparse column lists, with their bins.
func (b *builder) listed(n *node, c *column) iter.Seq2[int32, uint8] {
	return func(yield func(int32, uint8) bool) {
		if n.size()*searchCost < len(c.rows) {
			for _, row := range b.rowsOf(n) {
				if k, ok := slices.BinarySearch(c.rows, row); ok && !yield(row, c.bins[k]) {
					return
				}
			}
			return
		}
		position, from, size := b.position, n.from, uint32(n.size())
		for k, row := range c.rows {
			if uint32(position[row]-from) < size && !yield(row, c.bins[k]) {
				return
			}
		}
	}
}

func (b *builder) treeNodes() []treeNode {
	treeNodes := make([]treeNode, len(b.nodes))
	for i := range b.nodes {
		n := &b.nodes[i]
		treeNodes[i] = treeNode{value: float32(b.value(n.total)), rows: int32(n.size())}
		if n.child != 0 {
			v, c := &treeNodes[i], &b.columns[n.column]
			v.feature, v.child, v.gain = c.feature, n.child, float32(max(b.gain(n), 0)*b.gainUnit)
			v.value = between(c.cuts[n.low], c.cuts[n.high-1])
		}
	}
	return treeNodes
}
