package experiment

import (
	"context"
	"errors"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/pipeline/stages"
	"github.com/linklab/linklab/orchestrator/record"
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
	// Search is that under the first condition.
	Search *record.Search `json:"search,omitempty"`
}

// DryRun counts the trials and the stages of a run, and the stages that are cached. It follows a search as far as the
// cache has it, and counts the first rung of the other trials.
func (e *Experiment) DryRun(ctx context.Context) DryRun {
	forecast := runner.NewForecast(e.Cache)
	chooser := &chooser{Experiment: e}
	chooser.begin = func(_ context.Context, t *plan.Trial) func() (stages.Validation, error) {
		entry := forecast.Add(t.Validate)
		return func() (stages.Validation, error) {
			if entry == nil {
				return stages.Validation{}, errNotCached
			}
			return stages.ReadValidation(entry)
		}
	}
	d := DryRun{Name: e.Spec.Name, ByKind: forecast.Kinds}
	for _, data := range e.Data {
		d.Datasets = append(d.Datasets, data.Summary)
	}
	for _, study := range e.Studies {
		i := slices.IndexFunc(d.Methods, func(m MethodTrials) bool { return m.Method == study.Method })
		if i < 0 {
			i = len(d.Methods)
			d.Methods = append(d.Methods, MethodTrials{Method: study.Method, Search: searchOf(study)})
		}
		candidates, trials := forecastStudy(ctx, chooser, forecast, study)
		d.Methods[i].Candidates = max(d.Methods[i].Candidates, candidates)
		d.Methods[i].Conditions++
		d.Methods[i].Trials += trials
		d.Trials += trials
	}
	for _, count := range d.ByKind {
		d.Stages += count.Stages
		d.Cached += count.Cached
	}
	return d
}

var errNotCached = errors.New("not cached")

// forecastStudy gives the most trials of a repeat, and those of all.
func forecastStudy(ctx context.Context, c *chooser, forecast *runner.Forecast, study *plan.Study) (most, all int) {
	var winners []*plan.Trial
	for repeat, trials := range study.Trials {
		choice, winner := c.choose(ctx, study, repeat), trials[0] // whichever wins has as many stages
		if choice.winner != nil {
			winner = choice.winner.trial()
		}
		forecast.Add(c.Plan.Test(winner))
		winners = append(winners, winner)
		count := max(len(choice.attempts), 1)
		most, all = max(most, count), all+count
	}
	if len(c.DataOf(study).External) > 0 {
		forecast.Add(c.Plan.External(winners))
	}
	return most, all
}
