package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/compare"
)

func (c *console) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "runs [RUN...]",
		Short: "List the workspace's runs, oldest first, or the named ones",
		RunE: func(_ *cobra.Command, args []string) error {
			runs, err := c.app.Runs(args...)
			if err != nil {
				return err
			}
			return c.print(runs, func(w io.Writer) error { return compare.PrintRuns(w, runs) })
		},
	}
}
