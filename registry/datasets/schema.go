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
		}
	})
	return &s
}

func (d *Dataset) typesShownBy(edges graph.Triples) (names []string, typeOf []int32) {
	in := nodetypes.NewInference(d.NumNodes(), d.RelationNames())
	for r, relation := range d.Relations {
		own := edges.Slice(edges.Span(int32(r)))
		// A symmetric edge is stored with its lower node first. Its ends' types still say how the file had it.
		switch {
		case !relation.Symmetric || own.Len() == 0:
		case d.TypeSetOf[own.Head[0]] == d.TypeSetOf[own.Tail[0]]:
			in.Merge(2*int32(r), 2*int32(r)+1)
		default:
			own.Head, own.Tail = slices.Clone(own.Head), slices.Clone(own.Tail)
			for i, head := range own.Head {
				if d.TypeSetOf[head] > d.TypeSetOf[own.Tail[i]] {
					own.Head[i], own.Tail[i] = own.Tail[i], head
				}
			}
		}
		in.Add(own)
	}
	return in.Types()
}
