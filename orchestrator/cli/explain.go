package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/app"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/predict"
)

func (c *console) explainCommand() *cobra.Command {
	var request app.ExplainRequest
	cmd := &cobra.Command{
		Use:   "explain SPEC|RUN|MODEL.zip [--head ID --tail ID]",
		Short: "Show a method's top patterns, or the evidence for one pair",
		Long: `Show what a method has learned, or why it scores a pair as it does.

Without a pair: the features of the highest mean weight, with their odds ratio (for a linear model),
their stability (the share of the final models that have them in their top 100) and the share of the
known links that have them. A method with rules lists the most confident ones.

With a pair: the ensemble's verdict, and on one screen the features that add most to its score, with
the paths behind them. Paths that differ in one node are folded into a line, and those through hubs
come last. An embedding or a similarity method shows the nearest known links, and a method with rules
those that fired.`,
		Example: `  linklab explain spec.yaml --top 20
  linklab explain spec.yaml --head Bupropion --tail "nicotine dependence"
  linklab explain spec.yaml --head Bupropion --tail "nicotine dependence" --through binds
  linklab explain RUN --head Bupropion --tail "nicotine dependence" --out evidence.graphml`,
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: specFiles,
		RunE: func(cmd *cobra.Command, args []string) error {
			request.Query.Target.Name = args[0]
			request.Given = givenFlags(cmd)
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
				return printExplanation(w, result.Pair, request)
			})
		},
	}
	addQueryFlags(cmd, &request.Query, "features")
	flags := cmd.Flags()
	flags.BoolVar(&request.All, "all", false, "list every feature, and a pair's paths one by one")
	flags.IntVar(&request.Paths, "paths", 5, "the most paths to list for a feature")
	addThroughFlag(cmd, &request.Through)
	flags.IntVar(&request.Member, "repeat", predict.AllMembers,
		"one member of the ensemble, from 0, whose reasons to give; -1 is the mean of all")
	return cmd
}

func printPatterns(w io.Writer, e *app.MethodExplanation) error {
	for _, list := range e.Relations {
		_, _ = fmt.Fprintf(w, "%s for %s, mean of %s\n\n",
			text.Line(e.Method), text.Line(list.Title), text.Count(e.Members, "model"))
		if err := printWeights(w, list); err != nil {
			return err
		}
		if err := printRules(w, list); err != nil {
			return err
		}
	}
	return nil
}

func printWeights(w io.Writer, list app.Patterns) error {
	if len(list.Patterns) == 0 && !list.Coverage.Defined() {
		return nil
	}
	rows := [][]string{{"pattern", "weight", "odds ratio", "stability", "coverage"}}
	for i, p := range list.Patterns {
		stability, coverage := compare.Percent(p.Stability), compare.Percent(p.Coverage)
		rows = append(rows, []string{list.Names[i], rounded(p.Weight), rounded(p.OddsRatio), stability, coverage})
	}
	if err := text.Columns(w, "lrrrr", rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe top %d patterns cover %s of the known links.\n",
		predict.TopPatterns, compare.Percent(list.Coverage))
	return err
}

func printRules(w io.Writer, list app.Patterns) error {
	if len(list.Rules) == 0 {
		if len(list.Patterns) == 0 && !list.Coverage.Defined() {
			_, _ = fmt.Fprintln(w, "No rule was found.")
		}
		return nil
	}
	if len(list.Patterns) > 0 {
		_, _ = fmt.Fprintln(w)
	}
	rows := [][]string{{"confidence", "correct", "predicted", "rule"}}
	for i, r := range list.Rules {
		rows = append(rows, []string{
			fmt.Sprintf("%.3f", r.Confidence), fmt.Sprintf("%.0f", r.Correct), fmt.Sprintf("%.0f", r.Predicted),
			list.RuleNames[i],
		})
	}
	return text.Columns(w, "rrrl", rows)
}

func printExplanation(w io.Writer, c *app.PairExplanation, request app.ExplainRequest) error {
	judges := fmt.Sprintf("Model %d gives it the score", c.Member)
	if c.Member == predict.AllMembers {
		judges = "The mean score is"
	}
	lines := []string{
		c.Statement + "  (" + app.Novelty(c.Known, c.RestatedBy) + ")",
		fmt.Sprintf("probability %s ± %s, %d of %d models vote yes.",
			significant(c.Probability), significant(c.Spread), c.Votes, c.Members),
		priorNote(c.Prior), "", fmt.Sprintf("%s %.4g.", judges, c.Score),
	}
	shown := c.Summary
	if request.All {
		shown = predict.ByRole(c.Full)
	}
	lines = append(lines, reasonLines(shown, request.All)...)
	if len(shown) == 0 && request.Through != nil {
		lines = append(lines, "No path of the evidence goes through "+strings.Join(request.Through, " or ")+".")
	}
	if c.Bias.Defined() {
		rest := metrics.Number(c.Score) - c.Bias
		for _, reason := range shown {
			if reason.Weight.Defined() {
				rest -= reason.Weight
			}
		}
		lines = append(lines, "The rest:")
		if !request.All || request.Through != nil {
			lines = append(lines, reasonLine(rest, "", "all other features; --all lists them"))
		}
		lines = append(lines, reasonLine(c.Bias, "", "bias"))
	}
	for _, line := range lines {
		if _, err := fmt.Fprintln(w, text.Line(line)); err != nil {
			return err
		}
	}
	return nil
}

var roleHeadings = map[predict.Role]string{
	predict.For: "For the link:", predict.ThroughHubs: "For the link, through hubs:",
	predict.Resembling: "Known links that are like it:",
	predict.Against:    "Against the link:", predict.Unweighed: "Without a weight in the model:",
}

// reasonLines lists reasons under the headings of their roles. Paths speak for their feature, unless it is to be named.
func reasonLines(reasons []predict.Reason, named bool) (lines []string) {
	heading := ""
	for _, r := range reasons {
		own, paths, count := roleHeadings[r.Role], r.Lines, ""
		if r.Count > 0 && !r.Similar {
			count = text.Count(int(r.Count), "path")
		}
		if own != heading {
			heading = own
			lines = append(lines, heading)
		}
		first := r.Feature
		switch {
		case r.Rule:
			first += fmt.Sprintf("  (confidence %.3f)", r.Value)
		case len(paths) > 0 && !named && !r.Similar:
			first, paths = paths[0], paths[1:]
		case r.Value.Defined():
			first += fmt.Sprintf(" = %.4g", r.Value)
		}
		lines = append(lines, reasonLine(r.Weight, count, first))
		for _, path := range paths {
			lines = append(lines, reasonLine(metrics.Undefined(), "", path))
		}
	}
	return lines
}

func reasonLine(weight metrics.Number, count, words string) string {
	signed := ""
	if weight.Defined() {
		signed = fmt.Sprintf("%+.3f", weight)
	}
	return fmt.Sprintf("%8s %12s  %s", signed, count, words)
}
