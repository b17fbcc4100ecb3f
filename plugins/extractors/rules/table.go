package rules

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
)

// A layout says how the rules that fire for a pair become its row.
type layout struct {
	aggregation
	// groups is the number of a pair's tallies: 1, or one for each kind of rule.
	groups int
	// width is the number of columns for each group.
	width int
	// add adds a tally to its group's columns.
	add func(columns []float32, t *tally)
}

func (y *layout) groupOf(v vote) int { return int(v.kind) % y.groups }

// tabulate adds each pair's row to a table. A list is worked out pair by pair, and a grid anchor by anchor, with the
// same bits.
func (e *engine) tabulate(ctx context.Context, q *sdk.Query, y *layout, table []float32) error {
	columns := func(row, group int) []float32 { return table[(row*y.groups+group)*y.width:][:y.width] }
	grid := q.Pairs.Grid
	if grid == nil {
		return e.inParallel(ctx, q.Threads, q.Pairs.Len(), 16, func(a *applier, row int) {
			var tallies [kinds]tally
			a.fire(q.Pairs.At(row), func(f firing) { tallies[y.groupOf(f.vote)].add(y.weigh(f.vote)) })
			for group := range y.groups {
				y.add(columns(row, group), &tallies[group])
			}
		})
	}
	positions := make([]int32, e.NumNodes()) // from 1
	for i, node := range grid.Candidates {
		positions[node] = int32(i + 1)
	}
	return e.inParallel(ctx, q.Threads, len(grid.Anchors), 1, func(a *applier, i int) {
		anchor, l := grid.Anchors[i], e.labelOf(grid)
		a.tally(anchor, l, a.answer(anchor, l), y, func(node int32, group int, t *tally) {
			if at := int(positions[node]); at != 0 {
				y.add(columns(i*len(grid.Candidates)+at-1, group), t)
			}
		})
	})
}

// labelOf is the label that leads from a grid's anchors to its candidates.
func (e *engine) labelOf(grid *sdk.Grid) label {
	if grid.AnchorsAreTails {
		return e.reverse(forward(grid.Relation))
	}
	return forward(grid.Relation)
}

func (e *engine) inParallel(ctx context.Context, threads, items, chunk int, work func(a *applier, item int)) error {
	return parallel.Chunks(ctx, threads, items, chunk, func(_, from, to int) {
		a := e.appliers.Get().(*applier)
		defer e.appliers.Put(a)
		for item := from; item < to; item++ {
			work(a, item)
		}
	})
}

// sheet is the scratch space for the tallies of one anchor's pairs.
type sheet struct {
	tallies []tally // for each group, for each node
	touched []int32
	isEdge  []bool // for each node
}

// answers visits each rule that fires for a query, with the nodes that it gives. The votes still count the pairs' own
// edges, and a list of nodes holds until visit returns.
type answers func(visit func(v vote, nodes []int32))

// tally visits the tallies of the nodes that are among the answers to a query.
func (a *applier) tally(anchor int32, l label, all answers, y *layout, visit func(node int32, group int, t *tally)) {
	s, nodes := &a.sheet, a.NumNodes()
	if len(s.tallies) < y.groups*nodes {
		s.tallies, s.isEdge = make([]tally, y.groups*nodes), make([]bool, nodes)
	}
	known := a.Partners(anchor, l)
	for _, node := range known {
		s.isEdge[node] = true
	}
	_, s.isEdge[anchor] = a.Find(l.Edge(a.Schema, anchor, anchor))
	all(func(v vote, reached []int32) {
		first, own := y.groupOf(v)*nodes, a.withoutEdge(v)
		tallies, isEdge, plain, ofEdge := s.tallies[first:], s.isEdge, y.weigh(v), y.weigh(own)
		for _, node := range reached {
			confidence := plain
			if isEdge[node] {
				if own.correct == 0 {
					continue
				}
				confidence = ofEdge
			}
			if tallies[node].count == 0 {
				s.touched = append(s.touched, int32(first)+node)
			}
			tallies[node].add(confidence)
		}
	})
	for _, at := range s.touched {
		visit(at%int32(nodes), int(at/int32(nodes)), &s.tallies[at])
		s.tallies[at] = tally{}
	}
	for _, node := range known {
		s.isEdge[node] = false
	}
	s.isEdge[anchor], s.touched = false, s.touched[:0]
}
