package experiment

import (
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"github.com/linklab/linklab/internal/convert"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/spec"
	"github.com/linklab/linklab/registry/plugins"
)

// NewRecord is the record of a run that is yet to be done: all but its figures.
func (e *Experiment) NewRecord(started time.Time, version string) *record.Record {
	r := &record.Record{
		Format: record.Format, Run: record.NewID(e.Spec.Name, started), Name: e.Spec.Name,
		Started: started, Version: version, SpecDir: e.Spec.Dir,
		Plugins:    convert.To[[]record.Plugin](e.UsedPlugins()),
		ParamFiles: convert.To[[]record.ParamFile](e.ParamFiles()),
	}
	r.Spec, _ = filepath.Abs(e.Spec.File) // it has been read, so there is a working directory
	identity := []string{plugins.BuildID(), string(e.Spec.Resolved())}
	for _, data := range e.Data {
		r.Datasets = append(r.Datasets, data.Summary)
		identity = append(identity, data.Stage.Identity)
		for _, table := range data.Tables {
			identity = append(identity, data.tables[table.Name].Identity)
		}
	}
	for _, study := range e.Studies {
		r.Results = append(r.Results, e.newResult(study))
	}
	for _, plugin := range r.Plugins {
		identity = append(identity, plugin.Checksum)
	}
	for _, file := range r.ParamFiles {
		identity = append(identity, file.SHA256)
	}
	r.Fingerprint = cache.Hash(identity...)
	return r
}

// Faults joins the causes for which plugins could not be started.
func (e *Experiment) Faults() error {
	var faults []error
	for _, plugin := range e.UsedPlugins() {
		if plugin.Fault != "" {
			faults = append(faults, errors.New(plugin.Fault))
		}
	}
	return errors.Join(faults...)
}

// UsedPlugins lists each plugin of the spec once, without its schema.
func (e *Experiment) UsedPlugins() (used []plugins.Plugin) {
	for step := range e.steps {
		plugin := *step.Plugin
		same := func(p plugins.Plugin) bool { return p.Name == plugin.Name && p.Checksum == plugin.Checksum }
		if !slices.ContainsFunc(used, same) {
			plugin.Schema = nil
			used = append(used, plugin)
		}
	}
	return used
}

// ParamFiles lists each file that a param names once.
func (e *Experiment) ParamFiles() (files []plugins.ParamFile) {
	for step := range e.steps {
		for _, file := range step.Files {
			if !slices.Contains(files, file) {
				files = append(files, file)
			}
		}
	}
	return files
}

// steps yields those of all candidates.
func (e *Experiment) steps(yield func(spec.Step) bool) {
	for _, study := range e.Studies {
		for _, candidate := range study.Candidates {
			for _, step := range stepsOf(candidate) {
				if !yield(step) {
					return
				}
			}
		}
	}
}

func stepsOf(c spec.Candidate) []spec.Step {
	if c.Learner == nil {
		return c.Extractors
	}
	return append(slices.Clip(c.Extractors), *c.Learner)
}

func (e *Experiment) newResult(study *plan.Study) record.Result {
	result := record.Result{
		Method: study.Method, Condition: orEmpty(study.Condition), Baseline: study.Baseline,
		Dataset: e.dataIndex(study), Protocol: study.Protocol, Seed: study.Seed, Select: study.Select,
		Hide: study.Hide, AblationOf: study.AblationOf, Ablated: study.Ablated, Chosen: []map[string]any{},
	}
	result.Metrics, result.ScoreFiles = metrics.Estimates{}, study.ReadsScoreFiles()
	result.Search = searchOf(study)
	if study.Follows == nil {
		for _, a := range study.Ranges {
			result.Ranges = append(result.Ranges, axisOf(a))
		}
	}
	for _, candidate := range study.Listed() {
		result.Candidates = append(result.Candidates, record.Candidate{Params: orEmpty(candidate.Params)})
	}
	first := study.Candidates[0]
	result.Rerank, result.Blend, result.TunedBlend = first.Rerank, first.Blend, first.TuneBlend
	result.LearnerPerPart = len(study.Trials[0][0].Method.Others) > 0
	for i, step := range stepsOf(first) {
		recorded := recordStep(step)
		if i < len(first.Extractors) {
			result.Extractors = append(result.Extractors, recorded)
		} else {
			result.Learner = &recorded
		}
	}
	return result
}

func recordStep(step spec.Step) record.Step {
	recorded := record.Step{Name: step.Name, Plugin: step.Plugin.Name}
	_ = json.Unmarshal(step.Params, &recorded.Params) // the spec wrote it
	return recorded
}

// orEmpty keeps JSON from saying null where a reader expects an object.
func orEmpty(m map[string]any) map[string]any {
	if m == nil {
		return map[string]any{}
	}
	return m
}
