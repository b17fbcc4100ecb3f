package builtin

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/sdktest"
)

func TestTheParamWeightedTurnsWeightsOnAndOff(t *testing.T) {
	for _, plugin := range All {
		defaults, _ := json.Marshal(plugin.New())
		if !strings.Contains(string(defaults), `"weighted":`) {
			continue
		}
		t.Run(plugin.Name, func(t *testing.T) {
			run := func(weighted bool, kinds int) (features []float32, notes string) {
				g := sdktest.Random(1, sdktest.Shape{Nodes: 20, Edges: 60})
				for edge := range g.Edges.Len() {
					g.Weights = append(g.Weights, float32(1+edge%kinds))
				}
				changes := fmt.Sprintf(`{"weighted": %v, "dim": 8}`, weighted)
				if plugin.Name == "paths" {
					changes = fmt.Sprintf(`{"weighted": %v}`, weighted)
				}
				fit := sdk.ExtractorFit{Call: sdk.Call{Report: func(e sdk.Event) { notes += e.Log }}, Graph: g}
				extractor := sdktest.FitExtractor(t, sdktest.Params(t, plugin, changes), fit)
				return sdktest.Dense(extractor.Transform(sdktest.Grid(g, 0, false))).Data, notes
			}
			plain, _ := run(false, 1)
			off, offNotes := run(false, 5)
			on, onNotes := run(true, 5)
			if slices.Equal(on, off) || onNotes != "" {
				t.Errorf("the param changes nothing, or leaves the note %q", onNotes)
			}
			if strings.Contains(string(defaults), `"weighted":false`) && !strings.Contains(offNotes, "`weighted: true`") {
				t.Errorf("the note %q does not name the param", offNotes)
			}
			// The term of sdne that keeps neighbours close always has the weights.
			if !slices.Equal(off, plain) && plugin.Name != "sdne" {
				t.Error("weights count without the param")
			}
		})
	}
}
