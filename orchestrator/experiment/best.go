package experiment

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/pipeline/plan"
)

// ErrNoValidation is why no method is the best.
var ErrNoValidation error = problem.New("there are no validation rows to choose a method on; pick one with --method")

// Best picks the method that predict, explain and the report use: the study with the best mean on
// validation data, in the metric by which the first study selects. The first of the best wins.
// An ablation is used only if it is asked for by name, and a file of scores never.
func (e *Experiment) Best(ctx context.Context, studies []*plan.Study) (*plan.Study, error) {
	if whole := WithoutAblations(studies); len(whole) > 0 {
		studies = whole
	}
	studies = slices.DeleteFunc(slices.Clone(studies), func(s *plan.Study) bool { return s.ReadsScoreFiles() })
	if len(studies) == 0 {
		return nil, problem.New("a file of scores holds no model to ask about other pairs; " +
			"pick another method with --method, or wrap the program with `run`")
	}
	if len(studies) == 1 {
		return studies[0], nil
	}
	metric := studies[0].Select
	if recorded := e.ResultOf(studies[0]); recorded != nil {
		metric = recorded.Select // the default may have changed since
	}
	means, ok := e.recordedMeans(studies, metric)
	var failure error
	if !ok {
		if err := e.Check(ctx, studies, math.MaxInt); err != nil {
			return nil, err
		}
		for i, study := range studies {
			var err error
			means[i], err = e.validationMean(ctx, study, metric)
			failure = cmp.Or(failure, err)
		}
	}
	best := 0
	for i, mean := range means {
		if metrics.Better(metric, mean, means[best]) {
			best = i
		}
	}
	if !means[best].Defined() || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure, ErrNoValidation)
	}
	e.Notef("using %s, the best on validation data (%s %.3f)", studies[best].Method, metric, means[best])
	return studies[best], nil
}

// recordedMeans are the figures of the run that was reopened, if it has them for all that did not fail.
func (e *Experiment) recordedMeans(studies []*plan.Study, metric string) (means []metrics.Number, ok bool) {
	means = make([]metrics.Number, len(studies))
	for i, study := range studies {
		result := e.ResultOf(study)
		if result == nil {
			return means, false
		}
		var values []metrics.Number
		for repeat := range result.Repeats {
			values = append(values, result.Validation(repeat, metric))
		}
		means[i] = metrics.Mean(values)
		if result.Scored() && !means[i].Defined() {
			return means, false
		}
		ok = ok || result.Scored()
	}
	return means, ok
}

// validationMean is the mean validation figure of a study's winners, for any metric of their task.
func (e *Experiment) validationMean(ctx context.Context, study *plan.Study, metric string) (metrics.Number, error) {
	members, err := e.members(ctx, study)
	if err != nil {
		return metrics.Undefined(), err
	}
	var validations []*runner.Stage
	for _, m := range members {
		validations = append(validations, e.Plan.Validation(m.Trial, metric))
	}
	e.Runner.Start(ctx, validations...)
	var values []metrics.Number
	for _, stage := range validations {
		validation, err := e.validation(ctx, stage)
		if err != nil {
			return metrics.Undefined(), err
		}
		value, ok := validation.Values[metric]
		if !ok {
			value = metrics.Undefined()
		}
		values = append(values, value)
	}
	return metrics.Mean(values), nil
}
