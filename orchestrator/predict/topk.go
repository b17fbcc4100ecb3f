package predict

import "slices"

// topK keeps the best items of a stream, in memory that grows with their number alone.
type topK[T any] struct {
	top     int // 0 keeps all
	compare func(a, b T) int
	items   []T
	// last, once there have been enough items, is one that no later item may fall behind.
	last *T
}

func (l *topK[T]) add(item T) {
	if l.last != nil && l.compare(item, *l.last) >= 0 {
		return
	}
	l.items = append(l.items, item)
	if l.top > 0 && len(l.items)/2 >= l.top {
		l.sorted()
	}
}

func (l *topK[T]) sorted() []T {
	slices.SortFunc(l.items, l.compare)
	if l.top > 0 && len(l.items) >= l.top {
		l.items, l.last = l.items[:l.top], new(l.items[l.top-1])
	}
	return l.items
}
