package cli

import (
	"context"
	"errors"
	"reflect"
	"slices"

	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

// findings stores the patterns and the predictions of a run's best method with its record, unless
// they are there.
func (a *app) findings(ctx context.Context, r *record.Record) error {
	findings, err := record.ReadFindings(r.Dir)
	if findings != nil || err != nil {
		return err
	}
	err = a.withLab(labOptions{}, func(s *session) error {
		e, err := s.Reopen(ctx, r, nil)
		if err != nil {
			return err
		}
		findings = &record.Findings{Degrees: predict.Histograms(e.Data[0].Dataset)}
		studies := underFirstCondition(e)
		if len(studies) == 0 {
			return nil
		}
		found, err := (&target{e}).findings(ctx, studies)
		if errors.Is(err, experiment.ErrNoValidation) {
			a.notef("the report of %s has no patterns and predictions: "+
				"there are no validation rows to choose a method on", r.Run)
			return nil
		}
		findings.Results = append(findings.Results, found)
		return err
	})
	if err != nil {
		return err
	}
	return record.WriteFindings(r.Dir, findings)
}

func (t *target) findings(ctx context.Context, studies []*plan.Study) (found record.ResultFindings, err error) {
	predictor, study, err := t.final(ctx, studies)
	if err != nil {
		return found, err
	}
	if found, err = predictor.Findings(ctx); err != nil {
		return found, err
	}
	for i := range t.Past.Results {
		if &t.Past.Results[i] == t.ResultOf(study) {
			found.Result = i
		}
	}
	if len(studies) > 1 {
		found.ChosenBy = studies[0].Select
	}
	found.NewFit = finalNote(predictor)
	return found, nil
}

// underFirstCondition lists the studies that have a result under a run's first condition, the baseline aside.
func underFirstCondition(e *experiment.Experiment) []*plan.Study {
	studies := slices.DeleteFunc(slices.Clone(e.Studies), func(study *plan.Study) bool {
		result := e.ResultOf(study)
		return study.Baseline || result == nil || !result.Scored()
	})
	if len(studies) == 0 {
		return nil
	}
	first := studies[0].Condition
	return slices.DeleteFunc(studies, func(study *plan.Study) bool { return !reflect.DeepEqual(study.Condition, first) })
}
