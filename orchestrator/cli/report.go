package cli

import (
	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
)

func (c *console) reportCommand() *cobra.Command {
	var out string
	cmd := &cobra.Command{
		Use:   "report [RUN...]",
		Short: "Write an HTML page that tells what runs found",
		Long: `Write one HTML file that loads nothing, and print its path. The report of a single run is also
kept in the run's folder and attached to its MLflow run.

` + runArgumentHelp,
		Example: "  linklab report\n  linklab report treats --out treats.html",
		RunE: func(cmd *cobra.Command, args []string) error {
			result, err := c.app.Report(cmd.Context(), app.ReportRequest{Runs: args, Out: out})
			if err != nil {
				return err
			}
			return c.print(result, wrote(out, text.Line(result.Path)))
		},
	}
	cmd.Flags().StringVar(&out, "out", "",
		"the file to write (default: report.html in the run's folder, or in the workspace for several runs)")
	return cmd
}
