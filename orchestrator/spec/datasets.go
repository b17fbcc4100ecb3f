package spec

import (
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/search"
)

// DatasetKey is the key of a condition that holds a label of `datasets`.
const DatasetKey = "dataset"

// spellOutDatasets writes `datasets` as a map of maps, if it is a list of names or has a name for an entry.
func spellOutDatasets(root *node) *node {
	written := root.get("datasets")
	if written == nil || written.kind == scalar {
		return root
	}
	entries := newMap(written.place)
	for _, item := range written.items {
		if item.kind != scalar || item.isNull() {
			return root
		}
		entries = entries.with(item.text, newMap(item.place))
	}
	for _, label := range written.keys {
		entry := written.fields[label]
		if entry.kind == scalar && !entry.isNull() {
			entry = newMap(entry.place).with("dataset", entry)
		}
		entries = entries.with(label, entry)
	}
	return root.with("datasets", entries)
}

// completeDatasets spells out `datasets`, and has a label stand for the dataset where its entry names none.
func completeDatasets(root *node) *node {
	root = spellOutDatasets(root)
	for _, label := range labelsOf(root) {
		if entry := root.get("datasets").get(label); entry.get("dataset") == nil {
			root = withEntry(root, label, entry.with("dataset", newText(entry.place, label)))
		}
	}
	return root
}

// labelsOf lists the labels of `datasets` in their order.
func labelsOf(root *node) []string {
	entries := root.get("datasets")
	if entries == nil {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(entries.keys), func(label string) bool {
		return !entries.get(label).is(mapping)
	})
}

func withEntry(root *node, label string, entry *node) *node {
	return root.with("datasets", root.get("datasets").with(label, entry))
}

// onDataset is a setting with the dataset and the protocol of one entry of its `datasets`.
func (l *loader) onDataset(setting *node, label string) *node {
	entry := setting.get("datasets").get(label)
	setting = setting.with("datasets", nil).with("dataset", entry.get("dataset"))
	if own := entry.get("protocol"); own != nil {
		return setting.with("protocol", l.merge(setting.get("protocol"), own, []string{"protocol"}))
	}
	return setting
}

// checkDatasets reports the mistakes in `datasets` that its schema cannot see.
func (l *loader) checkDatasets(root *node) {
	entries := root.get("datasets")
	if !entries.sound() {
		return
	}
	if single := root.get("dataset"); single != nil {
		l.reject(single, "dataset", "cannot stand beside `datasets` (%s); make it one of them",
			entries.seenFrom(single.place))
	}
	if len(labelsOf(root)) == 0 && !entries.holdsFault() {
		l.reject(entries, "datasets", "names no dataset; list some, as in `datasets: [umls, kinships]`")
	}
	for _, label := range labelsOf(root) {
		l.check(newText(entries.get(label).place, label), grammar().Properties["name"], "datasets", "key")
	}
}

// checkRemovals reports the empty entries of `datasets` that the files under a file do not have. Such a label is
// mistyped, or was meant to be run.
func (l *loader) checkRemovals(under, over *node) {
	entries := over.get("datasets")
	if !entries.is(mapping) {
		return
	}
	var known []string
	if included := under.get("datasets"); included != nil {
		known = included.keys
	}
	for _, label := range entries.keys {
		switch entry := entries.fields[label]; {
		case !entry.isNull() || slices.Contains(known, label):
		case known == nil:
			l.add(entry.problem("datasets", "%q has no value; name its dataset, or write {} if the label is its name", label))
		default:
			l.add(entry.problem("datasets", "an empty entry removes an included one: %s",
				problem.Unknown("label", label, known)))
		}
	}
}

// datasetAxes has the axis over the labels that a method runs on, if the spec has `datasets`.
func (l *loader) datasetAxes(root, only *node) []*axis {
	labels, wanted := labelsOf(root), textsOf(only)
	for _, item := range only.each() {
		if root.get("datasets") == nil {
			l.reject(only, "methods.datasets", "picks among the labels of `datasets`, and the spec has none")
		} else if !slices.Contains(labels, item.text) {
			l.reject(item, "methods.datasets", "%s", problem.Unknown("label", item.text, labels))
		}
	}
	values := &node{kind: list}
	for _, label := range labels {
		if only == nil || only.holdsFault() || slices.Contains(wanted, label) {
			values.items = append(values.items, newText(root.get("datasets").get(label).place, label))
		}
	}
	if len(values.items) == 0 {
		return nil
	}
	return []*axis{{address: addressOf(root.get("datasets").place, DatasetKey), strategy: search.Grid, values: values}}
}

// overrideDatasets applies a --set flag to the entries of `datasets`. It reports whether that is all the flag does.
func (l *loader) overrideDatasets(root *node, a assignment) (_ *node, done bool) {
	labels := labelsOf(root)
	if labels == nil {
		return root, false
	}
	if a.key == DatasetKey && !a.node.isNull() {
		return l.narrow(root, a.node), true
	}
	for _, label := range labels {
		entry, inner := root.get("datasets").get(label), a
		key, isOwn := strings.CutPrefix(a.key, "datasets."+label+".")
		inner.path = strings.Split(key, ".")
		switch {
		case isOwn && (inner.path[0] == "dataset" || inner.path[0] == "protocol"):
			return withEntry(root, label, l.assign(entry, inner)), true
		case a.path[0] == "protocol" && entry.get("protocol") != nil, a.path[0] == "dataset" && len(a.path) > 1:
			root = withEntry(root, label, l.assign(entry, a))
		}
	}
	return root, a.path[0] == "dataset" && len(a.path) > 1
}

// narrow keeps the entries of `datasets` that some labels name. A method may then be left without any.
func (l *loader) narrow(root, chosen *node) *node {
	labels, kept := labelsOf(root), textsOf(chosen)
	for _, label := range kept {
		if !slices.Contains(labels, label) {
			l.add(chosen.problem("", "%s; to run on other data, add --set datasets=null",
				problem.Unknown("label", label, labels)))
			return root
		}
	}
	isDropped := func(label string) bool { return slices.Contains(labels, label) && !slices.Contains(kept, label) }
	for _, label := range labels {
		if isDropped(label) {
			root = withEntry(root, label, nil)
		}
	}
	narrowed := map[*node]*node{}
	for _, entry := range root.get("methods").each() {
		if only := entry.get("datasets"); only.is(list) {
			left := slices.DeleteFunc(slices.Clone(only.items), func(item *node) bool { return isDropped(item.text) })
			narrowed[only] = &node{place: only.place, kind: list, items: left}
		}
	}
	return root.replacing(narrowed)
}

// running leaves out the methods whose list of datasets is empty.
func (l *loader) running(methods []*method) []*method {
	running := slices.DeleteFunc(slices.Clone(methods), func(m *method) bool {
		only := m.written.get("datasets")
		return m.written != m.setting && only.is(list) && len(only.items) == 0
	})
	if len(running) == 0 && len(methods) > 0 {
		l.add(methods[0].written.problem("methods.datasets", "no method runs on the datasets that are left"))
	}
	return running
}

// Labels lists the labels of `datasets`. It is empty if the spec has a single `dataset`.
func (s *Spec) Labels() []string { return labelsOf(s.written) }
