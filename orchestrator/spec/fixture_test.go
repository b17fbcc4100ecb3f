package spec

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/registry/plugins"
)

// catalogue is a registry of plugins that have descriptions and no code.
type catalogue []*plugins.Plugin

func described(name, kind, properties string, calls ...string) *plugins.Plugin {
	schema := `{"type": "object", "additionalProperties": false, "properties": {` + properties + `}}`
	return &plugins.Plugin{Name: name, Kind: kind, Calls: calls, Schema: []byte(schema)}
}

var testPlugins = catalogue{
	described("degree", plugins.Extractor, `"relations": {"type": "string", "default": "own"}`, "score"),
	described("paths", plugins.Extractor,
		`"max_length": {"type": "integer", "minimum": 1, "default": 3}, `+
			`"value": {"type": "string", "enum": ["log", "count"], "default": "log"}`),
	described("transe", plugins.Extractor,
		`"dim": {"type": "integer", "default": 64}, "margin": {"type": "number", "default": 1.0}, `+
			`"lr": {"type": "number", "default": 1e-3}`, "score"),
	described("node2vec", plugins.Extractor,
		`"dim": {"type": "integer", "default": 128}, "q": {"type": "number", "default": 1}`, "score"),
	described("logistic", plugins.Learner, `"c": {"type": "number", "exclusiveMinimum": 0, "default": 1}`),
	described("tree", plugins.Learner, `"max_depth": {"type": "integer", "default": 8}`),
}

func (c catalogue) Builtins(context.Context) ([]*plugins.Plugin, error) { return c, nil }

func (c catalogue) Names(_ context.Context, kind string) (names []string, _ error) {
	for _, p := range c {
		if p.Kind == kind {
			names = append(names, p.Name)
		}
	}
	return names, nil
}

func (c catalogue) Find(_ context.Context, name string, _ plugins.Command) (*plugins.Plugin, error) {
	for _, p := range c {
		if p.Name == name {
			return p, nil
		}
	}
	return nil, problem.New("no plugin %q", name)
}

func (c catalogue) FromCommand(_ context.Context, command plugins.Command) (*plugins.Plugin, error) {
	p := described("mine", plugins.Learner,
		`"options": {"type": "object"}, "limit": {"type": ["integer", "null"], "default": 5}`)
	p.Command = command
	return p, nil
}

func tryLoad(t testing.TB, text string, sets ...string) (*Spec, error) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "spec.yaml")
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return Load(t.Context(), file, sets, testPlugins)
}

// load also checks that the resolved spec, in another folder, gives the same studies.
func load(t testing.TB, text string, sets ...string) *Spec {
	t.Helper()
	s, err := tryLoad(t, text, sets...)
	if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, s)
	return s
}

func checkRoundTrip(t testing.TB, s *Spec) {
	t.Helper()
	again, err := tryLoad(t, string(s.Resolved()))
	if err != nil {
		t.Fatalf("%v in\n%s", err, s.Resolved())
	}
	if diff := cmp.Diff(string(mustMarshal(s.Studies)), string(mustMarshal(again.Studies))); diff != "" {
		t.Fatalf("the resolved spec gives other studies:\n%s\n%s", diff, s.Resolved())
	}
}

// outlineOf has a line for each study: its method, its condition and its candidates' params.
func outlineOf(s *Spec) string {
	var lines []string
	for _, study := range s.Studies {
		line := fmt.Sprintf("%s %v:", study.Method, study.Condition)
		for _, c := range study.Candidates {
			line += " "
			for _, step := range c.Extractors {
				line += string(step.Params)
			}
			if c.Learner != nil {
				line += string(c.Learner.Params)
			}
		}
		lines = append(lines, strings.NewReplacer(`"`, "", "map", "").Replace(line))
	}
	return strings.Join(lines, "\n")
}
