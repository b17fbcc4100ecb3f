package spec

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/search"
	"github.com/linklab/linklab/registry/plugins"
)

// publishedAxes are those of the plugins' own spaces, less the params that the spec sets.
func (l *loader) publishedAxes(setting *node, at place) (axes []*axis) {
	for _, role := range roles {
		steps := setting.get(role).each()
		for _, n := range steps {
			step := l.step(n, role)
			if step == nil {
				continue
			}
			prefix, use := role+".params.", "features"
			if len(steps) > 1 {
				prefix = role + "." + step.Name + ".params."
			}
			if step.AsScore || setting.get(plugins.Learner) == nil {
				use = "score"
			}
			own := slices.DeleteFunc(l.spaceOf(l.find(stepMap(n)), prefix, at), func(a *axis) bool {
				_, written := l.valueAt(setting, a.path)
				return written || a.use != "" && a.use != use
			})
			axes = append(axes, l.settleConditions(setting, own)...)
		}
	}
	return axes
}

// spaceOf reads the space that a plugin publishes. The keys of its axes and of their conditions get a prefix.
func (l *loader) spaceOf(found *pluginInfo, prefix string, at place) (axes []*axis) {
	if found.plugin.Space() == nil {
		return nil
	}
	name := "the search space of " + found.plugin.Name
	space := l.nodeAt(at, found.plugin.Space())
	before := len(l.found)
	if l.check(space, spaceSchema(), name, "key"); len(l.found) > before || space.holdsFault() {
		return nil
	}
	checkParam := func(param string) {
		if !found.takes(strings.Split(param, ".")[0]) {
			l.add(at.problem(name, "%s", unknownKey("param", param, shapeOf(found.schema).keys())))
		}
	}
	for _, param := range space.keys {
		checkParam(param)
		a := newAxis(prefix+param, search.TPE, space.get(param))
		a.shape = shapeOf(found.schema).at(strings.Split(param, "."))
		a.use = space.get(param).textOf("for")
		if stated := a.when; stated != nil {
			a.when = newMap(at)
			for _, parent := range stated.keys {
				checkParam(parent)
				a.when = a.when.with(prefix+parent, stated.get(parent))
			}
		}
		if l.drawable(a) {
			axes = append(axes, a)
		}
	}
	return axes
}

// settleConditions decides the conditions on params that are not searched, and drops the axes that fail one.
func (l *loader) settleConditions(setting *node, axes []*axis) []*axis {
	for i, a := range axes {
		if a.when == nil {
			continue
		}
		for _, key := range a.when.keys {
			if slices.ContainsFunc(axes, func(other *axis) bool { return other.key == key }) {
				continue
			}
			value, _ := l.valueAt(setting, strings.Split(key, "."))
			holds := func(wanted *node) bool { return sameData(wanted.value, value) }
			if !slices.ContainsFunc(a.when.get(key).each(), holds) {
				return l.settleConditions(setting, slices.Delete(axes, i, i+1))
			}
			a.when = a.when.with(key, nil)
		}
	}
	return axes
}

// valueAt is the value that a setting gives a key, or else the key's default. It is nil without either.
func (l *loader) valueAt(setting *node, path []string) (value any, written bool) {
	role := path[0]
	n, rest := setting.get(role), path[1:]
	if len(rest) > 0 && n != nil && isRole(role) {
		i, within, mistake := l.pick(n, role, rest)
		if mistake != "" || len(n.each()) == 0 {
			return nil, false
		}
		n, rest = stepMap(n.each()[i]), within
	}
	for _, key := range rest {
		n = n.get(key)
	}
	target, _ := l.target(setting, path)
	if n != nil {
		return target.valueOf(n), true
	}
	value, _ = target.defaultValue()
	return value, false
}

// SpaceSamples checks the space that a plugin publishes. It gives some params with each listed value and each end of a
// range in turn, all of which fit the plugin's schema. The params that are given, a JSON object, stay as they are.
func SpaceSamples(ctx context.Context, plugin *plugins.Plugin, params string) ([]json.RawMessage, error) {
	schema, err := compile(plugin.Schema)
	if err != nil {
		return nil, problem.New("the params have a faulty JSON Schema: %v", err)
	}
	l, found := newLoader(ctx, nil), &pluginInfo{plugin: plugin, schema: schema}
	step := stepMap(newText(place{}, plugin.Name)).with("params", l.nodeOf([]byte(params)))
	l.plugins[l.sourceOf(step).id()] = found
	s := &Search{loader: l, setting: newMap(place{}).with(plugin.Kind, step)}
	axes := slices.DeleteFunc(l.spaceOf(found, plugin.Kind+".params.", place{}), func(a *axis) bool {
		_, written := l.valueAt(s.setting, a.path)
		return written
	})
	s.addAxes(l.settleConditions(s.setting, axes))
	s.findFirst(false)
	var samples []json.RawMessage
	for _, point := range s.samplePoints() {
		setting, _ := l.apply(s.setting, s.assignments(point))
		samples = append(samples, mustMarshal(l.params(setting.get(plugin.Kind), found, plugin.Kind)))
	}
	return samples, l.err()
}
