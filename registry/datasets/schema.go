package datasets

import (
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets/internal/bulk"
	"github.com/linklab/linklab/registry/datasets/internal/nodetypes"
)

// SchemaOf is the schema for plugins that get only some edges. All that the dataset's own schema
// infers from all splits is inferred from these edges alone, so that it tells nothing of the others.
func (d *Dataset) SchemaOf(edges graph.Triples, threads int) *graph.Schema {
	s := *d.Schema
	s.Relations = slices.Clone(s.Relations)
	if d.InferredTypes {
		s.Types, s.TypeSetOf = d.typesShownBy(edges)
		s.TypeSets = make([][]int32, len(s.Types))
		for i := range s.TypeSets {
			s.TypeSets[i] = []int32{int32(i)}
		}
	}
	bulk.InParallel(threads, len(s.Relations), func(_ *struct{}, r int) {
		own := edges.Slice(edges.Span(int32(r)))
		// Joins stand if the data states them, or if there is only one, which any edge shows.
		stand := slices.Contains(d.StatedJoins, int32(r)) || len(s.Relations[r].Joins) <= 1 && own.Len() > 0
		if d.InferredTypes || !stand {
			nodetypes.FindJoins(&s, r, own)
			d.carryHeadTypes(&s, r, own)
		}
	})
	return &s
}

// carryHeadTypes gives a two-sided relation the same head side in another schema.
func (d *Dataset) carryHeadTypes(s *graph.Schema, relation int, edges graph.Triples) {
	if !d.Relations[relation].TwoSided() {
		return
	}
	leanings := make([]int, len(s.Types))
	for i := range edges.Len() {
		for _, t := range s.TypesOf(d.Oriented(edges.At(i)).Head) {
			leanings[t]++
		}
	}
	nodetypes.FindHeadTypes(s, relation, func(t int32) int { return leanings[t] })
}

func (d *Dataset) typesShownBy(edges graph.Triples) (names []string, typeOf []int32) {
	in := nodetypes.NewInference(d.NumNodes(), d.RelationNames())
	var mixed []graph.Triples
	for r, relation := range d.Relations {
		own := edges.Slice(edges.Span(int32(r)))
		if slices.Contains(d.WithStrays, int32(r)) {
			all, fitting := own, d.Fitting(int32(r))
			own = all.Filter(func(i int) bool { return fitting.Has(all.Head[i], all.Tail[i]) })
		}
		switch {
		case own.Len() == 0:
		case slices.Contains(d.MixedOrder, int32(r)):
			mixed = append(mixed, own)
		case relation.Symmetric && !relation.TwoSided() && d.TypeSetOf[own.Head[0]] == d.TypeSetOf[own.Tail[0]]:
			in.Merge(2*int32(r), 2*int32(r)+1)
			in.Add(own)
		default:
			in.Add(d.inColumns(own))
		}
	}
	isHead := func(relation, node int32) bool {
		r := d.Relations[relation]
		if r.TwoSided() {
			return slices.Contains(r.HeadTypes, d.TypesOf(node)[0])
		}
		return r.Joins[0][0] == d.TypesOf(node)[0]
	}
	in.AddMixed(mixed, isHead, func(node int32) string { return d.IDs.At(int(node)) })
	return in.Types()
}

// inColumns gives one relation's edges as the file had them. A symmetric edge is stored with its lower node first,
// but the types of its ends still say which was the head.
func (d *Dataset) inColumns(edges graph.Triples) graph.Triples {
	if !d.Relations[edges.Relation[0]].Symmetric {
		return edges
	}
	var rows graph.Triples
	for i := range edges.Len() {
		t := edges.At(i)
		if d.TypeSetOf[t.Head] > d.TypeSetOf[t.Tail] {
			t.Head, t.Tail = t.Tail, t.Head
		}
		rows.Append(d.Oriented(t))
	}
	return rows
}
