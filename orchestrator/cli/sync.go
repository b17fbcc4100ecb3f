package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/orchestrator/tracking"
)

func (a *app) syncCommand() *cobra.Command {
	var target tracking.Target
	cmd := &cobra.Command{
		Use:   "sync [RUN...]",
		Short: "Log to MLflow what it lacks of past runs",
		Long: `Logs the given runs, or all of the workspace, to MLflow. What is there already is not logged again.

A run goes to --uri, or else to its spec's tracking.uri, to MLFLOW_TRACKING_URI, or to the server
that it was first meant for.`,
		RunE: func(cmd *cobra.Command, names []string) error { return a.sync(cmd.Context(), names, target) },
	}
	cmd.Flags().StringVar(&target.URI, "uri", "", "address of the MLflow server")
	cmd.Flags().StringVar(&target.Experiment, "experiment", "", "name of the MLflow experiment")
	return cmd
}

func (a *app) sync(ctx context.Context, names []string, target tracking.Target) error {
	var records []*record.Record
	var unreadable error
	if len(names) == 0 {
		records, unreadable = record.List(a.runsDir())
	}
	for _, name := range names {
		r, err := record.Find(a.runsDir(), name)
		if err != nil {
			return err
		}
		records = append(records, r)
	}
	outcomes, err := tracking.Sync(ctx, records, target, a.notef)
	if err != nil {
		return err
	}
	if len(outcomes) > 0 && !slices.ContainsFunc(outcomes, func(o tracking.Outcome) bool { return o.Status != tracking.NoServer }) {
		return problem.New("no MLflow server is named: give --uri, or set MLFLOW_TRACKING_URI")
	}
	err = a.print(map[string]any{"runs": outcomes}, func(w io.Writer) error { return printOutcomes(w, outcomes) })
	if slices.ContainsFunc(outcomes, func(o tracking.Outcome) bool { return o.Status == tracking.Failed }) {
		err = errors.Join(err, errors.New("MLflow does not have all runs: start the server or give --uri, and sync again"))
	}
	return errors.Join(err, unreadable)
}

func printOutcomes(w io.Writer, outcomes []tracking.Outcome) error {
	if len(outcomes) == 0 {
		_, err := fmt.Fprintln(w, "no runs to log")
		return err
	}
	for _, o := range outcomes {
		if _, err := fmt.Fprintf(w, "%s  %-10s  %s\n", o.Run, o.Status, cmp.Or(o.Error, o.Link)); err != nil {
			return err
		}
	}
	return nil
}
