package cli

import (
	"encoding/json"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/registry/plugins"
)

// searchedValues words the axes of a plugin's search space, by their params.
func searchedValues(p *plugins.Plugin) map[string]string {
	var space map[string]struct {
		record.Axis
		For string
	}
	_ = json.Unmarshal(p.Space(), &space) // `plugin check` reports a faulty one
	words := map[string]string{}
	for param, axis := range space {
		words[param] = compare.AxisWords(axis.Axis)
		if axis.For != "" {
			words[param] += "; for its " + axis.For
		}
	}
	return words
}
