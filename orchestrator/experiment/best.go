package experiment

import (
	"cmp"
	"context"
	"math"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/engine/runner"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/plan"
)

// ErrNoValidation is why no method is the best.
var ErrNoValidation error = problem.New("there are no validation rows to choose a method on; pick one with --method")

// Best picks the method that predict, explain and the report use: the cell with the best mean on
// validation data, in the metric by which the first cell selects. The first of the best wins.
func (e *Experiment) Best(ctx context.Context, cells []*plan.Cell) (*plan.Cell, error) {
	if len(cells) == 1 {
		return cells[0], nil
	}
	metric := cells[0].Select
	merits, ok := e.recordedMerits(cells, metric)
	var failure error
	if !ok {
		if err := e.Check(ctx, cells, math.MaxInt); err != nil {
			return nil, err
		}
		for i, cell := range cells {
			var err error
			merits[i], err = e.merit(ctx, cell, metric)
			failure = cmp.Or(failure, err)
		}
	}
	best := 0
	for i, merit := range merits {
		if metrics.Better(metric, merit, merits[best]) {
			best = i
		}
	}
	if !merits[best].Defined() || ctx.Err() != nil {
		return nil, cmp.Or(ctx.Err(), failure, ErrNoValidation)
	}
	e.Notef("using %s, the best on validation data (%s %.3f)", cells[best].Method, metric, merits[best])
	return cells[best], nil
}

// recordedMerits are the figures of the run that was reopened, if it has them for all that did not fail.
func (e *Experiment) recordedMerits(cells []*plan.Cell, metric string) (merits []metrics.Number, ok bool) {
	merits = make([]metrics.Number, len(cells))
	for i, cell := range cells {
		result := e.ResultOf(cell)
		if result == nil {
			return merits, false
		}
		var values []metrics.Number
		for repeat := range result.Repeats {
			values = append(values, result.Validation(repeat, metric))
		}
		merits[i] = metrics.Mean(values)
		if result.Scored() && !merits[i].Defined() {
			return merits, false
		}
		ok = ok || result.Scored()
	}
	return merits, ok
}

// merit is the mean validation figure of a cell's winners, for any metric of their task.
func (e *Experiment) merit(ctx context.Context, cell *plan.Cell, metric string) (metrics.Number, error) {
	members, err := e.members(ctx, cell)
	if err != nil {
		return metrics.Undefined(), err
	}
	var contests []*runner.Stage
	for _, m := range members {
		contests = append(contests, e.Plan.Contest(m.Trial))
	}
	e.Runner.Start(ctx, contests...)
	var values []metrics.Number
	for _, contest := range contests {
		validation, err := e.validation(ctx, contest)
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
