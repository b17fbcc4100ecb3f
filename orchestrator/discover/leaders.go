package discover

import "slices"

// leaders keeps the best items of a stream, in memory that grows with their number alone.
type leaders[T any] struct {
	top     int // 0 keeps all
	compare func(a, b T) int
	items   []T
	full    bool
}

func (l *leaders[T]) add(item T) {
	if l.full && l.compare(item, l.items[l.top-1]) >= 0 {
		return
	}
	if l.items = append(l.items, item); l.top > 0 && len(l.items) >= 2*l.top {
		l.sorted()
	}
}

func (l *leaders[T]) sorted() []T {
	slices.SortFunc(l.items, l.compare)
	if l.full = l.top > 0 && len(l.items) >= l.top; l.full {
		l.items = l.items[:l.top]
	}
	return l.items
}
