package cli

import (
	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
)

func (c *console) exportCommand() *cobra.Command {
	var request app.ExportRequest
	cmd := &cobra.Command{
		Use:   "export SPEC|RUN folds|pairs|scores|features|embeddings|model|trials|figures --out PATH",
		Short: "Write plain files for other tools",
		Long: `Write plain files for other tools, into a folder DIR/0, DIR/1, … for each repeat.

  folds       graph.tsv, and train.tsv, valid.tsv and test.tsv with labels
  pairs       graph.tsv, and pairs.tsv without labels, for a method that runs elsewhere
  scores      scores.tsv of the test rows; for the task rank, ranks.tsv
  features    features.tsv of all rows, zeros left out
  embeddings  for each table NAME.npy, its identifiers in NAME.tsv, and NAME.txt in word2vec's format
  model       the final model as one file, --out FILE.zip, for predict and explain

It takes one method under one condition: narrow the spec with --method and --set.
The scores of a run are those that it stored. All else that is not cached is computed.

Two more kinds come from a run's record, for all its methods and conditions:

  trials      trials.tsv: each candidate in each repeat, with its params and validation metrics
  figures     each plot of the report as NAME.svg, with its data in NAME.tsv`,
		Example: "  linklab export spec.yaml folds --out folds\n" +
			"  linklab export spec.yaml scores --method degree --out scores\n" +
			"  linklab export benchmark figures --out figures",
		Args: cobra.ExactArgs(2),
		ValidArgsFunction: func(cmd *cobra.Command, args []string, word string) ([]string, cobra.ShellCompDirective) {
			if len(args) == 0 {
				return specFiles(cmd, args, word)
			}
			return app.ExportKinds, cobra.ShellCompDirectiveNoFileComp
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Target.Name, request.Kind = args[0], args[1]
			result, err := c.app.Export(cmd.Context(), request)
			if err != nil {
				return err
			}
			what := text.Line(request.Out)
			if request.Kind != app.ExportModel {
				what = text.Count(len(result.Files), "file") + " under " + what
			}
			return c.print(result, wrote(request.Out, "wrote "+what))
		},
	}
	addTargetFlags(cmd, &request.Target)
	cmd.Flags().StringVar(&request.Out, "out", "", "the folder to write to, or the model's file")
	return cmd
}
