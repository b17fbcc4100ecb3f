package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/compare"
)

func (c *console) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "runs",
		Short: "List the workspace's runs, oldest first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			runs := c.app.Runs()
			return c.print(runs, func(w io.Writer) error { return compare.PrintRuns(w, runs) })
		},
	}
}
