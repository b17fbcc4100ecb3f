package tracking

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
)

// paramsOf has what all candidates of a result share, under the spec's own keys.
func paramsOf(result *record.Result) map[string]string {
	params := map[string]string{"method": storedText(result.Method), "seed": storedText(result.Seed)}
	var protocol map[string]any
	_ = json.Unmarshal([]byte(text.JSON(result.Protocol)), &protocol)
	flatten(params, "protocol", protocol)
	var axes []string
	if result.Tuned() {
		params["sweep.select"] = result.Select
		for _, axis := range axesOf(result) {
			axes = append(axes, strings.TrimSuffix(axis, ".plugin"))
		}
	}
	// addStep leaves out what an axis sets, under either of the step's names.
	addStep := func(step record.Step, name, alias string) {
		own := map[string]string{}
		flatten(own, "", map[string]any{"plugin": step.Plugin, "params": step.Params})
		for k, value := range own {
			swept := func(axis string) bool {
				return strings.HasPrefix(name+"."+k+".", axis+".") || strings.HasPrefix(alias+"."+k+".", axis+".")
			}
			if !slices.ContainsFunc(axes, swept) {
				params[legal(name+"."+k)] = value
			}
		}
	}
	for _, step := range result.Extractors {
		if named := "extractor." + step.Name; len(result.Extractors) > 1 {
			addStep(step, named, named)
		} else {
			addStep(step, "extractor", named)
		}
	}
	if result.Learner != nil {
		addStep(*result.Learner, "learner", "learner")
	}
	flatten(params, "", result.Condition)
	return params
}

func axesOf(result *record.Result) (keys []string) {
	if result.Search == nil {
		return slices.Collect(maps.Keys(result.Candidates[0].Params))
	}
	for _, axis := range result.Search.Axes {
		keys = append(keys, axis.Key)
	}
	return keys
}

// flatten puts the leaves of nested maps under dotted keys.
func flatten(params map[string]string, prefix string, values map[string]any) {
	for name, value := range values {
		if prefix != "" {
			name = prefix + "." + name
		}
		if inner, nested := value.(map[string]any); nested {
			flatten(params, name, inner)
		} else {
			params[legal(name)] = storedText(value)
		}
	}
}
