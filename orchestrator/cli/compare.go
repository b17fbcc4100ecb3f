package cli

import (
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/record"
)

const runArgumentHelp = `RUN is a run's identifier or its start, a spec's name (its latest run), or a run's folder.
Without one, the latest run is taken.`

func (a *app) compareCommand() *cobra.Command {
	var format, out string
	var names []string
	cmd := &cobra.Command{
		Use:   "compare [RUN...]",
		Short: "Set the results of runs side by side",
		Long: `Print one table for each condition: means, 95% intervals, and each method's paired difference
to the best. Runs with different test rows are shown, but not paired.

` + runArgumentHelp,
		Example: "  linklab compare\n  linklab compare treats treats-boost --metrics auprc,f1 --format latex",
		RunE: func(_ *cobra.Command, args []string) error {
			records, err := a.findRuns(args)
			if err != nil {
				return err
			}
			sections, err := compare.Sections(records...)
			if err != nil {
				return err
			}
			document := compare.Document{Records: records, Sections: sections, Metrics: names}
			if why := document.Unpaired(); why != "" && format == "csv" {
				a.notef("%s", why)
			}
			write := func(w io.Writer) error { return document.Print(w, format) }
			if out == "" {
				return a.print(document.Data(), write)
			}
			if err := a.writeOut(out, inputsOf(records...), write); err != nil {
				return err
			}
			return a.print(document.Data(), func(io.Writer) error { return nil })
		},
	}
	cmd.Flags().StringVar(&format, "format", "text", "one of "+strings.Join(compare.Formats, ", "))
	cmd.Flags().StringSliceVar(&names, "metrics", nil, "the metrics to show, such as auroc,f1")
	cmd.Flags().StringVar(&out, "out", "", "write the tables to this file")
	return cmd
}

// findRuns opens each named run once, or the latest if none is named.
func (a *app) findRuns(names []string) ([]*record.Record, error) {
	if len(names) == 0 {
		names = []string{""}
	}
	var records []*record.Record
	for _, name := range names {
		r, err := record.Find(a.runsDir(), name)
		if err != nil {
			return nil, err
		}
		if !slices.ContainsFunc(records, func(other *record.Record) bool { return other.Run == r.Run }) {
			records = append(records, r)
		}
	}
	return records, nil
}
