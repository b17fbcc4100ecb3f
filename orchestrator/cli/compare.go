package cli

import (
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
)

const runArgumentHelp = `RUN is a run's identifier or its start, a spec's name (its latest run), or a run's folder.
Without one, the latest run is taken.`

func (c *console) compareCommand() *cobra.Command {
	var request app.CompareRequest
	cmd := &cobra.Command{
		Use:   "compare [RUN...]",
		Short: "Set the results of runs side by side",
		Long: `Print one table for each condition: means, 95% intervals, and each method's paired difference
to the best. Runs with different test rows are shown, but not paired.

--by dataset prints one table of methods by datasets instead, with mean ranks and a Friedman test.

` + runArgumentHelp,
		Example: "  linklab compare\n  linklab compare treats treats-boost --metrics auprc,f1 --format latex\n" +
			"  linklab compare benchmark --by dataset --reference complex --format latex",
		RunE: func(_ *cobra.Command, args []string) error {
			request.Runs = args
			document, err := c.app.Compare(request)
			if err != nil {
				return err
			}
			return c.print(document.Data(), func(w io.Writer) error {
				if request.Out != "" {
					return nil
				}
				return document.Print(w, request.Format)
			})
		},
	}
	cmd.Flags().StringVar(&request.Format, "format", "text", "one of "+strings.Join(compare.Formats, ", "))
	cmd.Flags().StringSliceVar(&request.Metrics, "metrics", nil, "the metrics to show, such as auroc,f1")
	cmd.Flags().StringVar(&request.Out, "out", "", "write the tables to this file")
	cmd.Flags().StringVar(&request.By, "by", "", "dataset: one table of methods by datasets")
	cmd.Flags().StringVar(&request.Reference, "reference", "", "in that table, test each method against this one")
	return cmd
}
