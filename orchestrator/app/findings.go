package app

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/findings"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/record"
)

// storeFindings stores the patterns and the predictions of a run's best method with its record.
func (a *App) storeFindings(ctx context.Context, r *record.Record) error {
	s, err := a.open(Options{})
	if err != nil {
		return err
	}
	defer s.close()
	e, err := s.workspace.Reopen(ctx, r, nil)
	if err != nil {
		return err
	}
	stored := &record.Findings{}
	for _, data := range e.Data {
		for _, h := range findings.Histograms(data.Dataset) {
			if len(e.Data) > 1 {
				h.Name = data.Summary.Name + ": " + h.Name
			}
			stored.Degrees = append(stored.Degrees, h)
		}
	}
	if studies := underFirstCondition(e); len(studies) > 0 {
		found, err := findingsOf(ctx, e, studies)
		switch {
		case errors.Is(err, experiment.ErrNoValidation):
			s.display.Notef("the report of %s has no patterns and predictions: "+
				"there are no validation rows to choose a method on", r.Run)
		case err != nil:
			return err
		default:
			stored.Results = append(stored.Results, found)
		}
	}
	if err := r.KeepFindings(stored); err != nil && !cache.IsReadOnly(err) {
		s.display.Notef("the run's folder keeps no copy of its patterns and predictions: %v", err)
	}
	return nil
}

func findingsOf(ctx context.Context, e *experiment.Experiment, studies []*plan.Study) (record.ResultFindings, error) {
	predictor, study, err := finalModel(ctx, e, studies)
	if err != nil {
		return record.ResultFindings{}, err
	}
	found, err := findings.Of(ctx, predictor)
	if err != nil {
		return found, err
	}
	for i := range e.Past.Results {
		if &e.Past.Results[i] == e.ResultOf(study) {
			found.Result = i
		}
	}
	if len(studies) > 1 {
		found.ChosenBy = studies[0].Select
	}
	found.NewFit = finalNote(predictor)
	if predictor.Cold != nil {
		found.NewFit += " Nodes without a known link have a fit and a prior of their own."
	}
	return found, nil
}

// underFirstCondition lists the studies that have a result under a run's first condition, the baseline aside.
func underFirstCondition(e *experiment.Experiment) []*plan.Study {
	studies := slices.DeleteFunc(experiment.WithoutAblations(e.Studies), func(study *plan.Study) bool {
		result := e.ResultOf(study)
		return study.Baseline || result == nil || !result.Scored()
	})
	if len(studies) == 0 {
		return nil
	}
	first := studies[0].Condition
	return slices.DeleteFunc(studies, func(study *plan.Study) bool {
		return !reflect.DeepEqual(study.Condition, first)
	})
}
