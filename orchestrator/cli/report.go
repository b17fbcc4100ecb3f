package cli

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/output"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/report"
	"github.com/linklab/linklab/orchestrator/tracking"
)

func (a *app) reportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report [RUN...]",
		Short: "Write an HTML page that tells what runs found",
		Long: `Write one HTML file that loads nothing, and print its path. The report of a single run is also
kept in the run's folder and attached to its MLflow run.

` + runArgumentHelp,
		Example: "  linklab report\n  linklab report treats --out treats.html",
		RunE: func(cmd *cobra.Command, args []string) error {
			records, err := a.findRuns(args)
			if err != nil {
				return err
			}
			path, err := a.report(cmd.Context(), records, out)
			if err != nil {
				return err
			}
			return a.print(map[string]string{"report": path}, func(w io.Writer) error {
				_, err := fmt.Fprintln(w, text.Line(path))
				return err
			})
		},
	}
	cmd.Flags().StringVar(&out, "out", "", "the file to write (default: report.html in the run's folder, or in the workspace for several runs)")
	return cmd
}

// report writes the page, and returns its path.
func (a *app) report(ctx context.Context, records []*record.Record, out string) (string, error) {
	inputs := inputsOf(records...)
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
		a.notef("the run's folder keeps no copy of the report: %v", err)
		return out, nil
	}
	return cmp.Or(out, kept), err
}

// keepReport stores a page with its one run, in MLflow too, or else in the workspace.
func (a *app) keepReport(ctx context.Context, records []*record.Record, fill func(io.Writer) error) (string, error) {
	if len(records) > 1 {
		path := filepath.Join(a.workspace, record.ReportFile)
		return path, a.writeOut(path, nil, fill)
	}
	path := filepath.Join(records[0].Dir, record.ReportFile)
	err := output.Replace(path, fill)
	if err == nil && a.isOwn(records[0]) {
		tracking.Attach(ctx, records[0], a.notef)
	}
	return path, err
}

// tryFindings leaves a report without patterns and predictions where they cannot be had.
// Reading a folder that someone sent must not start the commands that it names.
func (a *app) tryFindings(ctx context.Context, r *record.Record) {
	if found, err := record.ReadFindings(r.Dir); found != nil || err != nil {
		return
	}
	const without = "the report of %s has no patterns and predictions: %v"
	if !a.isOwn(r) && slices.ContainsFunc(r.Plugins, func(p record.Plugin) bool { return len(p.Command.Args) > 0 }) {
		a.notef(without, r.Run, "they would run its outside plugins; if you trust these, move the folder into "+a.runsDir())
	} else if err := a.findings(ctx, r); err != nil && ctx.Err() == nil {
		a.notef(without, r.Run, err)
	}
}

// isOwn reports whether a run is in this workspace.
func (a *app) isOwn(r *record.Record) bool {
	return realPath(filepath.Dir(r.Dir)) == realPath(a.runsDir())
}
