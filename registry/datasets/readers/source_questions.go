package readers

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/datasets"
	"github.com/linklab/linklab/registry/datasets/formats"
	"github.com/linklab/linklab/registry/datasets/internal/advice"
)

// askSource asks about a source that shares no node with the others.
func (q *inquiry) askSource(_ context.Context, in *input) error {
	d := q.graph
	source := slices.IndexFunc(q.origins, func(o *origin) bool { return o.files[0] == in })
	if d.Sources == nil || source < 0 {
		return nil
	}
	o, main := q.origins[source], q.mainSource()
	if o == main || o.Edges == 0 || o.Edges == d.Edges.Len() || o.Joined+o.HalfJoined > 0 {
		return nil
	}
	states := func(edge int) bool { return slices.Contains(d.Sources.Sets[d.Sources.SetOf[edge]], int32(source)) }
	return q.askApart(in, states, main.Name)
}

// askSharedRelation sets a file of edges that names no relation against those of the earlier sources.
func (q *inquiry) askSharedRelation(_ context.Context, in *input) error {
	files := q.with(roleEdges)
	for _, earlier := range files[:max(slices.Index(files, in), 0)] {
		if !in.lacksRelation || !earlier.lacksRelation || in.Settings.Name == earlier.Settings.Name {
			continue
		}
		if err := in.AskSharedRelation(earlier.File); err != nil {
			return err
		}
	}
	return nil
}

// mainSource is the one that the others must fit: the catalogue's, or else the largest.
func (b *builder) mainSource() *origin {
	return slices.MaxFunc(b.origins, func(x, y *origin) int {
		return cmp.Or(x.files[0].rank()-y.files[0].rank(), x.Edges-y.Edges)
	})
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

// askListedNodes asks about one of several tables of nodes, whose fault the rows of the others would hide.
func (q *inquiry) askListedNodes(ctx context.Context, in *input) error {
	if in.Role != roleNodes || len(q.with(roleNodes)) == 1 {
		return nil
	}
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

// checkWeighedSources refuses a `min_weight` that is meant for one source, and leaves nothing of another.
func (b *builder) checkWeighedSources(context.Context, *datasets.Dataset) error {
	hasWeights := func(in *input) bool { return in.weighted || in.Counted }
	for _, o := range b.origins {
		isLost := o.Kept > 0 && o.Edges == o.Known
		if b.hasSeveralSources() && b.MinWeight > 1 && isLost && !slices.ContainsFunc(o.files, hasWeights) {
			return problem.AtKey("dataset.min_weight", "would leave out the edges of %s, which have no weights; "+
				"give that source a column of weights, or delete the key and filter the others by their own `where`", o.Name)
		}
	}
	return nil
}
