package cli

import (
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/linklab/linklab/orchestrator/app"
)

// addOptionFlags adds the flags of every command that may run stages.
func addOptionFlags(cmd *cobra.Command, o *app.Options) {
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Sets, "set", nil, "change a key of the spec, as `key=value`; may be repeated")
	flags.IntVarP(&o.Jobs, "jobs", "j", 0, "the number of cores to use (default: all)")
}

// addTargetFlags adds the flags of the commands that use one method of a spec or of a past run.
func addTargetFlags(cmd *cobra.Command, t *app.Target) {
	addOptionFlags(cmd, &t.Options)
	cmd.Flags().StringVar(&t.Method, "method", "", "the method to use, if the spec has several")
}

// addQueryFlags adds the flags that predict and explain share.
func addQueryFlags(cmd *cobra.Command, q *app.Query, items string) {
	addTargetFlags(cmd, &q.Target)
	flags := cmd.Flags()
	flags.StringArrayVar(&q.Heads, "head", nil, "an `entity`, by identifier or by name")
	flags.StringArrayVar(&q.Tails, "tail", nil, "an `entity`, by identifier or by name")
	flags.StringVar(&q.Relation, "relation", "", "one of the target relations (default: all that fit)")
	flags.IntVar(&q.Top, "top", 20, "the number of "+items+" to list; 0 lists all")
	flags.StringVar(&q.Out, "out", "",
		"write to a `FILE`: .tsv, .csv for a spreadsheet, .graphml for Cytoscape, or - for TSV on standard output")
	flags.StringVar(&q.Ratio, "ratio", "", "give probabilities at this ratio of true to false pairs, such as `1:10`")
	flags.StringVar(&q.Graph, "graph", "", "with a saved model: score the graph in this `FILE` in place of its own")
	flags.BoolVar(&q.Trust, "trust", false, "let a saved model run its commands and load its pickles")
}

func addThroughFlag(cmd *cobra.Command, relations *[]string) {
	cmd.Flags().StringArrayVar(relations, "through", nil, "list only paths that take this `RELATION`; may be repeated")
}

// givenFlags names the flags that the user set.
func givenFlags(cmd *cobra.Command) (names []string) {
	cmd.Flags().Visit(func(flag *pflag.Flag) { names = append(names, flag.Name) })
	return names
}

func addDatasetFlag(cmd *cobra.Command, sets *[]string) {
	cmd.Flags().StringArrayVar(sets, "set", nil, "give a key of the spec's dataset, as `key=value`; may be repeated")
}

func specFiles(*cobra.Command, []string, string) ([]string, cobra.ShellCompDirective) {
	return []string{"yaml", "yml"}, cobra.ShellCompDirectiveFilterFileExt
}
