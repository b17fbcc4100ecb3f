package app

import (
	"context"
	"slices"
	"strconv"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
	"github.com/linklab/linklab/plugins/sdk/graph"
	"github.com/linklab/linklab/registry/datasets"
)

// ExplainRequest asks for a method's top patterns or, with a head and a tail, for the evidence for that pair.
type ExplainRequest struct {
	Query Query
	// Paths is the most paths to list for a feature.
	Paths int
	// Member is the one that explains a pair, from 0, or predict.AllMembers.
	Member int
	// Through names relations, of which each path that is listed must take one.
	Through []string
	// All asks for every feature of a pair, with its paths one by one, in place of a summary.
	All bool
	// Given names the options that the user set. Without "top" and "paths", a summary fits a screen.
	Given []string
}

func (r ExplainRequest) check() error {
	heads, tails := len(r.Query.Heads), len(r.Query.Tails)
	switch {
	case (heads == 0) != (tails == 0):
		return problem.New("a pair needs both --head and --tail; `linklab predict --head` lists a head's best tails")
	case heads > 1 || tails > 1:
		return problem.New("explain takes one --head and one --tail; `linklab predict --evidence 3` takes many")
	case heads == 0 && r.Through != nil:
		return problem.New("--through picks among the paths of a pair; give --head and --tail")
	case r.Paths < 0:
		return problem.New("--paths is a number of paths, not %d", r.Paths)
	}
	return nil
}

func (r ExplainRequest) inquiry() predict.Inquiry {
	inquiry := predict.Inquiry{Member: r.Member, Paths: r.Paths}
	if slices.Contains(r.Given, "top") {
		inquiry.Features = r.Query.limit()
	}
	if slices.Contains(r.Given, "paths") {
		inquiry.Lines = &r.Paths
	}
	return inquiry
}

// ExplainResult has one of its two fields.
type ExplainResult struct {
	Method *MethodExplanation
	Pair   *PairExplanation
}

// MethodExplanation is what a method has learned.
type MethodExplanation struct {
	ModelSummary
	Relations []Patterns `json:"relations"`
}

// Patterns lists the features that weigh most for a relation, and its most confident rules.
type Patterns struct {
	Relation string `json:"relation"`
	// Title is the relation, and Names has each pattern's name, as people are shown them.
	Title    string           `json:"-"`
	Names    []string         `json:"-"`
	Patterns []record.Pattern `json:"patterns"`
	// Coverage is that of the first predict.TopPatterns.
	Coverage metrics.Number `json:"coverage"`
	Rules    []graph.Rule   `json:"rules,omitempty"`
	// RuleNames has each rule as people are shown it.
	RuleNames []string `json:"-"`
}

// PairExplanation is why a method scores a pair as it does.
type PairExplanation struct {
	Method string  `json:"method"`
	Ratio  float64 `json:"ratio"`
	Prior  Prior   `json:"-"`
	predict.Explanation
}

// Explain answers with the same model as Predict.
func (a *App) Explain(ctx context.Context, request ExplainRequest) (result ExplainResult, err error) {
	if err := request.check(); err != nil {
		return result, err
	}
	if request.All && len(request.Query.Heads) == 0 {
		request.Query.Top = 0
	}
	err = a.withQuery(ctx, request.Query, nil, func(q *query) (err error) {
		if !request.Query.namesPair() {
			result.Method, err = q.explainMethod(ctx)
		} else {
			result.Pair, err = q.explainPair(ctx, request)
		}
		return err
	})
	return result, err
}

func (q *query) explainMethod(ctx context.Context) (*MethodExplanation, error) {
	predictor, err := q.ready(ctx)
	if err != nil {
		return nil, err
	}
	result := &MethodExplanation{ModelSummary: q.summary(predictor)}
	for _, relation := range q.relations {
		list, err := learnedFor(ctx, predictor, relation, q.request.limit())
		if err != nil {
			return nil, err
		}
		result.Relations = append(result.Relations, list)
	}
	rows := func(add func(...string)) error {
		header := []string{"relation", "pattern", "weight", "odds_ratio", "stability", "coverage"}
		if predictor.Members[0].ListsRules() {
			header = append(header, "confidence", "correct", "predicted")
		}
		add(header...)
		for _, list := range result.Relations {
			for _, p := range list.Patterns {
				cells := []string{list.Relation, featureCell(p.Name),
					exact(p.Weight), exact(p.OddsRatio), exact(p.Stability), exact(p.Coverage), "", "", ""}
				add(cells[:len(header)]...)
			}
			for _, r := range list.Rules {
				add(list.Relation, featureCell(r.Text), "", "", "", "",
					exact(metrics.Number(r.Confidence)), exact(metrics.Number(r.Correct)), exact(metrics.Number(r.Predicted)))
			}
		}
		return nil
	}
	return result, q.write(listing{rows: rows})
}

func featureCell(name string) string { return text.Cell(datasets.Unescaped(name)) }

// learnedFor lists a relation's patterns and its rules. Only a method that has rules may lack patterns.
func learnedFor(ctx context.Context, predictor *predict.Predictor, relation int32, limit int) (Patterns, error) {
	r, method := predictor.Relations[relation], predictor.Members[0]
	list := Patterns{Relation: r.Name, Title: r.Display(), Patterns: []record.Pattern{}, Coverage: metrics.Undefined()}
	var err error
	if method.Weighs() || !method.ListsRules() {
		list.Patterns, list.Coverage, err = predictor.Patterns(ctx, relation, limit)
		if err != nil {
			return list, err
		}
	}
	for _, pattern := range list.Patterns {
		list.Names = append(list.Names, predictor.PlainFeature(pattern.Name))
	}
	list.Rules, err = predictor.Rules(ctx, relation, limit)
	for _, rule := range list.Rules {
		list.RuleNames = append(list.RuleNames, predictor.PlainFeature(rule.Text))
	}
	return list, err
}

func (q *query) explainPair(ctx context.Context, request ExplainRequest) (*PairExplanation, error) {
	pair, err := q.pair()
	if err != nil {
		return nil, err
	}
	inquiry := request.inquiry()
	inquiry.Through, err = q.domain.RelationsCalled(request.Through)
	if err != nil {
		return nil, err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return nil, err
	}
	c, err := predictor.Explain(ctx, pair, inquiry)
	if err != nil {
		return nil, err
	}
	rows := func(add func(...string)) error {
		add("feature", "value", "contribution", "paths", "path")
		for i, f := range c.Contributions {
			paths := c.Full[i].Lines
			if len(paths) == 0 {
				paths = []string{""}
			}
			for _, path := range paths {
				add(featureCell(f.Feature), exact(f.Value), exact(f.Weight), strconv.FormatInt(f.Count, 10), text.Cell(path))
			}
		}
		return nil
	}
	ensemble := predictor.EnsembleOf(pair)
	result := &PairExplanation{predictor.Name, ensemble.Ratio(pair.Relation), q.prior(ensemble, pair.Relation), c}
	return result, q.write(listing{rows, func(add export.AddEdge) error { return addEvidence(c, add) }})
}

func addEvidence(c predict.Explanation, add export.AddEdge) error {
	add(c.Link, map[string]any{"role": "asked", "known": c.Known, "probability": c.Probability})
	added := map[record.Link]bool{}
	for _, f := range c.Contributions {
		for _, path := range f.Paths {
			for _, link := range path {
				if !added[link] {
					added[link] = true
					add(link, map[string]any{
						"role": "evidence", "known": true, "feature": f.Feature, "contribution": f.Weight,
					})
				}
			}
		}
	}
	return nil
}
