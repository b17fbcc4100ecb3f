package spec

import (
	"bytes"
	"cmp"
	"net/url"
	"slices"

	"go.yaml.in/yaml/v3"
)

// Resolved is the spec as it ran: includes merged, --set applied, defaults filled in, paths absolute, and no
// credentials. Loading it, from any folder, gives the same studies.
func (s *Spec) Resolved() []byte {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(2)
	mustSucceed(encoder.Encode(s.resolved.yaml()))
	return text.Bytes()
}

// resolve fills in what a valid spec leaves unsaid. A part that only its axes make valid stays as written.
func (l *loader) resolve(s *Spec, methods []*method) *node {
	root := s.written
	filled := newMap(root.place).with("name", newText(root.place, s.Name)).with("base_dir", newText(root.place, s.Dir))
	fill := func(key string, value func() any) {
		l.found = nil
		if v := value(); len(l.found) == 0 {
			filled = filled.with(key, l.nodeOf(mustMarshal(v)))
		}
	}
	if root.get("datasets") == nil {
		fill("dataset", func() any { return l.dataset(root) })
	} else {
		filled = filled.with("datasets", l.resolveDatasets(root))
	}
	fill("seed", func() any { return root.intOf("seed", defaultSeed) })
	fill("protocol", func() any { return l.protocol(root) })
	for _, key := range root.keys {
		if filled.get(key) == nil {
			filled = filled.with(key, root.get(key))
		}
	}
	if entries := root.get("methods"); entries != nil {
		for i, m := range methods {
			entries = entries.withItem(i, l.resolveSteps(m.written, m))
		}
		filled = filled.with("methods", entries)
	} else {
		filled = l.resolveSteps(filled, methods[0])
	}
	if tracking := root.get("tracking"); tracking.get("uri") != nil {
		filled = filled.with("tracking", tracking.with("uri", newText(root.place, withoutCredentials(s.Tracking.URI))))
	}
	return filled
}

// resolveDatasets leaves each entry's protocol as written: with its defaults, it would override all of the spec's.
func (l *loader) resolveDatasets(root *node) *node {
	entries := newMap(root.place)
	for _, label := range labelsOf(root) {
		entry := root.get("datasets").get(label)
		l.found = nil
		if source := l.dataset(entry); len(l.found) == 0 {
			entry = entry.with("dataset", l.nodeOf(mustMarshal(source)))
		}
		entries = entries.with(label, entry)
	}
	return entries
}

func (l *loader) resolveSteps(holder *node, m *method) *node {
	// One plugin's defaults, once written down, would carry over to the others of the sweep. And a search passes
	// over the params that are written down.
	if m.searches || slices.ContainsFunc(m.axes, func(a *axis) bool { return a.switchesPlugin() }) {
		return holder
	}
	for _, role := range roles {
		steps := holder.get(role)
		for i, n := range steps.each() {
			l.found = nil
			step := l.newStep(n, role)
			if step == nil || len(l.found) > 0 || step.ReadsScoreFiles() {
				continue
			}
			n = stepMap(n).with("params", l.nodeOf(step.Params))
			if steps.kind == list {
				n = steps.withItem(i, n)
			}
			steps = n
		}
		holder = holder.with(role, steps)
	}
	return holder
}

func withoutCredentials(address string) string {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" {
		return ""
	}
	return (&url.URL{Scheme: u.Scheme, Host: u.Host, Path: u.Path}).String()
}

// nodeOf reads JSON of our own making, in the order of its keys.
func (l *loader) nodeOf(text []byte) *node { return l.nodeAt(place{}, text) }

func (l *loader) nodeAt(at place, text []byte) *node {
	n, _ := l.parse(text, func(int) place { return at })
	return n
}

func (n *node) yaml() *yaml.Node {
	y := &yaml.Node{}
	switch _, isText := n.value.(string); {
	case n.kind == mapping:
		y.Kind = yaml.MappingNode
		for _, key := range n.keys {
			y.Content = append(y.Content, newText(n.place, key).yaml(), n.fields[key].yaml())
		}
	case n.kind == list:
		y.Kind = yaml.SequenceNode
		for _, item := range n.items {
			y.Content = append(y.Content, item.yaml())
		}
		if !slices.ContainsFunc(n.items, func(item *node) bool { return item.kind != scalar }) {
			y.Style = yaml.FlowStyle
		}
	case isText:
		// Encode quotes what any version of YAML would read as something else, such as 1:10.
		mustSucceed(y.Encode(n.text))
	default:
		y.Kind, y.Value = yaml.ScalarNode, cmp.Or(n.text, "null")
	}
	return y
}
