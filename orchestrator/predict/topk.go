package predict

import (
	"maps"
	"slices"
)

// topK keeps the best items of a stream, in memory that grows with their number alone.
type topK[T any] struct {
	top     int // 0 keeps all
	compare func(a, b T) int
	items   []T
	full    bool
}

func (l *topK[T]) add(item T) {
	if l.full && l.compare(item, l.items[l.top-1]) >= 0 {
		return
	}
	l.items = append(l.items, item)
	if l.top > 0 && len(l.items) >= 2*l.top {
		l.sorted()
	}
}

func (l *topK[T]) sorted() []T {
	slices.SortFunc(l.items, l.compare)
	l.full = l.top > 0 && len(l.items) >= l.top
	if l.full {
		l.items = l.items[:l.top]
	}
	return l.items
}

// lists keeps the best predictions for each node at the end that a filter names, or else all in one list.
type lists struct {
	filter Filter
	byNode map[int32]*topK[Prediction]
	held   int
}

func newLists(filter Filter) *lists {
	return &lists{filter: filter, byNode: map[int32]*topK[Prediction]{}}
}

func (l *lists) add(f Prediction) {
	node := l.filter.Per.Of(f.Triple)
	list := l.byNode[node]
	if list == nil {
		list = &topK[Prediction]{top: l.filter.Top, compare: betterFirst}
		l.byNode[node] = list
	}
	l.held -= len(list.items)
	list.add(f)
	l.held += len(list.items)
}

// sorted gives the lists one after another, in the order of their nodes.
func (l *lists) sorted() []Prediction {
	var all [][]Prediction
	for _, node := range slices.Sorted(maps.Keys(l.byNode)) {
		all = append(all, l.byNode[node].sorted())
	}
	if len(all) == 1 {
		return all[0]
	}
	return slices.Concat(all...)
}
