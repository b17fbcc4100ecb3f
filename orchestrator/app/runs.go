package app

import (
	"context"
	"errors"
	"io"
	"slices"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/tracking"
)

// Runs lists the named runs, or else all of the workspace: the oldest first, and then those that have not ended.
func (a *App) Runs(names ...string) ([]compare.Run, error) {
	if len(names) > 0 {
		records, err := a.findRuns(names, record.Find)
		return compare.Summarize(records), err
	}
	records, err := record.List(a.runsDir())
	records = append(records, record.Unended(a.runsDir(), records)...)
	switch {
	case err != nil:
		a.Notef("%v", err)
	case len(records) == 0:
		a.Notef("no runs in %s; `linklab run SPEC` makes one", a.runsDir())
	}
	return compare.Summarize(records), nil
}

// findRuns opens each named run once, or the latest if none is named.
func (a *App) findRuns(
	names []string, find func(runsDir, name string) (*record.Record, error),
) ([]*record.Record, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	var records []*record.Record
	for _, name := range names {
		r, err := find(a.runsDir(), name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(records, func(other *record.Record) bool { return other.Run == r.Run }) {
			records = append(records, r)
		}
	}
	return records, nil
}

// findWithPartial also finds a run that has not ended, and makes the paired tests that its record lacks.
func findWithPartial(runsDir, name string) (*record.Record, error) {
	r, err := record.FindWithPartial(runsDir, name)
	if err != nil || r.Partial == nil {
		return r, err
	}
	return r, compare.Complete(r)
}

// CompareRequest asks for the results of some runs side by side, or for those of the latest if none is named.
type CompareRequest struct {
	Runs, Metrics []string
	// Out, if set, is a file that gets the tables in Format.
	Out, Format string
	// By, if it is "dataset", asks for tables of methods by datasets. So does Reference, a method to test against.
	By, Reference string
}

// Compare gives a table for each condition.
func (a *App) Compare(request CompareRequest) (compare.Document, error) {
	if request.By != "" && request.By != compare.ByDataset {
		return compare.Document{}, problem.New("--by takes only %s, not %q", compare.ByDataset, request.By)
	}
	records, err := a.findRuns(request.Runs, findWithPartial)
	if err != nil {
		return compare.Document{}, err
	}
	sections, err := compare.Sections(records...)
	if err != nil {
		return compare.Document{}, err
	}
	document := compare.Document{Records: records, Sections: sections, Metrics: request.Metrics}
	if request.By != "" || request.Reference != "" {
		if document, err = document.ByDataset(request.Reference); err != nil {
			return document, err
		}
	}
	if why := document.Unpaired(); why != "" && request.Format == "csv" {
		a.Notef("%s", why)
	}
	if request.Out == "" {
		return document, nil
	}
	write := func(w io.Writer) error { return document.Print(w, request.Format) }
	return document, a.writeOut(request.Out, inputsOfRuns(records...), write)
}

// SyncRequest asks for some runs, or all of the workspace if none is named, to be logged to MLflow.
type SyncRequest struct {
	Runs   []string
	Server tracking.Target
}

// SyncResult says what became of each run.
type SyncResult struct {
	Runs []tracking.Outcome `json:"runs"`
}

// Sync logs what MLflow lacks. If only some runs could not be read or logged, it gives both a result and an error.
func (a *App) Sync(ctx context.Context, request SyncRequest) (*SyncResult, error) {
	var records []*record.Record
	var unreadable error
	if len(request.Runs) == 0 {
		records, unreadable = record.List(a.runsDir())
	}
	for _, name := range request.Runs {
		r, err := record.Find(a.runsDir(), name)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	outcomes, err := tracking.Sync(ctx, records, request.Server, a.Notef)
	if err != nil {
		return nil, err
	}
	hasServer := func(o tracking.Outcome) bool { return o.Status != tracking.NoServer }
	if len(outcomes) > 0 && !slices.ContainsFunc(outcomes, hasServer) {
		return nil, problem.New("no MLflow server is named: give --uri, or set MLFLOW_TRACKING_URI")
	}
	if slices.ContainsFunc(outcomes, func(o tracking.Outcome) bool { return o.Status == tracking.Failed }) {
		err = errors.New("MLflow does not have all runs: start the server or give --uri, and sync again")
	}
	return &SyncResult{outcomes}, errors.Join(err, unreadable)
}
