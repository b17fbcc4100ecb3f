package experiment

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
)

// winner describes a trial's method as it was trained.
func (e *Experiment) winner(t *plan.Trial) *record.Winner {
	c, m := t.Candidate, t.Method
	w := &record.Winner{Rerank: c.Rerank, Blend: c.Blend, TunedBlend: c.TuneBlend, LearnerPerPart: len(m.Others) > 0}
	for i, extractor := range m.Extractors {
		step := e.usedStep(extractor.Step, extractor.Fits[0].Model)
		switch {
		case m.Learner == nil || extractor.AsScore:
			dropParamsFor("features", extractor.Step, step)
		case i > 0 || c.Rerank == 0: // a reranker takes the first extractor's score too
			dropParamsFor("score", extractor.Step, step)
		}
		w.Extractors = append(w.Extractors, step)
	}
	if m.Learner != nil {
		w.Learner = new(e.usedStep(*m.Learner, m.Learned))
	}
	return w
}

// usedStep corrects a step's params by what its plugin reported in the stage that trained it.
func (e *Experiment) usedStep(step spec.Step, trained *runner.Stage) record.UsedStep {
	used := record.UsedStep{
		Step: recordStep(step), Automatic: map[string][]any{},
		AsScore: step.AsScore, CrossFit: step.CrossFit, Adapter: step.Plugin.Command.Adapter(),
	}
	given := recordStep(step).Params
	// Models that are fitted side by side report in any order.
	for _, object := range slices.Sorted(slices.Values(e.Runner.Journal(trained).Params)) {
		var reported map[string]any
		_ = json.Unmarshal([]byte(object), &reported) // what is no object corrects nothing
		for name, value := range reported {
			if reflect.DeepEqual(value, given[name]) && value != nil {
				continue
			}
			delete(used.Params, name)
			if value != nil {
				used.Automatic[name] = append(used.Automatic[name], value)
			}
		}
	}
	return used
}

// dropParamsFor removes the params that, by the plugin's search space, bear only on its features or on its score.
func dropParamsFor(use string, step spec.Step, used record.UsedStep) {
	var space map[string]json.RawMessage
	_ = json.Unmarshal(step.Plugin.Space(), &space) // a plugin may have none
	for name, values := range space {
		var axis struct{ For string }
		if json.Unmarshal(values, &axis) == nil && axis.For == use {
			delete(used.Params, name)
		}
	}
}
