package spec

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
)

// parseOverrides reads the --set flags. A value is YAML.
func (l *loader) parseOverrides(sets []string) []assignment {
	var overrides []assignment
	for _, set := range sets {
		key, text, _ := strings.Cut(set, "=")
		at := place{file: "--set"}
		a := assignment{address: addressOf(at, strings.TrimSpace(key))}
		var err error
		a.node, err = l.parse([]byte(text), func(int) place { return place{file: "--set " + a.key} })
		switch {
		case err != nil:
			l.add(err)
		case a.node == nil || slices.Contains(a.path, "") || len(a.path) > maxDepth:
			l.add(at.problem("",
				"%.60q is not key=value, such as protocol.split.repeats=3; the value null removes a key", key))
		default:
			a.place = a.node.place
			overrides = append(overrides, a)
		}
	}
	slices.SortStableFunc(overrides, func(a, b assignment) int {
		return cmp.Or(cmp.Compare(a.turn(), b.turn()), outerFirst(a.address, b.address))
	})
	return overrides
}

// turn puts the flags under `datasets` first, since what `dataset` and `protocol` mean depends on them.
func (a address) turn() int {
	if a.path[0] == "datasets" {
		return 0
	}
	return 1
}

// override applies the --set flags. A key that is set is no longer swept.
func (l *loader) override(root *node, overrides []assignment) *node {
	for _, a := range overrides {
		root = l.pin(root, a.address)
		var done bool
		if root, done = l.overrideDatasets(root, a); done {
			continue
		}
		methods := root.get("methods")
		ofSteps := isRole(a.path[0])
		if methods.is(list) {
			methods = l.overrideMethods(methods, a, ofSteps)
			root = root.with("methods", methods)
		}
		if !ofSteps || !methods.is(list) {
			root = completeDatasets(l.assign(root, a))
		}
	}
	return root
}

// overrideMethods sets a key of `extractor` or `learner` in each method that has it.
func (l *loader) overrideMethods(methods *node, a assignment, ofSteps bool) *node {
	has := func(method *node) bool {
		_, applicable := l.target(method, a.path)
		return applicable
	}
	// A key that no method has goes to all of them, which then say what is wrong with it.
	nowhere := ofSteps && !slices.ContainsFunc(methods.items, has)
	for i, method := range methods.items {
		if method.kind != mapping {
			continue
		}
		method = l.pin(method, a.address)
		if ofSteps && (nowhere || has(method)) {
			method = l.assignBelow(method, []string{"methods", strconv.Itoa(i)}, a.path, a)
		}
		methods = methods.withItem(i, method)
	}
	return methods
}

// pin removes from the sweep of a spec or a method the axes at or under a key.
func (l *loader) pin(holder *node, set address) *node {
	sweep := holder.get("sweep")
	for _, axis := range axisNodes(sweep) {
		switch swept, fixed := l.spelledOut(holder, axis.path), l.spelledOut(holder, set.path); {
		case within(swept, fixed):
			block := sweep.get(axis.strategy).with(axis.key, nil)
			if len(block.keys) == 0 || slices.Equal(block.keys, []string{"trials"}) {
				block = nil
			}
			sweep = sweep.with(axis.strategy, block)
			holder = holder.with("sweep", sweep)
		case within(fixed, swept):
			l.add(set.problem("", "the sweep sets all of %s; set that key too, or change the axis", axis.key))
		}
	}
	return holder
}

// spelledOut is a path with its step named by position, so that two ways to write one key are equal.
func (l *loader) spelledOut(setting *node, path []string) []string {
	if role := path[0]; len(path) > 1 && isRole(role) {
		if i, rest, mistake := l.pick(setting.get(role), role, path[1:]); mistake == "" {
			return append([]string{role, strconv.Itoa(i)}, rest...)
		}
	}
	return path
}
