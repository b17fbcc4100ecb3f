package paths

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/linklab/linklab/plugins/extractors/internal/relations"
	"github.com/linklab/linklab/plugins/sdk"
)

// Explain lists the paths between the query's one pair by pattern. A path is the more specific, the
// lower the degrees along it: its weight is its share of the degree-weighted count.
func (p *Params) Explain(ctx context.Context, q *sdk.Query) ([]sdk.Evidence, error) {
	c, err := p.counterOf(q.Graph)
	if err != nil || q.Pairs.Len() == 0 {
		return nil, err
	}
	e := newEnumerator(c, c.schema.Canonical(q.Pairs.At(0)), q.Limit)
	if len(q.Columns) > 0 {
		e.wanted = c.parseColumns(q.Columns[0])
	}
	if e.pair.Head != e.pair.Tail {
		e.explore(ctx, e.pair.Head, 0)
	}
	var evidence []sdk.Evidence
	for _, p := range slices.Sorted(maps.Keys(e.found)) {
		found := e.found[p]
		found.Column = c.name(p)
		found.Paths = best(found.Paths, e.limit)
		if e.pair != q.Pairs.At(0) {
			for _, path := range found.Paths {
				slices.Reverse(path.Edges)
			}
		}
		evidence = append(evidence, *found)
	}
	return evidence, ctx.Err()
}

// enumerator visits the paths of one pair one by one.
type enumerator struct {
	*counter
	pair     sdk.Triple
	limit    int
	wanted   *columns          // nil for all
	entering map[int32][]label // for each neighbour of the tail, its arcs to it
	isNear   []bool            // marks those neighbours
	hidden   []label           // the arcs from head to tail that state the pair itself
	path     []arc
	found    map[pattern]*sdk.Evidence
}

func newEnumerator(c *counter, pair sdk.Triple, limit int) *enumerator {
	e := &enumerator{
		counter: c, pair: pair, limit: max(limit, 0), entering: map[int32][]label{}, found: map[pattern]*sdk.Evidence{},
		isNear: make([]bool, c.schema.NumNodes()),
	}
	for _, arc := range c.graph.from(pair.Tail) {
		l := relations.Reverse(c.schema, arc.label)
		if arc.to == pair.Head && slices.Contains(c.ownLabels[pair.Relation][:], l) {
			e.hidden = append(e.hidden, l)
		} else {
			e.entering[arc.to] = append(e.entering[arc.to], l)
			e.isNear[arc.to] = true
		}
	}
	return e
}

// explore finds the paths that go on from the current one, which ends at node and has the pattern start.
func (e *enumerator) explore(ctx context.Context, node int32, start pattern) {
	length := len(e.path)
	for _, l := range e.entering[node] {
		e.path = append(e.path[:length], arc{e.pair.Tail, l})
		e.record(e.withLabel(start, l))
	}
	if length+1 == e.MaxLength || ctx.Err() != nil {
		return
	}
	isLast := length+2 == e.MaxLength
	for _, next := range e.graph.from(node) {
		isNext := func(earlier arc) bool { return earlier.to == next.to }
		if isLast && !e.isNear[next.to] || next.to == e.pair.Head || next.to == e.pair.Tail ||
			slices.ContainsFunc(e.path[:length], isNext) {
			continue
		}
		for _, class := range e.classesOf(next.to) {
			if longer := e.withClass(e.withLabel(start, next.label), class); e.wanted == nil || e.wanted.wants(longer, false) {
				e.path = append(e.path[:length], next)
				e.explore(ctx, next.to, longer)
			}
		}
	}
}

func (e *enumerator) record(p pattern) {
	if e.wanted != nil {
		if _, ok := e.wanted.columnOf[p]; !ok {
			return
		}
	}
	found := e.found[p]
	if found == nil {
		found = &sdk.Evidence{}
		e.found[p] = found
	}
	found.Count++
	found.Paths = append(found.Paths, e.concrete())
	if len(found.Paths)/2 > e.limit {
		found.Paths = best(found.Paths, e.limit)
	}
}

// concrete is the current path as the graph's own edges.
func (e *enumerator) concrete() sdk.Path {
	path := sdk.Path{Edges: make([]sdk.Triple, len(e.path)), Weight: 1}
	from := e.pair.Head
	for i, arc := range e.path {
		path.Edges[i] = arc.label.Edge(e.schema, from, arc.to)
		near, far := e.graph.degreeIn(from, arc.label), e.graph.degreeIn(arc.to, relations.Reverse(e.schema, arc.label))
		if slices.Contains(e.hidden, arc.label) {
			if from == e.pair.Head {
				near--
			} else if arc.to == e.pair.Tail {
				far--
			}
		}
		path.Weight *= damp(near*far) * e.edgeWeight(path.Edges[i])
		from = arc.to
	}
	return path
}

// best keeps the heaviest paths. Equal ones stay in the order in which they were found.
func best(paths []sdk.Path, limit int) []sdk.Path {
	slices.SortStableFunc(paths, func(a, b sdk.Path) int { return cmp.Compare(b.Weight, a.Weight) })
	return paths[:min(len(paths), limit)]
}
