package builtin

import (
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestAnExtractorUsesWeightsOrSaysThatItIgnoresThem(t *testing.T) {
	brief := map[string]string{"netgan": `{"iterations": 5}`, "transr": `{"dim": 8}`, "transparse": `{"dim": 8}`}
	for _, plugin := range All {
		if _, extracts := plugin.New().(sdk.Extractor); !extracts {
			continue
		}
		t.Run(plugin.Name, func(t *testing.T) {
			run := func(weight func(edge int) float32) (features []float32, noted bool) {
				g := sdktest.Random(1, sdktest.Shape{Nodes: 20, Edges: 60})
				for edge := range g.Edges.Len() {
					g.Weights = append(g.Weights, weight(edge))
				}
				report := func(e sdk.Event) { noted = noted || strings.Contains(e.Log, "ignored") }
				fit := sdk.ExtractorFit{Call: sdk.Call{Report: report}, Graph: g}
				extractor := sdktest.FitExtractor(t, sdktest.Params(t, plugin, brief[plugin.Name]), fit)
				return sdktest.Dense(extractor.Transform(sdktest.Grid(g, 0, false))).Data, noted
			}
			equal, noted := run(func(int) float32 { return 3 })
			if noted {
				t.Error("it speaks of weights that are all equal")
			}
			unequal, noted := run(func(edge int) float32 { return float32(1 + edge%5) })
			if slices.Equal(equal, unequal) && !noted {
				t.Error("it ignores weights in silence")
			}
		})
	}
}
