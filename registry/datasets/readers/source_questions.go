package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// askSource asks about a source that shares no node with the others, or whose ends fit theirs only when turned.
func (q *inquiry) askSource(_ context.Context, in *input) error {
	d := q.graph
	source := slices.IndexFunc(q.origins, func(o *origin) bool { return o.first == in })
	if d.Sources == nil || source < 0 {
		return nil
	}
	o, main := q.origins[source], q.mainSource()
	if o == main || o.Edges == 0 || o.Edges == d.Edges.Len() {
		return nil
	}
	states := func(edge int) bool { return slices.Contains(d.Sources.Sets[d.Sources.SetOf[edge]], int32(source)) }
	if o.Joined+o.HalfJoined == 0 {
		return q.askApart(in, states, main.Name)
	}
	const mostCompared = 20 // more are the shards of one table
	if len(q.origins) > mostCompared {
		return nil
	}
	return checkDirection(d, in, d.Edges.Filter(states), d.Edges.Filter(func(edge int) bool { return !states(edge) }))
}

// mainSource is the one that the others must fit: the catalogue's, or else the largest.
func (b *builder) mainSource() *origin {
	rank := func(o *origin) int { return min(len(o.first.Settings.Catalogue), 1) }
	return slices.MaxFunc(b.origins, func(x, y *origin) int { return cmp.Or(rank(x)-rank(y), x.Edges-y.Edges) })
}

func (q *inquiry) askApart(in *input, states func(edge int) bool, main string) error {
	d, own, other := q.graph, 0, -1
	for !states(own) {
		own++
	}
	// An edge of the same relation shows best what the identifiers should be.
	for edge, relation := range d.Edges.Relation {
		if !states(edge) && (other < 0 || relation == d.Edges.Relation[own]) {
			other = edge
		}
	}
	message := fmt.Sprintf("shares no node with the other sources: it has %s where they have %s",
		spell(d, d.Edges.At(own)), spell(d, d.Edges.At(other)))
	return in.Ask(0, message,
		advice.If("its identifiers lack their prefixes").
			Set("prefix.head", advice.Open("TEXT")).Set("prefix.tail", advice.Open("TEXT")),
		advice.If("a table of two columns turns them into the others'").
			Set("map.head", advice.Open("FILE")).Set("map.tail", advice.Open("FILE")),
		advice.If("it is rightly apart, and may count as part of another source").Set("name", main))
}

// askListed asks about one of several files under a key, whose fault the rows of the others would hide.
func (q *inquiry) askListed(ctx context.Context, in *input) error {
	if len(q.with(in.Role)) == 1 {
		return nil
	}
	d := q.graph
	switch in.Role {
	case roleNodes:
		return q.askListedNodes(ctx, in)
	case roleLabels, roleTrainNegatives, roleValidNegatives, roleTestNegatives:
		return q.askListedPairs(ctx, in, d.Edges)
	case roleValid, roleTest:
		return q.askListedPairs(ctx, in, d.Edges.Filter(func(i int) bool { return d.Splits[i]&datasets.Train != 0 }))
	}
	return nil
}

func (q *inquiry) askListedNodes(ctx context.Context, in *input) error {
	linked := false
	err := in.Nodes(ctx, func(n formats.Node) error {
		node, found := q.graph.FindNode(n.ID)
		linked = linked || found && q.degrees()[node] > 0
		return nil
	})
	if err != nil || linked {
		return err
	}
	return in.askNodeTable(q.graph.IDs.At(int(q.graph.Edges.Head[0])))
}

func (q *inquiry) askListedPairs(ctx context.Context, in *input, edges sdk.Triples) error {
	d := q.graph
	var own edgeList
	err := in.statements(ctx, func(e *formats.Edge) error {
		if t, found := d.FindTriple(e.Head.ID, cmp.Or(e.Relation, unnamedRelation(d, in)), e.Tail.ID); found {
			own.Append(t)
			own.marks = append(own.marks, classMark(e.Class))
		}
		return nil
	})
	if err != nil {
		return err
	}
	return checkClasses(d, in, examplesOf(sortedList(d, own)), edges)
}
