package kge

import (
	"fmt"
	"iter"
	"slices"

	"github.com/linklab/linklab/plugins/sdk"
)

// A lesson is a question with all the edges that answer it.
type lesson struct {
	question
	// anchors and answers list the edges, sorted by anchor and then by answer.
	anchors, answers []int32
	// examples are the same edges, in the order of the present epoch.
	examples []example
	// seen lists the distinct answers in ascending order, and counts how often each occurs.
	seen, counts []int32
	// typed lists the nodes whose types fit the asked side.
	typed []int32
	// selfLoops says that some node answers to itself.
	selfLoops bool
}

// An example is an edge. All answers to its anchor stand in the lesson's list, from one place up to another.
type example struct{ anchor, answer, from, to int32 }

// lessonsOf gives each relation's lessons at 2·relation + side. Some may have no examples.
func lessonsOf(m *model, g *sdk.Graph) []lesson {
	lessons := make([]lesson, 2*len(g.Relations))
	pools := map[string][]int32{}
	for i := range lessons {
		l := &lessons[i]
		l.question = question{int32(i / 2), side(i % 2)}
		if m.ask(l.relation, l.asked) == l.question {
			l.collect(g)
			l.typed = typedNodes(g.Schema, l.question, pools)
		}
	}
	return lessons
}

func (q question) lesson() int { return 2*int(q.relation) + int(q.asked) }

func (l *lesson) collect(g *sdk.Graph) {
	var pairs []uint64
	for i, end := g.Edges.Span(l.relation); i < end; i++ {
		anchor, answer := l.ends(g.Edges.At(i))
		l.selfLoops = l.selfLoops || anchor == answer
		pairs = append(pairs, uint64(anchor)<<32|uint64(answer))
		if g.Relations[l.relation].Symmetric && anchor != answer {
			pairs = append(pairs, uint64(answer)<<32|uint64(anchor))
		}
	}
	slices.Sort(pairs)
	l.anchors, l.answers, l.examples = make([]int32, len(pairs)), make([]int32, len(pairs)), make([]example, len(pairs))
	for i, pair := range pairs {
		l.anchors[i], l.answers[i] = int32(pair>>32), int32(uint32(pair))
	}
	for from, to := range runs(l.anchors) {
		for i := from; i < to; i++ {
			l.examples[i] = example{l.anchors[i], l.answers[i], int32(from), int32(to)}
		}
	}
	sorted := slices.Clone(l.answers)
	slices.Sort(sorted)
	for from, to := range runs(sorted) {
		l.seen, l.counts = append(l.seen, sorted[from]), append(l.counts, int32(to-from))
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
func (l *lesson) answersTo(anchor int32) []int32 {
	from, _ := slices.BinarySearch(l.anchors, anchor)
	to, _ := slices.BinarySearch(l.anchors, anchor+1)
	return l.answers[from:to]
}

// typedNodes lists the nodes that fit the asked side. Sides with the same types share a list in pools.
func typedNodes(s *sdk.Schema, q question, pools map[string][]int32) []int32 {
	var types []int32
	for _, join := range s.Relations[q.relation].Joins {
		types = append(types, join[q.asked])
	}
	slices.Sort(types)
	key := fmt.Sprint(slices.Compact(types))
	if _, ok := pools[key]; !ok {
		heads, tails := s.Sides(q.relation)
		pools[key] = [...][]int32{heads, tails}[q.asked]
	}
	return pools[key]
}
