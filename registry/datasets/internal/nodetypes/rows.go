package nodetypes

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// rowSource has rows in the order of their files, and hands them out by relation.
type rowSource struct {
	parts []graph.Triples
	sizes []int
}

func newRowSource(parts []graph.Triples, relations int) rowSource {
	s := rowSource{parts, make([]int, relations)}
	for _, part := range parts {
		for _, r := range part.Relation {
			s.sizes[r]++
		}
	}
	return s
}

// largestFirst lists the relations that have rows.
func (s rowSource) largestFirst() (relations []int32) {
	for r, size := range s.sizes {
		if size > 0 {
			relations = append(relations, int32(r))
		}
	}
	slices.SortStableFunc(relations, func(a, b int32) int { return cmp.Compare(s.sizes[b], s.sizes[a]) })
	return relations
}

// of copies the rows of each of some relations.
func (s rowSource) of(relations []int32) []graph.Triples {
	groups, groupOf := make([]graph.Triples, len(relations)), make([]*graph.Triples, len(s.sizes))
	for i, r := range relations {
		size := s.sizes[r]
		groups[i] = graph.Triples{
			Head: make([]int32, 0, size), Relation: slices.Repeat([]int32{r}, size), Tail: make([]int32, 0, size),
		}
		groupOf[r] = &groups[i]
	}
	for _, part := range s.parts {
		for i, r := range part.Relation {
			if group := groupOf[r]; group != nil {
				group.Head, group.Tail = append(group.Head, part.Head[i]), append(group.Tail, part.Tail[i])
			}
		}
	}
	return groups
}
