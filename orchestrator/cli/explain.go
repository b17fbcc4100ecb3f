package cli

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

func (c *console) explainCommand() *cobra.Command {
	var request app.ExplainRequest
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
			request.Query.Target.Name = args[0]
			result, err := c.app.Explain(cmd.Context(), request)
			if err != nil {
				return err
			}
			if result.Method != nil {
				return c.printAnswer(request.Query, result.Method, nil, func(w io.Writer) error {
					return printPatterns(w, result.Method)
				})
			}
			return c.printAnswer(request.Query, result.Pair, nil, func(w io.Writer) error {
				return printExplanation(w, result.Pair, cmp.Or(request.Query.Top, math.MaxInt))
			})
		},
	}
	addQueryFlags(cmd, &request.Query, "features")
	cmd.Flags().IntVar(&request.Paths, "paths", 5, "the most paths to list for a feature")
	cmd.Flags().IntVar(&request.Member, "repeat", predict.Typical,
		"the member of the ensemble, from 0, that explains a pair; -1 is the most typical")
	return cmd
}

func printPatterns(w io.Writer, e *app.MethodExplanation) error {
	for _, list := range e.Relations {
		_, _ = fmt.Fprintf(w, "%s for %s, mean of %s\n\n",
			text.Line(e.Method), text.Line(list.Relation), text.Count(e.Members, "model"))
		rows := [][]string{{"pattern", "weight", "odds ratio", "stability", "coverage"}}
		for _, p := range list.Patterns {
			stability, coverage := compare.Percent(p.Stability), compare.Percent(p.Coverage)
			rows = append(rows, []string{p.Name, rounded(p.Weight), rounded(p.OddsRatio), stability, coverage})
		}
		if err := text.Columns(w, "lrrrr", rows); err != nil {
			return err
		}
		_, err := fmt.Fprintf(w, "\nThe top %d patterns cover %s of the known links.\n",
			predict.TopPatterns, compare.Percent(list.Coverage))
		if err != nil {
			return err
		}
	}
	return nil
}

func printExplanation(w io.Writer, c *app.PairExplanation, features int) error {
	lines := []string{
		app.DescribePath(c.Head, []record.Link{c.Link}) + "  (" + app.Novelty(c.Known, c.RestatedBy) + ")",
		fmt.Sprintf("probability %s ± %s, %d of %d models vote yes. %s",
			rounded(c.Probability), rounded(c.Spread), c.Votes, c.Members, priorNote(c.Prior)),
		"", fmt.Sprintf("Model %d gives it the score %.4g:", c.Member, c.Score),
	}
	shown := predict.Foremost(c.Contributions, features)
	rest := metrics.Number(c.Score) - c.Bias
	for _, f := range shown {
		line := fmt.Sprintf("%9s  %s", signed(f.Weight), f.Feature)
		if f.Weight.Defined() {
			rest -= f.Weight
			line += fmt.Sprintf(" = %.4g", f.Value)
		}
		if f.Count > 0 {
			line += fmt.Sprintf("  (%d in all)", f.Count)
		}
		lines = append(lines, line)
		for _, path := range f.Paths {
			lines = append(lines, strings.Repeat(" ", 13)+app.DescribePath(c.Head, path))
		}
	}
	if hidden := len(c.Contributions) - len(shown); hidden > 0 && rest.Defined() {
		lines = append(lines, fmt.Sprintf("%9s  %s", signed(rest), text.Count(hidden, "other feature")))
	}
	if c.Bias.Defined() {
		lines = append(lines, fmt.Sprintf("%9s  bias", signed(c.Bias)))
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(w, text.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

func signed(n metrics.Number) string {
	if !n.Defined() {
		return ""
	}
	return fmt.Sprintf("%+.4f", n)
}
