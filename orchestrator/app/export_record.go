package app

import (
	"context"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/record"
)

// The kinds of export that come from a run's record, for all its methods.
const (
	exportTrials  = "trials"
	exportFigures = "figures"
)

func (a *App) exportRecord(ctx context.Context, request ExportRequest) (*ExportResult, error) {
	target := request.Target
	if namesSpec(target.Name) {
		return nil, problem.New("the %s are those of a run, and %s is a spec; run it, and name the run (see `linklab runs`)",
			request.Kind, target.Name)
	}
	run, err := record.Find(a.runsDir(), target.Name)
	if err != nil {
		return nil, err
	}
	folder := a.exportFolder(a.Notef, request.Out, inputsOfRuns(run))
	switch {
	case request.Kind == exportTrials:
		var results []*record.Result
		if results, err = experiment.PastOf(run, target.Options.Sets).Of(target.Method); err == nil {
			err = folder.WriteTrials(results)
		}
	case target.Method != "" || len(target.Options.Sets) > 0:
		err = problem.New("the figures are those of the whole run; leave out --method and --set")
	default:
		a.tryFindings(ctx, run)
		if err = ctx.Err(); err == nil {
			err = folder.WriteFigures(run)
		}
	}
	return exported(target.Method, folder, err)
}
