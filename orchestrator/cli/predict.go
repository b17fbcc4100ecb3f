package cli

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/protocol"
)

type predictOptions struct {
	questionOptions
	filter         predict.Filter
	pairs, against string
	path, closing  string
	beam           int
	keep           float64
	assemble       bool
}

const predictHelp = `Predict links with the final model: the chosen settings, trained on all known links.

Each link comes with the mean of the members' probabilities, their standard deviation, and how many
members vote for it. Probabilities are calibrated out of fold, and hold among all pairs that are not
known, if a fifth of the true links are among these; --ratio gives another prior. Links that the
dataset has are left out, unless --known or --pairs asks for them.

A model that ` + "`linklab export RUN model`" + ` saved needs no spec, data or cache. With --graph it scores
a newer graph, and --set then says how to read that.

With --path, whole chains are ranked by the product of their links' probabilities.

For the task denoise, every edge is scored and the least likely are dropped: as many as --keep or
--top says, or as are estimated from dataset.labels to be false. Edges labelled true stay, and those
labelled false go.`

func (a *app) predictCommand() *cobra.Command {
	var options predictOptions
	cmd := &cobra.Command{
		Use:   "predict SPEC|RUN|MODEL.zip",
		Short: "List the best new links, or clean a graph",
		Long:  predictHelp,
		Example: `  linklab predict spec.yaml --head Bupropion --top 10
  linklab predict spec.yaml --ratio 1:10 --min-votes 0.9 --min-probability 0.9 --top 0 --out discoveries.csv
  linklab predict model.zip --graph newer.tsv --head Bupropion
  linklab predict spec.yaml --pairs candidates.tsv
  linklab predict spec.yaml --path CtD/DaG --closing CbG --beam 10 --against known.tsv
  linklab predict denoise.yaml --keep 0.8 --out cleaned.tsv`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := options.check(cmd); err != nil {
				return err
			}
			options.otherInputs = []string{options.pairs, options.against}
			return a.ask(cmd, args[0], &options.questionOptions, func(ctx context.Context, q *question) error {
				return q.predict(ctx, cmd, options)
			})
		},
	}
	options.addFlags(cmd, "links")
	flags := cmd.Flags()
	flags.StringVar(&options.pairs, "pairs", "", "score the pairs in a `FILE` (head, [relation,] tail), in its order")
	flags.BoolVar(&options.filter.Known, "known", false, "list known links too, flagged")
	flags.Float64Var(&options.filter.MinVotes, "min-votes", 0, "the least share of the models that vote yes")
	flags.Float64Var(&options.filter.MinProbability, "min-probability", 0, "the least mean probability")
	flags.StringVar(&options.against, "against", "", "count the new links that the pairs in a `FILE` confirm")
	flags.StringVar(&options.path, "path", "", "rank chains along relations `R1/R2`; ^R follows one backwards")
	flags.StringVar(&options.closing, "closing", "", "the relation from a chain's first node to its last")
	flags.IntVar(&options.beam, "beam", 10, "how many next nodes each node of a chain is followed to")
	flags.Float64Var(&options.keep, "keep", 0, "denoise: the share of the edges to keep, or their number if above 1")
	flags.BoolVar(&options.assemble, "assemble", false, "denoise: sample a fresh graph from the scores of all pairs")
	return cmd
}

func (o predictOptions) check(cmd *cobra.Command) error {
	for name, share := range map[string]float64{"--min-votes": o.filter.MinVotes, "--min-probability": o.filter.MinProbability} {
		if !(share >= 0 && share <= 1) {
			return problem.New("%s is from 0 to 1, such as 0.9, not %v", name, share)
		}
	}
	if cmd.Flags().Changed("keep") && cmd.Flags().Changed("top") {
		return problem.New("--keep and --top both say how many edges stay; give one")
	}
	if o.beam < 1 {
		return problem.New("--beam is at least 1, not %d", o.beam)
	}
	if cmd.Flags().Changed("keep") && !(o.keep > 0) {
		return problem.New("--keep is a share such as 0.8 or a number of edges, not %v", o.keep)
	}
	return nil
}

// predict picks the kind of prediction, and refuses the flags that it would ignore.
func (q *question) predict(ctx context.Context, cmd *cobra.Command, o predictOptions) error {
	kind, flags, run := "a list of links", "head tail relation top known min-votes min-probability against ratio", q.predictLinks
	switch {
	case o.path != "":
		kind, flags, run = "--path", "path closing beam head top against ratio", q.predictChains
	case o.pairs != "":
		kind, flags = "--pairs", "pairs relation top known min-votes min-probability against ratio"
	case q.Protocol.Task == protocol.Denoise && o.head == "" && o.tail == "":
		kind, flags, run = "a cleaned graph", "keep top assemble", q.cleanGraph
	}
	for name := range strings.FieldsSeq("head tail relation top known min-votes min-probability against pairs path closing beam keep assemble ratio") {
		if cmd.Flags().Changed(name) && !slices.Contains(strings.Fields(flags), name) {
			return problem.New("--%s does not apply to %s", name, kind)
		}
	}
	return run(ctx, o)
}

func (q *question) needProbabilities(predictor *predict.Predictor, what string) error {
	if !predictor.Calibrated() {
		return problem.New("%s needs probabilities, and %s has no validation rows to be calibrated on; raise protocol.split.valid", what, predictor.Name)
	}
	return nil
}

func heading(predictor *predict.Predictor) string {
	return fmt.Sprintf("%s, ensemble of %d", predictor.Name, len(predictor.Members))
}
