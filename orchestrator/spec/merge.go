package spec

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/registry/plugins"
)

// merge lays one value over another at a path of a spec. Maps are merged key by key, and `methods` by name.
// Any other value replaces the one under it.
func (l *loader) merge(under, over *node, path []string) *node {
	key := strings.Join(path, ".")
	switch {
	case key == "methods" && under.is(list) && over.is(list):
		return l.mergeMethods(under, over)
	case under.isNull() || !over.is(mapping) || isIndivisible(path):
		return over
	}
	if at := slices.Index(path, "protocol"); at >= 0 {
		under = longhand(under, path[at:], under.place)
	}
	if !under.is(mapping) {
		return over
	}
	merged := *under
	merged.place, merged.faulty = over.place, under.faulty || over.faulty
	result := &merged
	for _, key := range over.keys {
		result = result.with(key, l.merge(under.fields[key], over.fields[key], append(slices.Clip(path), key)))
	}
	return result
}

// isIndivisible reports whether the keys of the map at a path make sense only together, as those of a dataset, a step
// or a range do.
func isIndivisible(path []string) bool {
	switch len(path) {
	case 1:
		return slices.Contains([]string{"dataset", plugins.Extractor, plugins.Learner}, path[0])
	case 3:
		return path[0] == "sweep" || path[0] == "datasets" && path[2] == "dataset"
	}
	return false
}

// mergeMethods puts the methods of over first, and then those of under whose names they do not take.
func (l *loader) mergeMethods(under, over *node) *node {
	taken := map[string]bool{}
	for _, entry := range over.items {
		taken[l.methodName(entry)] = true
	}
	merged := *over
	merged.items = slices.Clone(over.items)
	for _, entry := range under.items {
		if !taken[l.methodName(entry)] {
			merged.items = append(merged.items, entry)
		}
	}
	return &merged
}
