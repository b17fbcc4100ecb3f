package cli

import (
	"github.com/spf13/cobra"

	"github.com/linklab/linklab/orchestrator/app"
)

const predictHelp = `Predict links with the final model: the chosen settings, trained on all known links.

Each link comes with the mean of the members' probabilities, their standard deviation, and how many
members vote for it. Probabilities are calibrated out of fold, and hold among all pairs that are not
known, if a fifth of the true links are among these; --ratio gives another prior. Links that the
dataset has are left out, unless --known or --pairs asks for them.

For a shortlist, name the candidates with --heads and --tails, or repeat --head and --tail. A name
that is not found gets a marked row. --per gives each head or each tail its own list, --rank-by lift
keeps popular nodes from filling every list, and --evidence adds the reasons.

A model that ` + "`linklab export RUN model`" + ` saved needs no spec, data or cache. With --graph it scores
a newer graph, and --set then says how to read that.

With --path, whole chains are ranked by the product of their links' probabilities.

For the task denoise, every edge is scored and the least likely are dropped: as many as --keep or
--top says, or as are estimated from dataset.labels to be false. Edges labelled true stay, and those
labelled false go.`

func (c *console) predictCommand() *cobra.Command {
	var request app.PredictRequest
	cmd := &cobra.Command{
		Use:   "predict SPEC|RUN|MODEL.zip",
		Short: "List the best new links, or clean a graph",
		Long:  predictHelp,
		Example: `  linklab predict spec.yaml --head Bupropion --top 10
  linklab predict spec.yaml --tails diseases.txt --per tail --rank-by lift --evidence 3 --out shortlist.csv
  linklab predict spec.yaml --ratio 1:10 --min-votes 0.9 --min-probability 0.9 --top 0 --out discoveries.csv
  linklab predict model.zip --graph newer.tsv --head Bupropion
  linklab predict spec.yaml --pairs candidates.tsv
  linklab predict spec.yaml --path CtD/DaG --closing CbG --beam 10 --against known.tsv
  linklab predict denoise.yaml --keep 0.8 --out cleaned.tsv`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Query.Target.Name = args[0]
			request.Given = givenFlags(cmd)
			result, err := c.app.Predict(cmd.Context(), request)
			if err != nil {
				return err
			}
			if result.Cleaning != nil {
				return c.printCleaning(request.Query, result.Cleaning)
			}
			return c.printRanking(request.Query, result.Ranking)
		},
	}
	addPredictFlags(cmd, &request)
	return cmd
}

func addPredictFlags(cmd *cobra.Command, request *app.PredictRequest) {
	addQueryFlags(cmd, &request.Query, "links")
	flags := cmd.Flags()
	flags.StringVar(&request.Query.HeadList, "heads", "", "a `FILE` with a head's identifier or name on each line")
	flags.StringVar(&request.Query.TailList, "tails", "", "a `FILE` with a tail's identifier or name on each line")
	flags.StringVar(&request.Per, "per", "", "list the --top links for each `head|tail`")
	flags.StringVar(&request.RankBy, "rank-by", app.ByProbability,
		"probability, or lift: the probability over the usual one of the link's ends")
	flags.IntVar(&request.Evidence, "evidence", 0, "give the `N` best paths that speak for each link")
	addThroughFlag(cmd, &request.Through)
	flags.StringVar(&request.Pairs, "pairs", "", "score the pairs in a `FILE` (head, [relation,] tail), in its order")
	flags.BoolVar(&request.Known, "known", false, "list known links too, flagged")
	flags.Float64Var(&request.MinVotes, "min-votes", 0, "the least share of the models that vote yes")
	flags.Float64Var(&request.MinProbability, "min-probability", 0, "the least mean probability")
	flags.StringVar(&request.Against, "against", "", "count the new links that the pairs in a `FILE` confirm")
	flags.StringVar(&request.Path, "path", "", "rank chains along relations `R1/R2`; ^R follows one backwards")
	flags.StringVar(&request.Closing, "closing", "", "the relation from a chain's first node to its last")
	flags.IntVar(&request.Beam, "beam", 10, "how many next nodes each node of a chain is followed to")
	flags.Float64Var(&request.Keep, "keep", 0, "denoise: the share of the edges to keep, or their number if above 1")
	flags.BoolVar(&request.Assemble, "assemble", false, "denoise: sample a fresh graph from the scores of all pairs")
}
