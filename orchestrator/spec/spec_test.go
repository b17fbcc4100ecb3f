package spec

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/linklab/linklab/internal/problem"
)

func TestDefaults(t *testing.T) {
	s := load(t, "dataset: demo\nextractor: transe\n")
	study := s.Studies[0]
	if s.Name != "spec" || study.Seed != 1 ||
		study.Select != "auprc" || study.Dataset.Name != "demo" || study.Baseline || !s.Studies[1].Baseline {
		t.Errorf("got %s with %+v", s.Name, s.Studies)
	}
	study = load(t, "{dataset: demo, extractor: transe, seed: 0, protocol: {task: rank}}").Studies[0]
	if study.Seed != 0 || study.Select != "mrr" {
		t.Errorf("got seed %d and select %s", study.Seed, study.Select)
	}
}

func TestSpellingChangesNoParams(t *testing.T) {
	const want = `{"dim":1000,"lr":0.001,"margin":1}`
	for _, params := range []string{
		"{dim: 1000}", "{dim: 1e3, lr: 1e-3}", "{margin: 1.0, lr: 0.001, dim: 1000.0}",
		"{lr: .00100, dim: 1_000, margin: null}",
	} {
		s := load(t, "dataset: demo\nextractor: {plugin: transe, params: "+params+"}")
		if got := string(s.Studies[0].Candidates[0].Extractors[0].Params); got != want {
			t.Errorf("%s gives %s", params, got)
		}
	}
}

func TestIdentifiersStayAsTyped(t *testing.T) {
	s := load(t, `
name: 2024-01-01
dataset: {edges: 1.10, label_values: {positive: [1.0, True]}}
extractor: degree
protocol: {relations: [007, 1e5, 1.10, NA, no, true, 0x1F, .inf], imbalance: 1:10}
`)
	study := s.Studies[0]
	want := []string{"007", "1e5", "1.10", "NA", "no", "true", "0x1F", ".inf"}
	if !slices.Equal(study.Protocol.Relations, want) {
		t.Errorf("relations %q", study.Protocol.Relations)
	}
	got := fmt.Sprint(s.Name, " ", study.Dataset.LabelValues.Positive, " ", study.Protocol.Imbalance.Test)
	if got != "2024-01-01 [1.0 True] 1:10" {
		t.Error(got)
	}
	if got := study.Dataset.Edges[0].File; got != filepath.Join(s.Dir, "1.10") {
		t.Errorf("edges %s", got)
	}
}

func TestYAMLAsEditorsSaveIt(t *testing.T) {
	s := load(t,
		"\ufeff---\r\ndataset: demo\r\nmethods:\r\n- &a {extractor: paths, learner: tree}\r\n"+
			"- &b {<<: *a, learner: logistic}\r\n- {<<: *b, name: again}\r\n---\r\n")
	var names []string
	for _, study := range s.Studies {
		names = append(names, study.Method)
	}
	want := []string{"paths+tree", "paths+logistic", "again", "degree"}
	if !slices.Equal(names, want) || s.Studies[2].Candidates[0].Learner.Name != "logistic" {
		t.Errorf("got %q", names)
	}
}

func TestCommandStartsBesideTheSpec(t *testing.T) {
	s := load(t,
		"dataset: demo\nextractor: paths\nlearner: {command: [python, 01.py], params: {limit: null, options: {b: "+
			"1.00, a: 007, c: 1e3}}}")
	learner := s.Studies[0].Candidates[0].Learner
	command := learner.Plugin.Command
	if command.Dir != filepath.Dir(s.File) || !slices.Equal(command.Args, []string{"python", "01.py"}) {
		t.Errorf("command %+v", command)
	}
	got := s.Studies[0].Method + string(learner.Params)
	if got != `paths+mine{"limit":null,"options":{"a":"007","b":1.0,"c":1000}}` {
		t.Error(got)
	}
}

func TestLabelsTakeTheOneTarget(t *testing.T) {
	s := load(t,
		"dataset: {edges: e.tsv, labels: l.tsv}\nextractor: degree\nsweep: {grid: {protocol.relations: [[a], [b]]}}")
	if a, b := s.Studies[0].Dataset.Labels[0].Relation, s.Studies[1].Dataset.Labels[0].Relation; a != "a" || b != "b" {
		t.Errorf("got %q and %q", a, b)
	}
}

func TestRunSettings(t *testing.T) {
	s := load(t, `
dataset: demo
protocol: {task: rank}
rerank: 100
methods:
- {extractor: [{plugin: transe, name: first, use: score, cross_fit: 3}, paths], learner: tree}
- {extractor: transe}
slurm: {partition: cpu, time: 1:30:00, memory: 16G, cpus: 8, max_jobs: 1e2}
tracking: {uri: "https://user:secret@example.org/mlflow?token=secret", experiment: 2024}
`)
	want := (Slurm{Partition: "cpu", Time: "1:30:00", Memory: "16G", CPUs: 8, MaxJobs: 100})
	if s.Slurm != want || s.Tracking.Experiment != "2024" {
		t.Errorf("got %+v and %+v", s.Slurm, s.Tracking)
	}
	c := s.Studies[0].Candidates[0]
	first := c.Extractors[0]
	if s.Studies[0].Method != "first+paths+tree" ||
		!first.AsScore || first.CrossFit != 3 || c.Rerank != 100 || s.Studies[1].Candidates[0].Rerank != 0 {
		t.Errorf("got %+v", s.Studies)
	}
	resolved := string(s.Resolved())
	if strings.Contains(resolved, "secret") || !strings.Contains(resolved, "https://example.org/mlflow") {
		t.Error(resolved)
	}
}

func TestLocate(t *testing.T) {
	s := load(t,
		"dataset: demo\nextractor: degree\nprotocol:\n  relations: [x]\n"+
			"sweep:\n  grid:\n    protocol.imbalance: ['1:1']\n")
	err := s.Locate(errors.Join(
		problem.AtKey("protocol.relations", "a"), fmt.Errorf("repeat 2: %w",
			problem.AtKey("protocol.imbalance.test", "b")),
		problem.AtKey("protocol.split.test", "c"), problem.InFile("edges.tsv", 9, "d")))
	want := "spec.yaml:4: protocol.relations: a\nspec.yaml:7: protocol.imbalance.test: repeat 2: b\n" +
		"spec.yaml:3: protocol.split.test: c\nedges.tsv:9: d"
	if diff := cmp.Diff(want, strings.ReplaceAll(err.Error(), s.Dir+"/", "")); diff != "" || s.Locate(nil) != nil {
		t.Error(diff)
	}
}

func TestSchemaChecksParams(t *testing.T) {
	text, err := Schema(t.Context(), testPlugins)
	if err != nil {
		t.Fatal(err)
	}
	schema, err := compile(text)
	if err != nil {
		t.Fatal(err)
	}
	for params, valid := range map[string]bool{"dim": true, "dims": false} {
		spec := object{
			"dataset": "demo", "extractor": []any{"paths", object{"plugin": "transe", "params": object{params: 8}}},
		}
		if err := schema.Validate(spec); (err == nil) != valid {
			t.Errorf("%s: %v", params, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, c := range sweepCases {
		f.Add("dataset: demo\n"+c.spec, strings.Join(c.sets, " "))
	}
	for _, c := range mistakeCases {
		f.Add(c.spec, strings.Join(c.sets, " "))
	}
	f.Fuzz(func(t *testing.T, text, sets string) {
		s, err := tryLoad(t, text, strings.Fields(sets)...)
		switch {
		case err == nil:
			checkRoundTrip(t, s)
		case !problem.Is(err):
			t.Errorf("not marked as the user's mistake: %v", err)
		}
	})
}
