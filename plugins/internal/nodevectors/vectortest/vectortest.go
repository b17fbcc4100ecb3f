// Package vectortest holds the tests that every extractor of node vectors must pass.
package vectortest

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

const drugs, groups = 100, 5

// Run tests a plugin with some params.
func Run(t *testing.T, plugin sdk.Plugin, params string) {
	fit := func(t *testing.T, g *sdk.Graph, threads int, seed uint64) (*sdktest.Extractor, any) {
		method := sdktest.Params(t, plugin, params)
		input := sdk.ExtractorFit{Call: sdk.Call{Threads: threads}, Graph: g, Seed: seed}
		return sdktest.FitExtractor(t, method, input), method
	}
	g := planted()
	e, method := fit(t, g, 1, 1)
	grid := sdktest.Grid(g, 0, false)

	t.Run("finds the missing links of a two-sided graph", func(t *testing.T) { findsGroups(t, g, e) })
	t.Run("a grid equals its list", func(t *testing.T) { gridEqualsList(t, e, grid) })
	t.Run("explains and exports", func(t *testing.T) { explainsAndExports(t, g, e, method) })
	t.Run("the seed alone sets the bits", func(t *testing.T) {
		same, _ := fit(t, g, 3, 1)
		other, _ := fit(t, g, 3, 2)
		if scores := e.Score(grid); !slices.Equal(scores, same.Score(grid)) || slices.Equal(scores, other.Score(grid)) {
			t.Error("the scores depend on the threads, or not on the seed")
		}
	})
	t.Run("a node without weight scores 0", func(t *testing.T) {
		for _, weights := range [][]float32{{1, 2, 0}, {0, 0, 0}} {
			g := sdktest.Graph("a b\nb c\nc weightless\nalone", "link")
			g.Weights = weights
			e, _ := fit(t, g, 1, 1)
			scores := e.Score(sdktest.List(sdktest.Triple(g, "c", "link", "weightless"),
				sdktest.Triple(g, "alone", "link", "a")))
			if !slices.Equal(scores, []float32{0, 0}) {
				t.Errorf("weights %v give %v", weights, scores)
			}
		}
	})
}

// planted links drugs to targets, mostly within their group.
func planted() *sdk.Graph {
	var lines strings.Builder
	r := parallel.Stream(1)
	for drug := range drugs {
		for target := range drugs {
			if chance := r.Float64(); chance < 0.005 || drug%groups == target%groups && chance < 0.4 {
				fmt.Fprintf(&lines, "d%d binds t%d\n", drug, target)
			}
		}
	}
	return sdktest.Graph(lines.String())
}

func findsGroups(t *testing.T, g *sdk.Graph, e *sdktest.Extractor) {
	var within, across []sdk.Triple
	for drug := range drugs {
		for target := range drugs {
			pair := sdktest.Triple(g, fmt.Sprint("d", drug), "binds", fmt.Sprint("t", target))
			if _, known := g.Find(pair); !known && drug%groups == target%groups {
				within = append(within, pair)
			} else if !known {
				across = append(across, pair)
			}
		}
	}
	negatives, below := slices.Sorted(slices.Values(e.Score(sdktest.List(across...)))), 0
	for _, score := range e.Score(sdktest.List(within...)) {
		rank, _ := slices.BinarySearch(negatives, score)
		below += rank
	}
	if auroc := float64(below) / float64(len(within)*len(across)); auroc < 0.95 {
		t.Errorf("AUROC %.3f", auroc)
	}
}

func gridEqualsList(t *testing.T, e *sdktest.Extractor, grid sdk.Pairs) {
	list := sdktest.AsList(grid)
	near := func(a, b float32) bool { return math.Abs(float64(a-b)) < 1e-5 }
	if !slices.EqualFunc(e.Score(grid), e.Score(list), near) {
		t.Error("the scores differ")
	}
	if !slices.Equal(sdktest.Dense(e.Transform(grid)).Data, sdktest.Dense(e.Transform(list)).Data) {
		t.Error("the features differ")
	}
}

func explainsAndExports(t *testing.T, g *sdk.Graph, e *sdktest.Extractor, method any) {
	pair := sdktest.Triple(g, "d0", "binds", "t5")
	query := e.Query(sdktest.List(pair))
	query.Limit = 1
	evidence, err := method.(sdk.Explainer).Explain(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	var drug int
	_, err = fmt.Sscanf(g.IDs.At(int(evidence[0].Paths[0].Edges[0].Head)), "d%d", &drug)
	if err != nil || drug%groups != 0 {
		t.Errorf("the nearest link is of drug %d, from another group", drug)
	}
	tables, err := method.(sdk.Embedder).Embeddings(t.Context(), query)
	if err != nil {
		t.Fatal(err)
	}
	vectors := tables[0].Vectors
	for k, feature := range sdktest.Dense(e.Transform(query.Pairs)).Data {
		if want := vectors.Row(int(pair.Head))[k] * vectors.Row(int(pair.Tail))[k]; feature != want {
			t.Errorf("feature %d is %v, and the exported vectors give %v", k, feature, want)
		}
	}
}
