package app

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"path/filepath"
	"slices"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/orchestrator/engine/cache"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/report"
	"github.com/linklab/linklab/orchestrator/tracking"
)

// ReportRequest asks for one HTML page about some runs, or about the latest if none is named.
type ReportRequest struct {
	Runs []string
	Out  string
}

// ReportResult says where the page is.
type ReportResult struct {
	Path string `json:"report"`
}

// Report writes the page. That of a single run is also kept in the run's folder and attached to its MLflow run.
func (a *App) Report(ctx context.Context, request ReportRequest) (ReportResult, error) {
	records, err := a.findRuns(request.Runs, record.Find)
	if err != nil {
		return ReportResult{}, err
	}
	path, err := a.writeReport(ctx, records, request.Out)
	return ReportResult{path}, err
}

// writeReport writes the page, and returns its path.
func (a *App) writeReport(ctx context.Context, records []*record.Record, out string) (string, error) {
	inputs := inputsOfRuns(records...)
	if out != "" {
		if err := a.checkOut(out, inputs); err != nil {
			return "", err
		}
	}
	for _, r := range records {
		a.tryFindings(ctx, r)
	}
	var page bytes.Buffer
	if err := cmp.Or(ctx.Err(), report.Write(&page, records...)); err != nil {
		return "", err
	}
	fill := func(w io.Writer) error {
		_, err := w.Write(page.Bytes())
		return err
	}
	if out != "" {
		if err := a.writeOut(out, inputs, fill); err != nil || len(records) > 1 {
			return out, err
		}
	}
	kept, err := a.keepReport(ctx, records, fill)
	if err != nil && out != "" {
		a.Notef("the run's folder keeps no copy of the report: %v", err)
		return out, nil
	}
	if cache.IsReadOnly(err) {
		out = "report-" + filepath.Base(records[0].Dir) + ".html"
		a.Notef("%s is read-only, so the report goes to the current folder; --out names another", filepath.Dir(kept))
		return out, a.writeOut(out, inputs, fill)
	}
	return cmp.Or(out, kept), err
}

// keepReport stores a page with its one run, in MLflow too, or else in the workspace.
func (a *App) keepReport(ctx context.Context, records []*record.Record, fill func(io.Writer) error) (string, error) {
	if len(records) > 1 {
		path := filepath.Join(a.Workspace, record.ReportFile)
		return path, a.writeOut(path, nil, fill)
	}
	path := filepath.Join(records[0].Dir, record.ReportFile)
	err := output.Replace(path, fill)
	if err == nil && a.isOwn(records[0]) {
		tracking.Attach(ctx, records[0], a.Notef)
	}
	return path, err
}

// tryFindings leaves a report without patterns and predictions where they cannot be had.
// Reading a folder that someone sent must not start the commands that it names.
func (a *App) tryFindings(ctx context.Context, r *record.Record) {
	if found, err := r.Findings(); found != nil || err != nil {
		return
	}
	const without = "the report of %s has no patterns and predictions: %v"
	if !a.isOwn(r) && slices.ContainsFunc(r.Plugins, func(p record.Plugin) bool { return len(p.Command.Args) > 0 }) {
		a.Notef(without, r.Run,
			"they would run its outside plugins; if you trust these, move the folder into "+a.runsDir())
		return
	}
	if err := a.storeFindings(ctx, r); err != nil && ctx.Err() == nil {
		a.Notef(without, r.Run, err)
	}
}

// isOwn reports whether a run is in this workspace.
func (a *App) isOwn(r *record.Record) bool {
	return realPath(filepath.Dir(r.Dir)) == realPath(a.runsDir())
}
