package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/compare"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

type patternList struct {
	Relation string           `json:"relation"`
	Patterns []record.Pattern `json:"patterns"`
	// Coverage is that of the top 100.
	Coverage metrics.Number `json:"coverage"`
}

func (q *question) explainMethod(ctx context.Context) error {
	predictor, err := q.ready(ctx)
	if err != nil {
		return err
	}
	var lists []patternList
	for _, relation := range q.relations {
		list := patternList{Relation: predictor.Relations[relation].Name}
		if list.Patterns, list.Coverage, err = predictor.Patterns(ctx, relation, q.options.limit()); err != nil {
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
	document := struct {
		modelSummary
		Relations []patternList `json:"relations"`
	}{q.summary(predictor), lists}
	return q.answer(document, listing{rows: rows}, nil, func(w io.Writer) error {
		for _, list := range lists {
			if err := printPatterns(w, predictor, list); err != nil {
				return err
			}
		}
		return nil
	})
}

func printPatterns(w io.Writer, predictor *predict.Predictor, list patternList) error {
	_, _ = fmt.Fprintf(w, "%s for %s, mean of %s\n\n", text.Line(predictor.Name), text.Line(list.Relation), text.Count(len(predictor.Members), "model"))
	rows := [][]string{{"pattern", "weight", "odds ratio", "stability", "coverage"}}
	for _, p := range list.Patterns {
		rows = append(rows, []string{p.Name, rounded(p.Weight), rounded(p.OddsRatio), compare.Percent(p.Stability), compare.Percent(p.Coverage)})
	}
	if err := text.Columns(w, "lrrrr", rows); err != nil {
		return err
	}
	_, err := fmt.Fprintf(w, "\nThe top %d patterns cover %s of the known links.\n", predict.TopPatterns, compare.Percent(list.Coverage))
	return err
}
