package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/discover"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/metrics"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

type explainOptions struct {
	questionOptions
	paths, repeat int
}

func (a *app) explainCommand() *cobra.Command {
	var options explainOptions
	cmd := &cobra.Command{
		Use:   "explain SPEC|RUN [--head ID --tail ID]",
		Short: "Show a method's top patterns, or the evidence for one pair",
		Long: `Show what a method has learned, or why it scores a pair as it does.

Without a pair: the features of the highest mean weight, with their odds ratio (for a linear model),
their stability (the share of the repeats that have them in their top 100) and the share of the test
positives that have them.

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
	cmd.Flags().IntVar(&options.repeat, "repeat", discover.Typical, "the repeat, from 0, whose model explains a pair; -1 is the most typical")
	return cmd
}

type patternList struct {
	Relation string           `json:"relation"`
	Patterns []record.Pattern `json:"patterns"`
	// Coverage is that of the top 100.
	Coverage metrics.Number `json:"coverage"`
}

func (q *question) explainMethod(ctx context.Context) error {
	panel, err := q.panel(ctx)
	if err != nil {
		return err
	}
	var lists []patternList
	for _, relation := range q.relations {
		list := patternList{Relation: panel.Relations[relation].Name}
		if list.Patterns, list.Coverage, err = panel.Patterns(ctx, relation, q.options.limit()); err != nil {
			return err
		}
		lists = append(lists, list)
	}
	rows := func(add func(...string)) error {
		add("relation", "pattern", "weight", "odds_ratio", "stability", "coverage")
		for _, list := range lists {
			for _, p := range list.Patterns {
				add(list.Relation, text.Cell(p.Name), exact(p.Weight), exact(p.OddsRatio), exact(p.Stability), exact(p.Coverage))
			}
		}
		return nil
	}
	document := map[string]any{"method": panel.Cell.Method, "members": len(panel.Members), "relations": lists}
	return q.answer(document, listing{rows: rows}, nil, func(w io.Writer) error {
		for _, list := range lists {
			if err := printPatterns(w, panel, list); err != nil {
				return err
			}
		}
		return nil
	})
}

func printPatterns(w io.Writer, panel *discover.Panel, list patternList) error {
	_, _ = fmt.Fprintf(w, "%s for %s, mean of %s\n\n", text.Line(panel.Cell.Method), text.Line(list.Relation), text.Count(len(panel.Members), "model"))
	rows := [][]string{{"pattern", "weight", "odds ratio", "stability", "coverage"}}
	for _, p := range list.Patterns {
		rows = append(rows, []string{p.Name, rounded(p.Weight), rounded(p.OddsRatio), compare.Percent(p.Stability), compare.Percent(p.Coverage)})
	}
	if err := text.Columns(w, "lrrrr", rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe top %d patterns cover %s of the test positives.\n", discover.TopPatterns, compare.Percent(list.Coverage))
	return err
}

func (q *question) explainPair(ctx context.Context, options explainOptions) error {
	pair, err := q.pair()
	if err != nil {
		return err
	}
	if repeats := len(q.Cell.Trials); options.repeat < discover.Typical || options.repeat >= repeats {
		return problem.New("--repeat is from 0 to %d, not %d", repeats-1, options.repeat)
	}
	panel, err := q.panel(ctx)
	if err != nil {
		return err
	}
	c, err := panel.Explain(ctx, pair, options.repeat, options.paths)
	if err != nil {
		return err
	}
	rows := func(add func(...string)) error {
		add("feature", "value", "contribution", "paths", "path")
		for _, f := range c.Contributions {
			for i := range max(len(f.Paths), 1) {
				path := ""
				if i < len(f.Paths) {
					path = describePath(c.Head, f.Paths[i])
				}
				add(text.Cell(f.Feature), exact(f.Value), exact(f.Weight), strconv.FormatInt(f.Count, 10), text.Cell(path))
			}
		}
		return nil
	}
	document := struct {
		Method string  `json:"method"`
		Ratio  float64 `json:"ratio"`
		discover.Case
	}{panel.Cell.Method, panel.Ratio(pair.Relation), c}
	return q.answer(document, listing{rows, func() *export.Network { return evidenceNetwork(c) }}, nil, func(w io.Writer) error {
		return printCase(w, c, document.Ratio, q.options.limit())
	})
}

// pair is the one triple that --head, --tail and --relation name.
func (q *question) pair() (sdk.Triple, error) {
	var fitting []sdk.Triple
	var names []string
	for _, relation := range q.relations {
		if one := []int32{relation}; len(q.relations) == 1 || (q.Fits(*q.head, one, false) && q.Fits(*q.tail, one, true)) {
			fitting, names = append(fitting, sdk.Triple{Head: *q.head, Relation: relation, Tail: *q.tail}), append(names, q.Relations[relation].Name)
		}
	}
	if len(fitting) == 0 {
		head, tail := q.Entity(*q.head), q.Entity(*q.tail)
		return sdk.Triple{}, problem.New("no target relation leads from the type %s (%s) to %s (%s); swap --head and --tail, or name others",
			head.Type, head.Label(), tail.Type, tail.Label())
	} else if len(fitting) > 1 {
		return sdk.Triple{}, problem.New("%s could join the two; pick one with --relation: %s", text.Count(len(fitting), "relation"), strings.Join(names, ", "))
	}
	if _, err := q.Around(*q.head, false, []int32{fitting[0].Relation}); err != nil {
		return sdk.Triple{}, err
	}
	_, err := q.Around(*q.tail, true, []int32{fitting[0].Relation})
	return fitting[0], err
}

func printCase(w io.Writer, c discover.Case, ratio float64, features int) error {
	lines := []string{
		describePath(c.Head, []record.Link{c.Link}) + "  (" + novelty(c.Known) + ")",
		fmt.Sprintf("probability %s ± %s, %d of %d models vote yes. %s", rounded(c.Probability), rounded(c.Spread), c.Votes, c.Members, ratioNote(ratio)),
		"", fmt.Sprintf("The model of repeat %d gives it the score %.4g:", c.Repeat, c.Score),
	}
	shown := discover.Foremost(c.Contributions, features)
	rest := metrics.Number(c.Score) - c.Bias
	for _, f := range shown {
		line := fmt.Sprintf("%9s  %s", signed(f.Weight), f.Feature)
		if f.Weight.Defined() {
			rest, line = rest-f.Weight, line+fmt.Sprintf(" = %.4g", f.Value)
		}
		if f.Count > 0 {
			line += fmt.Sprintf("  (%d in all)", f.Count)
		}
		lines = append(lines, line)
		for _, path := range f.Paths {
			lines = append(lines, strings.Repeat(" ", 13)+describePath(c.Head, path))
		}
	}
	if hidden := len(c.Contributions) - len(shown); hidden > 0 && rest.Defined() {
		lines = append(lines, fmt.Sprintf("%9s  %s", signed(rest), text.Count(hidden, "other feature")))
	}
	if c.Bias.Defined() {
		lines = append(lines, fmt.Sprintf("%9s  baseline", signed(c.Bias)))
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

// describePath reads a chain of edges from a node on, or a single link that does not touch it.
func describePath(from record.Entity, path []record.Link) string {
	if len(path) == 0 {
		return ""
	}
	if len(path) == 1 {
		from = path[0].Head
	}
	line := from.Label()
	for _, link := range path {
		arrow, to := " -"+link.Relation+"-> ", link.Tail
		if link.Head.ID != from.ID {
			arrow, to = " <-"+link.Relation+"- ", link.Head
		}
		if link.Symmetric {
			arrow = " -" + link.Relation + "- "
		}
		line, from = line+arrow+to.Label(), to
	}
	return line
}

func evidenceNetwork(c discover.Case) *export.Network {
	network := export.NewNetwork()
	network.Add(c.Link, map[string]any{"role": "asked", "known": c.Known, "probability": c.Probability})
	added := map[record.Link]bool{}
	for _, f := range c.Contributions {
		for _, path := range f.Paths {
			for _, link := range path {
				if !added[link] {
					added[link] = true
					network.Add(link, map[string]any{"role": "evidence", "known": true, "feature": f.Feature, "contribution": f.Weight})
				}
			}
		}
	}
	return network
}
