package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

// address is a dotted key, as an axis or --set writes it.
type address struct {
	place
	key  string
	path []string
}

func addressOf(at place, key string) address {
	return address{place: at, key: key, path: strings.Split(key, ".")}
}

// within reports whether path is outer, or leads through it.
func within(path, outer []string) bool {
	return len(path) >= len(outer) && slices.Equal(path[:len(outer)], outer)
}

// switchesPlugin reports whether the address says which plugin a step has.
func (a address) switchesPlugin() bool {
	return isStepSource(a.path[len(a.path)-1]) && !slices.Contains(a.path, "params")
}

// outerFirst orders addresses so that none undoes an earlier one: a block before its keys, and a
// plugin before its params.
func outerFirst(a, b address) int {
	rank := func(a address) int {
		if a.switchesPlugin() {
			return 2*len(a.path) - 1
		}
		return 2 * len(a.path)
	}
	return cmp.Compare(rank(a), rank(b))
}

// assignment gives a key a value.
type assignment struct {
	address
	node *node
	// value is the node as results show it.
	value any
	// idle says that the method has no such key, so that it is only a label.
	idle bool
}

func sortOuterFirst(point []assignment) {
	slices.SortStableFunc(point, func(a, b assignment) int { return outerFirst(a.address, b.address) })
}

// assign returns a copy of root with the assignment made.
func (l *loader) assign(root *node, a assignment) *node {
	if a.idle {
		return root
	}
	if a.key == DatasetKey && labelsOf(root) != nil && !a.node.isNull() {
		return l.onDataset(root, a.node.text)
	}
	return l.assignBelow(root, nil, a.path, a)
}

// assignBelow assigns at the path rest under n, which stands at the path done.
func (l *loader) assignBelow(n *node, done, rest []string, a assignment) *node {
	if len(rest) == 0 {
		return a.node
	}
	role := ""
	if len(done) > 0 && !slices.Contains(done, "params") && done[0] != "dataset" {
		role = done[len(done)-1]
	}
	switch role {
	case plugins.Extractor, plugins.Learner:
		return l.assignInSteps(n, role, rest, a)
	case "methods":
		return l.assignInMethods(n, rest, a)
	}
	if slices.Contains(search.Names(), role) {
		rest = []string{strings.Join(rest, ".")}
	}
	if n.is(list) {
		if i := indexOf(rest[0], make([]string, len(n.items))); i >= 0 && done[0] == "dataset" {
			return n.withItem(i, l.assignBelow(n.items[i], append(slices.Clip(done), rest[0]), rest[1:], a))
		}
		l.add(a.problem(a.key, "%s is a list; give the whole of it, in brackets", strings.Join(done, ".")))
		return n
	}
	n = longhand(n, done, a.place)
	return n.with(rest[0], l.assignBelow(n.get(rest[0]), append(slices.Clip(done), rest[0]), rest[1:], a))
}

// longhand is a value as a map, so that one of its keys can be set without losing what it says.
func longhand(n *node, path []string, at place) *node {
	if n.isNull() {
		return newMap(at)
	}
	if n.kind == mapping {
		return n
	}
	empty := newMap(n.place)
	switch key := strings.Join(path, "."); {
	case key == "protocol.imbalance":
		return empty.with("train", n).with("test", n)
	case key == "dataset" && readers.SourceOf(n.text).Name != "":
		return empty.with("name", n)
	case key == "dataset":
		return empty.with("edges", n)
	case path[0] == "dataset":
		return empty.with("file", n)
	}
	return empty
}

func (l *loader) assignInMethods(methods *node, rest []string, a assignment) *node {
	if !methods.is(list) {
		l.add(a.problem(a.key, "the spec has no list of methods"))
		return methods
	}
	names := make([]string, len(methods.items))
	for i, method := range methods.items {
		names[i] = l.methodName(method)
	}
	i := indexOf(rest[0], names)
	if i < 0 {
		l.add(a.problem(a.key, "%s", problem.Unknown("method", rest[0], names)))
		return methods
	}
	return methods.withItem(i, l.assignBelow(methods.items[i], []string{"methods", strconv.Itoa(i)}, rest[1:], a))
}

// methodName is the name of an entry of `methods`, as far as that shows before its sweep is expanded.
func (l *loader) methodName(entry *node) string {
	var parts []string
	for _, step := range slices.Concat(entry.get(plugins.Extractor).each(), entry.get(plugins.Learner).each()) {
		parts = append(parts, l.stepName(step))
	}
	return cmp.Or(entry.textOf("name"), nameWithout(strings.Join(parts, "+"), textsOf(entry.get("hide"))))
}

// indexOf finds an item by its name, or by its position from 0.
func indexOf(key string, names []string) int {
	if i := slices.Index(names, key); i >= 0 {
		return i
	}
	if i, err := strconv.Atoi(key); err == nil && i < len(names) {
		return i
	}
	return -1
}

// pick finds the step that a path under `extractor` or `learner` means, and the path within it.
// The path may leave out the step's name if there is only one.
func (l *loader) pick(steps *node, role string, path []string) (index int, rest []string, mistake string) {
	ownKeys := shapeOf(grammar()).field(role).keys()
	all := steps.each()
	if slices.Contains(ownKeys, path[0]) && len(all) <= 1 {
		return 0, path, ""
	}
	names := make([]string, len(all))
	for i, step := range all {
		names[i] = l.stepName(step)
	}
	switch i := indexOf(path[0], names); {
	case i >= 0:
		return i, path[1:], ""
	case slices.Contains(ownKeys, path[0]):
		return 0, path, "there are several extractors; name one, as in " + joinKey(role+"."+names[0], path...)
	}
	return -1, nil, problem.Unknown(role+" or key", path[0], append(names, ownKeys...))
}

func (l *loader) assignInSteps(steps *node, role string, path []string, a assignment) *node {
	i, rest, mistake := l.pick(steps, role, path)
	switch {
	case mistake != "":
		l.add(a.problem(a.key, "%s", mistake))
		return steps
	case len(steps.each()) == 0:
		return l.assignInStep(newMap(a.place), rest, a)
	case steps.kind == list && len(rest) == 0 && a.node.isNull():
		return steps.withoutItem(i)
	case steps.kind == list:
		return steps.withItem(i, l.assignInStep(steps.items[i], rest, a))
	}
	return l.assignInStep(steps, rest, a)
}

func (l *loader) assignInStep(step *node, rest []string, a assignment) *node {
	if len(rest) == 0 {
		return a.node
	}
	step = stepMap(step)
	if len(rest) > 1 || !isStepSource(rest[0]) {
		return l.assignBelow(step, nil, rest, a)
	}
	// The new plugin keeps the params that it shares with the old one.
	switched := step
	for _, key := range stepSources {
		switched = switched.with(key, nil)
	}
	switched = switched.with(rest[0], bareBraces(a.node))
	before, after, params := l.find(step), l.find(switched), step.get("params")
	if before.schema == nil || after.schema == nil || params == nil {
		return switched
	}
	for _, name := range params.keys {
		if before.takes(name) && !after.takes(name) {
			params = params.with(name, nil)
		}
	}
	return switched.with("params", params)
}

// target is the shape of the value at a path in a method's setting. It is not applicable if the
// path names a step or a param that the method lacks.
func (l *loader) target(setting *node, path []string) (s shape, applicable bool) {
	role, whole := path[0], shapeOf(grammar())
	if len(path) == 1 || !isRole(role) {
		return whole.at(path), true
	}
	steps := setting.get(role)
	i, rest, mistake := l.pick(steps, role, path[1:])
	switch {
	case mistake != "":
		return nil, i >= 0
	case len(steps.each()) == 0:
		return whole.field(role).at(rest), isStepSource(rest[0])
	case len(rest) < 2 || rest[0] != "params":
		return whole.field(role).at(rest), true
	}
	plugin := l.find(stepMap(steps.each()[i]))
	return shapeOf(plugin.schema).at(rest[1:]), plugin.takes(rest[1])
}
