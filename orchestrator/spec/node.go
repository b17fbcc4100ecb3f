package spec

import (
	"maps"
	"slices"
	"strconv"
)

type kind uint8

const (
	scalar kind = iota
	mapping
	list
)

// place is where a value was written: a line of a file, or a --set flag.
type place struct {
	file string
	line int
}

// node is a YAML value that knows its place. Changing a tree copies the path to the change and
// shares the rest, so a part that no axis touches keeps its identity and is resolved once.
type node struct {
	place
	kind kind
	// text is a scalar as it was typed, and value its reading: nil, bool, int64, float64 or string.
	text   string
	value  any
	keys   []string
	fields map[string]*node
	items  []*node
	// faulty says that a mistake in it has been reported, so that it causes no further message.
	faulty bool
}

func newMap(at place) *node { return &node{place: at, kind: mapping, fields: map[string]*node{}} }

func newText(at place, text string) *node { return &node{place: at, text: text, value: text} }

func (n *node) is(k kind) bool { return n != nil && n.kind == k }

func (n *node) isNull() bool { return n == nil || n.kind == scalar && n.value == nil }

// sound reports whether n is there and has no known mistake.
func (n *node) sound() bool { return !n.isNull() && !n.faulty }

// holdsFault reports whether n, or a value in it, has a known mistake.
func (n *node) holdsFault() bool {
	return n.faulty ||
		slices.ContainsFunc(slices.AppendSeq(slices.Clip(n.items), maps.Values(n.fields)), (*node).holdsFault)
}

// get is the value of a key; nil if it is absent or null.
func (n *node) get(key string) *node {
	if n == nil || n.fields[key].isNull() {
		return nil
	}
	return n.fields[key]
}

// textOf is the text of a key's value, or "".
func (n *node) textOf(key string) string {
	if value := n.get(key); value.sound() {
		return value.text
	}
	return ""
}

// intOf is the whole number at a key, or otherwise.
func (n *node) intOf(key string, otherwise int64) int64 {
	if value := n.get(key); value.sound() {
		if whole, ok := value.value.(int64); ok {
			return whole
		}
	}
	return otherwise
}

// each lists the items of a list, or else the value itself if there is one.
func (n *node) each() []*node {
	switch {
	case n.isNull():
		return nil
	case n.kind == list:
		return n.items
	}
	return []*node{n}
}

// with is a copy of a map in which key has the given value, or is gone if that is nil.
func (n *node) with(key string, value *node) *node {
	changed := *n
	changed.fields = maps.Clone(n.fields)
	_, had := n.fields[key]
	switch {
	case value == nil:
		delete(changed.fields, key)
		changed.keys = slices.DeleteFunc(slices.Clone(n.keys), func(k string) bool { return k == key })
		return &changed
	case !had:
		changed.keys = append(slices.Clip(n.keys), key)
	}
	changed.fields[key] = value
	return &changed
}

// withItem is a copy of a list with one item replaced.
func (n *node) withItem(i int, item *node) *node {
	changed := *n
	changed.items = slices.Clone(n.items)
	changed.items[i] = item
	return &changed
}

// withoutItem is a copy of a list that lacks one item.
func (n *node) withoutItem(i int) *node {
	changed := *n
	changed.items = slices.Delete(slices.Clone(n.items), i, i+1)
	return &changed
}

// closest follows a path of keys and indices as far as it leads.
func (n *node) closest(path []string) *node {
	for _, key := range path {
		next := n.fields[key]
		if i, err := strconv.Atoi(key); err == nil && i >= 0 && i < len(n.items) {
			next = n.items[i]
		}
		if next == nil {
			break
		}
		n = next
	}
	return n
}

// scalars lists those in n, however deep they lie.
func (n *node) scalars() (found []*node) {
	if n.isNull() || n.kind == scalar {
		return n.each()
	}
	for _, part := range slices.AppendSeq(slices.Clip(n.items), maps.Values(n.fields)) {
		found = append(found, part.scalars()...)
	}
	return found
}

// replacing is n with each value that is a key of changes replaced, however deep it lies.
func (n *node) replacing(changes map[*node]*node) *node {
	if changed := changes[n]; changed != nil {
		return changed
	}
	result := n
	for _, key := range n.keys {
		if value := n.fields[key].replacing(changes); value != n.fields[key] {
			result = result.with(key, value)
		}
	}
	for i, item := range n.items {
		if value := item.replacing(changes); value != item {
			result = result.withItem(i, value)
		}
	}
	return result
}
