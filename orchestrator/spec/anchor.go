package spec

import (
	"bytes"
	"encoding/json"
	"slices"

	"github.com/linklab/linklab/internal/paths"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/registry/datasets/readers"
	"github.com/linklab/linklab/registry/plugins"
)

// This file makes the paths of an included file hold in the spec that includes it.

// anchorSteps gives each outside plugin of a file the file's folder to start in.
func (l *loader) anchorSteps(root *node, dir string) *node {
	var steps []*node
	for _, holder := range append(holdersOf(root), root.get("ablate").each()...) {
		steps = slices.Concat(steps, holder.get(plugins.Extractor).each(), holder.get(plugins.Learner).each())
		for _, a := range axisNodes(holder.get("sweep")) {
			if isRole(a.key) {
				for _, value := range a.values.items {
					steps = append(steps, value.each()...)
				}
			}
		}
	}
	builtins, _ := l.registry.Builtins(l.ctx) // finding a step asks again, and reports the error
	anchored := map[*node]*node{}
	for _, step := range steps {
		name := stepMap(step).textOf("plugin")
		if !slices.ContainsFunc(builtins, func(p *plugins.Plugin) bool { return p.Name == name }) {
			start := paths.Anchor(dir, step.textOf("base_dir"))
			anchored[step] = stepMap(step).with("base_dir", newText(step.place, start))
		}
	}
	return root.replacing(anchored)
}

// holdersOf lists the maps that may have steps and a sweep: the spec and its methods.
func holdersOf(root *node) []*node { return append([]*node{root}, root.get("methods").each()...) }

// anchorData makes absolute the paths that included files give under `dataset` and `protocol`.
func (l *loader) anchorData(root *node) *node {
	if len(l.includedDirs) == 0 {
		return root
	}
	anchored := map[*node]*node{}
	settings := []*node{root}
	for _, label := range labelsOf(root) {
		settings = append(settings, root.get("datasets").get(label))
	}
	var scratch loader // the mistakes of an axis are reported when it is expanded
	for _, holder := range holdersOf(root) {
		for _, a := range axisNodes(holder.get("sweep")) {
			if a.isProtocol() {
				for _, value := range a.values.items {
					settings = append(settings, scratch.assignBelow(root, nil, a.path, a.assignment(value)))
				}
			}
		}
	}
	for _, setting := range settings {
		for _, key := range []string{"dataset", "protocol"} {
			l.findPaths(setting.get(key), key, anchored)
		}
	}
	return root.replacing(anchored)
}

// findPaths adds to anchored the absolute form of each path that an included file gave in a dataset or a protocol.
// Only their readers know which keys hold paths: a text is one if they read its absolute form as the same.
func (l *loader) findPaths(value *node, key string, anchored map[*node]*node) {
	readings := map[string][]byte{}
	for _, text := range value.scalars() {
		dir, included := l.includedDirs[text.file]
		if !included || anchored[text] != nil {
			continue
		}
		if _, ok := readings[dir]; !ok {
			readings[dir] = readFrom(dir, value, key)
		}
		absolute := newText(text.place, paths.Anchor(dir, text.text))
		if bytes.Contains(readings[dir], mustMarshal(absolute.text)) &&
			bytes.Equal(readings[dir], readFrom(dir, value.replacing(map[*node]*node{text: absolute}), key)) {
			anchored[text] = absolute
		}
	}
}

// readFrom is a dataset or a protocol with its paths taken from dir, as JSON. It is nil if that has a mistake.
func readFrom(dir string, value *node, key string) []byte {
	written := mustMarshal(shapeOf(grammar()).field(key).valueOf(value))
	var source readers.Source
	var config protocol.Config
	switch {
	case key == "dataset" && json.Unmarshal(written, &source) == nil:
		return mustMarshal(source.Anchor(dir))
	case key == "protocol" && json.Unmarshal(written, &config) == nil:
		config.Split = config.Split.MapPaths(func(path string) string { return paths.Anchor(dir, path) })
		return mustMarshal(config)
	}
	return nil
}
