package cli

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

func (a *app) runsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "runs",
		Short: "List the workspace's runs, oldest first",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			records, err := record.List(a.runsDir())
			switch {
			case err != nil:
				a.notef("%v", err)
			case len(records) == 0:
				a.notef("no runs in %s; `linklab run SPEC` makes one", a.runsDir())
			}
			runs := compare.Summarize(records)
			return a.print(runs, func(w io.Writer) error { return compare.PrintRuns(w, runs) })
		},
	}
}
