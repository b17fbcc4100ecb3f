package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// loadFiles writes files into a new working directory, and loads spec.yaml.
func loadFiles(t *testing.T, files map[string]string, sets ...string) (*Spec, error) {
	t.Helper()
	t.Chdir(t.TempDir())
	for name, text := range files {
		mustSucceed(os.MkdirAll(filepath.Dir(name), 0o777))
		mustSucceed(os.WriteFile(name, []byte(text), 0o644))
	}
	return Load(t.Context(), "spec.yaml", sets, testPlugins)
}

func TestIncludedFilesAreMergedUnderTheSpec(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"spec.yaml": `
include: [lib/a.yaml, lib/b.yaml]
protocol: {imbalance: {train: "1:2"}, connected: null}
learner: null
methods:
  - extractor: {plugin: transe, params: {dim: 8}}
  - extractor: degree`,
		"lib/a.yaml": "include: common.yaml\nseed: 2\n",
		"lib/b.yaml": "include: common.yaml\nprotocol: {split: {repeats: 3}}\n",
		"lib/common.yaml": `
name: common
seed: 9
dataset: demo
protocol: {imbalance: "1:5", connected: 3, split: {test: 0.3, repeats: 7}}
methods: [{extractor: node2vec}, {extractor: {plugin: transe, params: {margin: 4}}}]`,
	})
	if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, s)
	first := s.Studies[0]
	p := first.Protocol
	got := fmt.Sprintf("%s %d %v %v %d %v %d %s", s.Name, first.Seed, p.Imbalance.Train, p.Imbalance.Test, p.Connected,
		p.Split.Test, p.Split.Repeats, first.Candidates[0].Extractors[0].Params)
	if want := `spec 2 1:2 1:5 0 0.3 3 {"dim":8,"lr":0.001,"margin":1}`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if len(s.Studies) != 3 || s.Studies[2].Method != "node2vec" {
		t.Errorf("the methods are\n%s", outlineOf(s))
	}
}

func TestPathsInAnIncludedFileStartFromIt(t *testing.T) {
	s, err := loadFiles(t, map[string]string{
		"spec.yaml": `
include: lib/data.yaml
datasets:
  own: own.tsv
  lab: {protocol: {split: {test_nodes: nodes.txt}}}`,
		"lib/data.yaml": `
datasets:
  lab:
    dataset: {edges: [demo, {file: binds, relation: binds, map: {tail: genes.tsv}}]}
    protocol: {split: {kind: cold-head, groups: groups.tsv}}
  plain.tsv: {}
extractor: transe
learner: {command: [python, mine.py]}
sweep: {grid: {dataset.nodes: [types.tsv]}}`,
	}, "datasets.lab.dataset.labels=labels.tsv")
	if err != nil {
		t.Fatal(err)
	}
	checkRoundTrip(t, s)
	lab := s.Studies[0].Dataset
	split := s.Studies[0].Protocol.Split
	got := []string{
		lab.Edges[0].File, lab.Edges[1].File, lab.Edges[1].Relation, lab.Labels[0].File, lab.Nodes[0].File,
		split.Groups, split.TestNodes, s.Studies[1].Dataset.Edges[0].File, s.Studies[2].Dataset.Edges[0].File,
		s.Studies[0].Candidates[0].Learner.Plugin.Command.Dir,
	}
	for i := range got {
		got[i] = strings.TrimPrefix(got[i], s.Dir+"/")
	}
	want := []string{
		"demo", "lib/binds", "binds", "labels.tsv", "lib/types.tsv", "lib/groups.tsv", "nodes.txt", "lib/plain.tsv",
		"own.tsv", "lib",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if !strings.Contains(string(mustMarshal(lab)), "/lib/genes.tsv") {
		t.Errorf("the map is not beside its file: %s", mustMarshal(lab))
	}
}

func TestOnlyAnIncludedDatasetCanBeRemoved(t *testing.T) {
	files := map[string]string{"a.yaml": "extractor: transe\ndatasets: [demo, umls]"}
	files["spec.yaml"] = "include: a.yaml\ndatasets: {umls: null}"
	if s, err := loadFiles(t, files); err != nil || fmt.Sprint(s.Labels()) != "[demo]" {
		t.Errorf("umls was not removed (%v)", err)
	}
	files["spec.yaml"] = "include: a.yaml\ndatasets: {umsl: null}"
	want := `spec.yaml:2: datasets: an empty entry removes an included one: unknown label "umsl"`
	if _, err := loadFiles(t, files); err == nil || !strings.HasPrefix(err.Error(), want) {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestMistakesOfIncludesNameTheirFileAndLine(t *testing.T) {
	for _, c := range []struct{ included, want string }{
		{"seed: 1\ninclude: ../spec.yaml", "lib/a.yaml:2: include: the files include each other in a loop " +
			"(spec.yaml → lib/a.yaml → spec.yaml)"},
		{"include:\n  - b.yaml", "lib/a.yaml:2: include: cannot read lib/b.yaml: no such file"},
		{"include: .", "lib/a.yaml:1: include: lib is not a file"},
		{"include: {file: b.yaml}", "lib/a.yaml:1: include: must be text or a list"},
		{"protocol:\n  split: {tests: 1}", `lib/a.yaml:2: protocol.split: unknown key "tests"`},
		{"seed: [", "lib/a.yaml:1: not valid YAML"},
		{"\ndatasets: [umls]", "spec.yaml:1: dataset: cannot stand beside `datasets` (on line 2 of lib/a.yaml)"},
	} {
		_, err := loadFiles(t, map[string]string{"spec.yaml": valid + "include: lib/a.yaml", "lib/a.yaml": c.included})
		if err == nil || !strings.HasPrefix(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}
