package kge

import (
	"fmt"
	"iter"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// A queryGroup holds the training edges of one query type (a relation and a predicted side), indexed by anchor.
//
// Only the examples change after it is built. A symmetric relation has both directions of each edge in its
// tail group, and an empty head group.
type queryGroup struct {
	queryType
	// anchors and answers list the edges, sorted by anchor and then by answer.
	anchors, answers []int32
	// examples are the same edges, in the order of the present epoch. If there are weights, each epoch draws them anew.
	examples []example
	// weights has one for each edge, with a mean of 1. It is nil if all edges count alike.
	weights []float32
	// seen lists the distinct answers in ascending order, and counts how often each is an example.
	seen   []int32
	counts []float32
	// typed lists the nodes whose types fit the predicted side.
	typed []int32
	// selfLoops says that some node answers to itself.
	selfLoops bool
}

// An example is an edge. All answers to its anchor stand in the group's list, from one place up to another.
type example struct{ anchor, answer, from, to int32 }

// queryGroupsOf gives each relation's groups at 2·relation + side. Some may have no examples.
func queryGroupsOf(m *model, g *sdk.Graph) []queryGroup {
	groups := make([]queryGroup, 2*len(g.Relations))
	byTypes := map[string][]int32{}
	for i := range groups {
		group := &groups[i]
		group.queryType = queryType{int32(i / 2), side(i % 2)}
		if m.queryTypeOf(group.relation, group.predicted) == group.queryType {
			group.collect(g)
			group.typed = typedNodes(g.Schema, group.queryType, byTypes)
		}
	}
	return groups
}

// index is the place of the query type's group among all groups.
func (q queryType) index() int { return 2*int(q.relation) + int(q.predicted) }

func (group *queryGroup) collect(g *sdk.Graph) {
	var pairs []uint64
	for i, end := g.Edges.Span(group.relation); i < end; i++ {
		anchor, answer := group.ends(g.Edges.At(i))
		group.selfLoops = group.selfLoops || anchor == answer
		pairs = append(pairs, uint64(anchor)<<32|uint64(answer))
		if g.Relations[group.relation].Symmetric && anchor != answer {
			pairs = append(pairs, uint64(answer)<<32|uint64(anchor))
		}
	}
	slices.Sort(pairs)
	group.anchors = make([]int32, len(pairs))
	group.answers = make([]int32, len(pairs))
	group.examples = make([]example, len(pairs))
	for i, pair := range pairs {
		group.anchors[i], group.answers[i] = int32(pair>>32), int32(uint32(pair))
	}
	for from, to := range runs(group.anchors) {
		for i := from; i < to; i++ {
			group.examples[i] = example{group.anchors[i], group.answers[i], int32(from), int32(to)}
		}
	}
	sorted := slices.Clone(group.answers)
	slices.Sort(sorted)
	for from, to := range runs(sorted) {
		group.seen, group.counts = append(group.seen, sorted[from]), append(group.counts, float32(to-from))
	}
}

// runs yields where each run of equal values starts and ends.
func runs[T comparable](values []T) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for from, to := 0, 1; to <= len(values); to++ {
			if to == len(values) || values[to] != values[from] {
				if !yield(from, to) {
					return
				}
				from = to
			}
		}
	}
}

// cut divides the runs of equal values into pieces no longer than size.
func cut[T comparable](values []T, size int) (pieces [][2]int) {
	for from, to := range runs(values) {
		for ; from < to; from += size {
			pieces = append(pieces, [2]int{from, min(from+size, to)})
		}
	}
	return pieces
}

// answersTo lists, in ascending order, the answers that the graph has for an anchor.
func (group *queryGroup) answersTo(anchor int32) []int32 {
	from, _ := slices.BinarySearch(group.anchors, anchor)
	to, _ := slices.BinarySearch(group.anchors, anchor+1)
	return group.answers[from:to]
}

// typedNodes lists the nodes that fit the predicted side. Sides with the same types share a list in byTypes.
func typedNodes(s *sdk.Schema, q queryType, byTypes map[string][]int32) []int32 {
	var types []int32
	for _, join := range s.Relations[q.relation].Joins {
		types = append(types, join[q.predicted])
	}
	slices.Sort(types)
	key := fmt.Sprint(slices.Compact(types))
	if _, ok := byTypes[key]; !ok {
		heads, tails := s.Sides(q.relation)
		byTypes[key] = [...][]int32{heads, tails}[q.predicted]
	}
	return byTypes[key]
}
