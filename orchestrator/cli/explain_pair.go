package cli

import (
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk"
)

func (q *question) explainPair(ctx context.Context, options explainOptions) error {
	pair, err := q.pair()
	if err != nil {
		return err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return err
	}
	c, err := predictor.Explain(ctx, pair, options.repeat, options.paths)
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
		predict.Explanation
	}{predictor.Name, predictor.Ratio(pair.Relation), c}
	return q.answer(document, listing{rows, func() *export.Network { return evidenceNetwork(c) }}, nil, func(w io.Writer) error {
		return printExplanation(w, c, q.ratioNote(predictor, pair.Relation), q.options.limit())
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

func printExplanation(w io.Writer, c predict.Explanation, ratioNote string, features int) error {
	lines := []string{
		describePath(c.Head, []record.Link{c.Link}) + "  (" + novelty(c.Known, c.RestatedBy) + ")",
		fmt.Sprintf("probability %s ± %s, %d of %d models vote yes. %s", rounded(c.Probability), rounded(c.Spread), c.Votes, c.Members, ratioNote),
		"", fmt.Sprintf("Model %d gives it the score %.4g:", c.Member, c.Score),
	}
	shown := predict.Foremost(c.Contributions, features)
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

func evidenceNetwork(c predict.Explanation) *export.Network {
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
