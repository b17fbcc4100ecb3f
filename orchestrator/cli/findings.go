package cli

import (
	"context"
	"reflect"

	"github.com/linklab/linklab/orchestrator/discover"
	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/plan"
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
		findings = &record.Findings{Degrees: discover.Histograms(e.Data[0].Dataset)}
		best := bestResult(r)
		if best < 0 || len(e.Cells) != len(r.Results) {
			return nil
		}
		panel, err := (&target{e, r}).panel(ctx, []*plan.Cell{e.Cells[best]})
		if err != nil {
			return err
		}
		found, err := panel.Findings(ctx)
		found.Result = best
		findings.Results = append(findings.Results, found)
		return err
	})
	if err != nil {
		return err
	}
	return record.WriteFindings(r.Dir, findings)
}

// bestResult is the position of the method that leads under the run's first condition, the baseline
// aside, or -1 if all failed.
func bestResult(r *record.Record) int {
	best := -1
	for i, result := range r.Results {
		if result.Error != nil || result.Baseline || (best >= 0 && !reflect.DeepEqual(result.Condition, r.Results[best].Condition)) {
			continue
		}
		if best < 0 || metrics.Better(result.Select, result.Metrics.Get(result.Select).Mean, r.Results[best].Metrics.Get(result.Select).Mean) {
			best = i
		}
	}
	return best
}
