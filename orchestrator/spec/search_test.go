package spec

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/internal/testkit"
	"github.com/linklab/linklab/registry/plugins"
)

// publishing is a resumable extractor with a search space.
func publishing(name, space string) *plugins.Plugin {
	p := described(name, plugins.Extractor, `"dim": {"type": "integer", "minimum": 1, "default": 8},
		"lr": {"type": "number", "default": 0.1}, "loss": {"enum": ["a", "b"], "default": "a"},
		"margin": {"type": "number"}, "operator": {"type": "string", "default": "product"}`, "score")
	p.Schema = fmt.Appendf(nil, `{"x-search": %s, %s`, space, p.Schema[1:])
	p.Resumable = true
	return p
}

func loadSearch(t *testing.T, text string) (*Spec, error) {
	file := filepath.Join(t.TempDir(), "spec.yaml")
	testkit.Must(t, os.WriteFile(file, []byte("dataset: demo\n"+text), 0o644))
	return Load(t.Context(), file, nil, slices.Concat(testPlugins, catalogue{
		publishing("net", `{"dim": {"min": 1, "max": 64}, "lr": {"min": 0.5, "max": 2}, "loss": {"values": ["a", "b"]},
			"margin": {"values": [1, 2], "when": {"loss": ["b"]}}, "operator": {"values": ["mean"], "for": "features"}}`),
		publishing("misspelt", `{"dims": {"values": [1]}}`),
		publishing("hollow", `{"dim": {"values": []}}`),
		publishing("beyond", `{"dim": {"min": 0, "max": 4}}`),
	}))
}

func TestWhatASearchVariesAndWhereItStarts(t *testing.T) {
	const plain = "\nsweep: {search: {trials: 5}}"
	for text, want := range map[string]string{
		"extractor: net" + plain:                                      "[dim lr loss margin] [8 NaN 0 NaN] true",
		"extractor: net\nlearner: tree" + plain:                       "[dim lr loss margin operator] [8 NaN 0 NaN NaN] true",
		"extractor: {plugin: net, params: {dim: 2, loss: a}}" + plain: "[lr] [NaN] true",
		"extractor: {plugin: net, params: {lr: 2, loss: b}}" + plain:  "[dim margin] [8 NaN] true",

		"extractor: net\nsweep: {search: {trials: 5, halving: false, extractor.params.dim: [2, 8]}}": "[dim] [1] false",
		"extractor: net\nsweep: {search: {trials: 5, extractor.params.lr: {min: 1, max: 3}}}":        "[lr] [2] true",
		"extractor: net\nlearner: logistic\nsweep: {search: {trials: 5, learner.params.c: [3, 1]}}":  "[c] [1] false",
		"extractor: net\nsweep: {search: {trials: 5, extractor.plugin: [net, transe]}}":              "[plugin] [0] false",
	} {
		s, err := loadSearch(t, text)
		if err != nil {
			t.Fatal(text, err)
		}
		search := s.Studies[0].Search
		var keys []string
		for _, a := range search.Axes {
			keys = append(keys, a.path[len(a.path)-1])
		}
		if got := fmt.Sprint(keys, search.First, search.Halving); got != want {
			t.Errorf("%s\ngives %s, want %s", text, got, want)
		}
	}
}

func TestAnEdgeIsAnEndThatTheParamCanPass(t *testing.T) {
	s, err := loadSearch(t, "extractor: net\nsweep: {search: {trials: 5}}")
	testkit.Must(t, err)
	axes := s.Studies[0].Search.Axes
	var got []string
	for _, c := range []struct {
		axis  int
		value any
	}{{0, 1}, {0, 30}, {0, 64}, {1, 0.51}, {1, 0.6}, {1, nil}, {2, "b"}} {
		end, _ := axes[c.axis].Edge(c.value)
		got = append(got, end)
	}
	if want := []string{"", "", "max", "min", "", "", ""}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMistakesOfSearchesNameTheirLine(t *testing.T) {
	const search = "\nsweep:\n  search:\n    trials: 5\n"
	const net = "extractor: net" + search + "    extractor.params."
	for text, want := range map[string]string{
		"extractor: transe" + search:                  ":4: sweep.search: has nothing to vary",
		"extractor: misspelt" + search:                `:4: the search space of misspelt: unknown param "dims"`,
		"extractor: hollow" + search:                  ":4: the search space of hollow.dim.values: ",
		"extractor: beyond" + search:                  ":4: extractor.params.dim: must be at least 1",
		"extractor: net\nsweep: {search: {}}":         ":3: sweep.search: needs `trials`",
		net + "dims: [1, 2]":                          `:6: extractor.params: unknown net param "dims"`,
		net + "dim: []":                               ":6: sweep.search.extractor.params.dim: ",
		net + "dim: {}":                               ":6: extractor.params.dim: needs `min` and `max`, or `values`",
		net + "dim: {min: 4, max: 4}":                 ":6: extractor.params.dim: min (4) must be below max (4)",
		net + "dim: {min: 1.2, max: 1.8}":             ":6: extractor.params.dim: ",
		net + "dim: {min: 1, max: 2, values: [1]}":    ":6: extractor.params.dim: ",
		net + "loss: [a, c]":                          ":6: extractor.params.loss: ",
		net + "lr: {values: [1], when: {seed: 1}}":    ":6: extractor.params.lr: `when` names seed",
		net + "lr: [1]\n  grid: {extractor: [net]}":   ":7: extractor: stands under `grid`",
		"extractor: net" + search + "    seed: [1,2]": ":6: seed: ",
	} {
		if _, err := loadSearch(t, text); err == nil || !strings.Contains(err.Error(), "spec.yaml"+want) {
			t.Errorf("%s\ngot %v, want %s", text, err, want)
		}
	}
}
