package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/predict"
)

type explainOptions struct {
	questionOptions
	paths, repeat int
}

func (a *app) explainCommand() *cobra.Command {
	var options explainOptions
	cmd := &cobra.Command{
		Use:   "explain SPEC|RUN|MODEL.zip [--head ID --tail ID]",
		Short: "Show a method's top patterns, or the evidence for one pair",
		Long: `Show what a method has learned, or why it scores a pair as it does.

Without a pair: the features of the highest mean weight, with their odds ratio (for a linear model),
their stability (the share of the final models that have them in their top 100) and the share of the
known links that have them.

With a pair: the ensemble's verdict, and the exact reasons of its most typical member: what each
feature adds to the score, and the paths behind it. An embedding shows the nearest known links.`,
		Example: `  linklab explain spec.yaml --top 20
  linklab explain spec.yaml --head Bupropion --tail "nicotine dependence"
  linklab explain RUN --head Bupropion --tail "nicotine dependence" --out evidence.graphml`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if (options.head == "") != (options.tail == "") {
				return problem.New("a pair needs both --head and --tail; `linklab predict --head` lists a head's best tails")
			}
			if options.paths < 0 {
				return problem.New("--paths is a number of paths, not %d", options.paths)
			}
			return a.ask(cmd, args[0], &options.questionOptions, func(ctx context.Context, q *question) error {
				if options.head == "" {
					return q.explainMethod(ctx)
				}
				return q.explainPair(ctx, options)
			})
		},
	}
	options.addFlags(cmd, "features")
	cmd.Flags().IntVar(&options.paths, "paths", 5, "the most paths to list for a feature")
	cmd.Flags().IntVar(&options.repeat, "repeat", predict.Typical, "the member of the ensemble, from 0, that explains a pair; -1 is the most typical")
	return cmd
}
