package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/tracking"
)

func (c *console) syncCommand() *cobra.Command {
	var request app.SyncRequest
	cmd := &cobra.Command{
		Use:   "sync [RUN...]",
		Short: "Log to MLflow what it lacks of past runs",
		Long: `Logs the given runs, or all of the workspace, to MLflow. What is there already is not logged again.

A run goes to --uri, or else to its spec's tracking.uri, to MLFLOW_TRACKING_URI, or to the server
that it was first meant for.`,
		RunE: func(cmd *cobra.Command, names []string) error {
			request.Runs = names
			result, err := c.app.Sync(cmd.Context(), request)
			if result == nil {
				return err
			}
			return errors.Join(c.print(result, func(w io.Writer) error { return printOutcomes(w, result.Runs) }), err)
		},
	}
	cmd.Flags().StringVar(&request.Server.URI, "uri", "", "address of the MLflow server")
	cmd.Flags().StringVar(&request.Server.Experiment, "experiment", "", "name of the MLflow experiment")
	return cmd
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
