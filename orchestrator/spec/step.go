package spec

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/plugins"
)

// pluginInfo is the outcome of looking for a plugin. Its schema is nil if there is none to use.
type pluginInfo struct {
	plugin *plugins.Plugin
	schema *jsonschema.Schema
	err    error
}

// takes reports whether the plugin accepts a param of this name.
func (p *pluginInfo) takes(param string) bool {
	s := shapeOf(p.schema)
	closed := slices.ContainsFunc(s, func(s *jsonschema.Schema) bool { return s.AdditionalProperties == false })
	return p.schema != nil && (!closed || len(s.field(param)) > 0)
}

// roles are the keys that hold steps.
var roles = []string{plugins.Extractor, plugins.Learner}

func isRole(key string) bool { return slices.Contains(roles, key) }

// stepSources are the keys of which a step has one.
var stepSources = []string{"plugin", "command", runKey, scoresKey}

func isStepSource(key string) bool { return slices.Contains(stepSources, key) }

// stepMap is an extractor or a learner as a map, if it was written as a name.
func stepMap(step *node) *node {
	if step.kind == mapping {
		return step
	}
	return newMap(step.place).with("plugin", step)
}

// stepName is what an axis calls a step.
func (l *loader) stepName(step *node) string {
	step = stepMap(step)
	if name := cmp.Or(step.textOf("name"), step.textOf("plugin")); name != "" {
		return name
	}
	if found := l.find(step); found.plugin != nil {
		return found.plugin.Name
	}
	return ""
}

// stepSource is what a step's plugin is found by.
type stepSource struct {
	name string
	plugins.Command
}

func (s stepSource) id() string { return s.name + "\x00" + s.Key() }

func (l *loader) sourceOf(step *node) stepSource {
	s := stepSource{name: step.textOf("plugin")}
	s.Dir = paths.Anchor(l.dir, step.textOf("base_dir"))
	s.Env, s.GPUs = envOf(step), int(step.get("resources").intOf("gpus", 0))
	command := step.get("command")
	switch {
	case s.name != "":
		return s
	case step.get(scoresKey) != nil:
		s.Args = []string{plugins.ScoreFiles}
	case step.get(runKey).is(list):
		s.Args, command = []string{adapterOf(step)}, step.get(runKey)
	}
	if command.is(list) {
		for _, word := range command.items {
			s.Args = append(s.Args, paths.ExpandHome(word.text))
		}
	}
	return s
}

// find looks for a step's plugin, once. It reports nothing.
func (l *loader) find(step *node) *pluginInfo {
	source := l.sourceOf(step)
	if found, ok := l.plugins[source.id()]; ok {
		return found
	}
	found := &pluginInfo{}
	l.plugins[source.id()] = found
	switch {
	case source.name != "":
		found.plugin, found.err = l.registry.Find(l.ctx, source.name, source.Command)
	case source.Args != nil:
		found.plugin, found.err = l.registry.FromCommand(l.ctx, source.Command)
	default:
		return found
	}
	failure, ok := errors.AsType[*plugins.StartError](found.err)
	if ok && !problem.Is(found.err) && l.ctx.Err() == nil {
		found.plugin, found.err = plugins.Faulty(failure.Name, failure.Command, failure.Cause), nil
	}
	if found.err == nil {
		found.schema, found.err = compile(found.plugin.Schema)
		if found.err != nil {
			found.err = fmt.Errorf("the plugin %s describes its params with a faulty JSON Schema: %w",
				found.plugin.Name, found.err)
		}
	}
	return found
}

type stepKey struct {
	node *node
	role string
}

// step resolves an extractor or a learner. It is nil if its plugin is not to be had.
func (l *loader) step(n *node, role string) *Step {
	step, ok := l.steps[stepKey{n, role}]
	if !ok {
		step = l.newStep(n, role)
		l.steps[stepKey{n, role}] = step
	}
	return step
}

func (l *loader) newStep(n *node, role string) *Step {
	if n.faulty {
		return nil
	}
	l.check(n, stepSchema(role), role, "key")
	if n.faulty {
		return nil
	}
	n = stepMap(n)
	found := l.pluginOf(n, role)
	if found == nil {
		return nil
	}
	params := l.params(n, found, role)
	files, err := found.plugin.ParamFiles(params, l.checksums)
	if err != nil {
		l.add(cmp.Or(n.get("params"), n).problem(role+".params", "%v", err))
	}
	step := &Step{
		Name: cmp.Or(n.textOf("name"), found.plugin.Name), Plugin: found.plugin,
		Params: mustMarshal(params), Files: files,
		AsScore: n.textOf("use") == "score", CrossFit: int(n.intOf("cross_fit", 0)), FeatureKind: n.textOf("features"),
	}
	l.readResources(n, role, step)
	l.checkRun(n, found.plugin.Command, role)
	if path := n.get(scoresKey); path != nil {
		l.findScoreFiles(step, path, role)
	}
	if step.FeatureKind == "" && step.Plugin.SharedFeatures {
		step.FeatureKind = "shared"
	}
	if step.AsScore && !step.Plugin.Has("score") {
		l.add(n.get("use").problem(role+".use", "%s has no score of its own; remove `use: score`", step.Plugin.Name))
	}
	return step
}

// stepSchema is the schema of one extractor or learner.
func stepSchema(role string) *jsonschema.Schema {
	if role == plugins.Extractor {
		return grammar().Properties[role].Ref.AnyOf[0]
	}
	return grammar().Properties[role]
}

// pluginOf finds a step's plugin, or reports why it cannot.
func (l *loader) pluginOf(step *node, role string) *pluginInfo {
	given := slices.DeleteFunc(slices.Clone(stepSources), func(key string) bool { return step.get(key) == nil })
	source := step.get(cmp.Or(given...))
	switch {
	case len(given) > 1:
		l.add(step.problem(role, "has both `%s` and `%s`; keep one", given[0], given[1]))
		return nil
	case source == nil || source.value == "":
		l.add(step.problem(role, "names no plugin; give it `plugin: NAME` or `command: [PROGRAM, ...]`"))
		return nil
	case source.faulty:
		return nil
	}
	switch found := l.find(step); {
	case found.err != nil:
		l.add(l.whyNotFound(source, role, found.err))
	case found.schema == nil:
	case found.plugin.Kind != role && found.plugin.Fault == "":
		l.add(source.problem(role, "%s belongs under `%s`", found.plugin.Name, found.plugin.Kind))
	default:
		return found
	}
	return nil
}

func (l *loader) whyNotFound(source *node, role string, err error) error {
	if !problem.Is(err) {
		return err
	}
	names, failure := l.registry.Names(l.ctx, role)
	if failure == nil && source.kind == scalar && !slices.Contains(names, source.text) {
		return source.problem(role, "%s", problem.Unknown(role, source.text, names))
	}
	return source.problem(role, "%v", err)
}

// params checks a step's params against its plugin's schema, and gives them their one spelling.
func (l *loader) params(step *node, found *pluginInfo, role string) any {
	given := step.get("params")
	if !given.sound() {
		given = newMap(step.place)
	}
	values := l.check(given, found.schema, role+".params", found.plugin.Name+" param")
	shapeOf(found.schema).fillDefaults(values)
	return values
}

func mustMarshal(value any) []byte {
	text, err := json.Marshal(value)
	mustSucceed(err)
	return text
}
