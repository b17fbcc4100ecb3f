package spec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/problem"
)

const twoDatasets = `protocol: {baseline: false, split: {repeats: 3, test: 0.3}}
datasets:
  v1.0: demo
  umls:
    protocol: {task: rank, split: {repeats: 2}}
methods:
  - extractor: transe
  - {extractor: node2vec, datasets: [v1.0]}
`

func TestEachDatasetIsAConditionWithItsOwnProtocol(t *testing.T) {
	for sets, want := range map[string]string{
		"": "transe v1.0 demo classify 3 0.3; transe umls umls rank 2 0.3; " +
			"node2vec v1.0 demo classify 3 0.3",
		"dataset=umls":                          "transe umls umls rank 2 0.3",
		"datasets.umls=null":                    "transe v1.0 demo classify 3 0.3; node2vec v1.0 demo classify 3 0.3",
		"dataset=umls protocol.split.repeats=9": "transe umls umls rank 9 0.3",
		"dataset=v1.0 datasets.v1.0.dataset=kinships": "transe v1.0 kinships classify 3 0.3; " +
			"node2vec v1.0 kinships classify 3 0.3",
	} {
		var got []string
		for _, s := range load(t, twoDatasets, strings.Fields(sets)...).Studies {
			got = append(got, fmt.Sprintf("%s %s %s %s %d %v", s.Method, s.Condition[DatasetKey], s.Dataset.Name,
				s.Protocol.Task, s.Protocol.Split.Repeats, s.Protocol.Split.Test))
		}
		if strings.Join(got, "; ") != want {
			t.Errorf("with %q: got %q, want %s", sets, got, want)
		}
	}
}

func TestMistakesOfDatasetsNameTheirLine(t *testing.T) {
	for _, c := range []struct{ spec, sets, want string }{
		{"extractor: transe\ndatasets: {}", "", ":2: datasets: names no dataset"},
		{"extractor: transe\ndatasets:\n  a: demo\n  umls:", "", `:4: datasets: "umls" has no value`},
		{"extractor: transe\ndatasets: demo", "", ":2: datasets: must be a list or a map"},
		{"extractor: transe\ndatasets:\n  a: {edges: e.tsv}", "", `:3: datasets.a: unknown key "edges"`},
		{"extractor: transe\ndatasets:\n  a:\n    protocol: {task: rnk}", "", `:4: datasets.a.protocol.task: unknown value`},
		{"dataset: demo\nmethods: [{extractor: transe, datasets: [a]}]", "", ":2: methods.datasets: picks among"},
		{twoDatasets + "  - {extractor: degree, datasets: [umsl]}", "", `:9: methods.datasets: unknown label "umsl"`},
		{twoDatasets + "sweep: {grid: {dataset: [demo]}}", "", "dataset: is swept twice"},
		{twoDatasets, "dataset=demo", `--set dataset: unknown label "demo"`},
	} {
		_, err := tryLoad(t, c.spec, strings.Fields(c.sets)...)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want only %s", err, c.want)
		}
	}
	s := load(t, twoDatasets)
	for study, want := range []string{
		":1: protocol.split.repeats: on v1.0: no", ":5: protocol.split.repeats: on umls: no",
	} {
		err := s.LocateFor(s.Studies[study], problem.AtKey("protocol.split.repeats", "no"))
		if !strings.HasSuffix(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
