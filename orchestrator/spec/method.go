package spec

import (
	"cmp"
	"slices"

	"github.com/linklab/linklab/registry/plugins"
)

// sweptKeys are the keys of a setting: all that an axis can start with.
var sweptKeys = []string{"dataset", "protocol", "seed", plugins.Extractor, plugins.Learner, "rerank", "blend"}

// method is an entry of `methods`, or the top-level pair, before its sweep is expanded.
type method struct {
	// written is its map in the spec, and setting the sweptKeys that hold for it.
	written, setting *node
	name             string
	// metric is `select`; nil for the default.
	metric *node
	axes   []*axis
	// searches says that one of its studies has a search.
	searches bool
}

// selects is false under `select: none`, which makes every axis a condition.
func (m *method) selects() bool { return m.metric == nil || m.metric.text != "none" }

// states reports whether the method itself, and not the top level, sets or sweeps a key.
func (m *method) states(key string) bool {
	return m.written.get(key) != nil || slices.ContainsFunc(m.axes, func(a *axis) bool {
		return a.key == key && !a.shared
	})
}

// has is states, with what the method inherits.
func (m *method) has(key string) bool {
	return m.setting.get(key) != nil || slices.ContainsFunc(m.axes, func(a *axis) bool { return a.key == key })
}

// methods lists the methods of a spec, each with its own axes and the top-level ones.
func (l *loader) methods(root *node) []*method {
	shared := l.axes(root.get("sweep"))
	entries := root.get("methods")
	if entries == nil {
		m := &method{written: root, setting: root, metric: selectOf(root)}
		l.bind([]*method{m}, shared, [][]*axis{l.datasetAxes(root, nil)})
		return []*method{m}
	}
	for _, role := range roles {
		if stray := root.get(role); stray != nil {
			l.reject(stray, role, "cannot stand beside `methods`; move it into each method that uses it")
		}
	}
	var methods []*method
	var own [][]*axis
	for _, entry := range entries.items {
		if !entry.sound() {
			continue
		}
		setting := root.with(plugins.Extractor, entry.get(plugins.Extractor)).
			with(plugins.Learner, entry.get(plugins.Learner)).
			with("rerank", cmp.Or(entry.get("rerank"), root.get("rerank"))).
			with("blend", cmp.Or(entry.get("blend"), root.get("blend"))).
			with("hide", cmp.Or(entry.get("hide"), root.get("hide")))
		methods = append(methods, &method{
			written: entry, setting: setting, name: entry.textOf("name"),
			metric: cmp.Or(selectOf(entry), selectOf(root)),
		})
		own = append(own, slices.Concat(l.datasetAxes(root, entry.get("datasets")), l.axes(entry.get("sweep"))))
	}
	l.bind(methods, shared, own)
	return methods
}

func selectOf(holder *node) *node {
	if metric := holder.get("sweep").get("select"); metric.sound() {
		return metric
	}
	return nil
}

// bind gives each method its axes. A top-level axis is idle in a method that lacks its key, as
// `learner.params.c` is beside a forest, so long as some other method has it.
func (l *loader) bind(methods []*method, shared []*axis, own [][]*axis) {
	used := map[string]bool{}
	for i, m := range methods {
		for _, a := range slices.Concat(shared, own[i]) {
			bound := *a
			bound.shared = slices.Contains(shared, a)
			m.axes = append(m.axes, &bound)
		}
		slices.SortStableFunc(m.axes, func(a, b *axis) int {
			return cmp.Or(outerFirst(a.address, b.address), cmp.Compare(a.key, b.key))
		})
		l.findTargets(m)
		for _, a := range m.axes {
			used[a.key] = used[a.key] || a.shared && !a.idle
		}
	}
	for _, m := range methods {
		for _, a := range m.axes {
			a.idle = a.idle && a.shared && used[a.key]
		}
	}
}

// findTargets looks up what each axis sets, in the settings that the outer axes can give.
func (l *loader) findTargets(m *method) {
	const mostProbes = 64
	probes := []*node{m.setting}
	for i, a := range m.axes {
		a.idle = true
		for _, probe := range probes {
			if target, applicable := l.target(probe, a.path); applicable {
				a.shape, a.idle = a.shape.plus(target...), false
			}
		}
		spelled := l.spelledOut(probes[0], a.path)
		for _, earlier := range m.axes[:i] {
			if slices.Equal(spelled, l.spelledOut(probes[0], earlier.path)) {
				l.add(a.problem(a.key, "is swept twice for one method; remove this axis or the one %s",
					earlier.seenFrom(a.place)))
			}
		}
		if a.idle || slices.Contains(a.path, "params") || a.values.kind != list || a.isProtocol() {
			continue
		}
		var next []*node
		for _, probe := range probes {
			for _, value := range a.values.items[:min(len(a.values.items), mostProbes-len(next))] {
				next = append(next, l.assign(probe, assignment{address: a.address, node: value}))
			}
		}
		probes = next
	}
}
