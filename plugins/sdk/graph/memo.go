package graph

import (
	"reflect"
	"sync"
)

// Memo keeps values derived from a graph or a model while a process serves calls on it.
type Memo struct{ values sync.Map }

// Once returns the memo's value of type T, and builds it if there is none. A failed build is not kept.
func Once[T any](m *Memo, build func() (T, error)) (T, error) {
	type entry struct {
		sync.Mutex
		value T
		built bool
	}
	stored, _ := m.values.LoadOrStore(reflect.TypeFor[T](), &entry{})
	s := stored.(*entry)
	s.Lock()
	defer s.Unlock()
	if !s.built {
		value, err := build()
		if err != nil {
			return value, err
		}
		s.value, s.built = value, true
	}
	return s.value, nil
}
