package experiment

import (
	"errors"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/registry/datasets"
)

// DryRun is what a run would do.
type DryRun struct {
	Name     string             `json:"name"`
	Datasets []datasets.Summary `json:"datasets"`
	Methods  []MethodTrials     `json:"methods"`
	Trials   int                `json:"trials"`
	runner.KindCount
	ByKind map[string]runner.KindCount `json:"by_kind"`
}

// MethodTrials counts a method's trials: conditions × candidates × repeats.
type MethodTrials struct {
	Method     string `json:"method"`
	Conditions int    `json:"conditions"`
	Candidates int    `json:"candidates"`
	Trials     int    `json:"trials"`
}

// DryRun counts the trials and the stages of a run, and the stages that are cached.
func (e *Experiment) DryRun() DryRun {
	forecast := runner.NewForecast(e.Cache)
	d := DryRun{Name: e.Spec.Name, ByKind: forecast.Kinds}
	for _, data := range e.Data {
		d.Datasets = append(d.Datasets, data.Summary)
	}
	for _, study := range e.Studies {
		i := slices.IndexFunc(d.Methods, func(m MethodTrials) bool { return m.Method == study.Method })
		if i < 0 {
			i = len(d.Methods)
			d.Methods = append(d.Methods, MethodTrials{Method: study.Method, Candidates: len(study.Candidates)})
		}
		trials := len(study.Trials) * len(study.Candidates)
		d.Methods[i].Conditions++
		d.Methods[i].Trials += trials
		d.Trials += trials
		e.forecastStudy(forecast, study)
	}
	for _, count := range d.ByKind {
		d.Stages += count.Stages
		d.Cached += count.Cached
	}
	return d
}

var errNotCached = errors.New("not cached")

func (e *Experiment) forecastStudy(forecast *runner.Forecast, study *plan.Study) {
	var winners []*plan.Trial
	for _, trials := range study.Trials {
		choice := choose(trials, func(t *plan.Trial) (stages.Validation, error) {
			if entry := forecast.Add(t.Validate); entry != nil {
				return stages.ReadValidation(entry)
			}
			return stages.Validation{}, errNotCached
		})
		if choice.Winner == nil {
			choice.Winner = trials[0] // whichever wins has as many stages
		}
		forecast.Add(e.Plan.Test(choice.Winner))
		winners = append(winners, choice.Winner)
	}
	if len(e.DataOf(study).External) > 0 {
		forecast.Add(e.Plan.External(winners))
	}
}
