package predict

import "slices"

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
