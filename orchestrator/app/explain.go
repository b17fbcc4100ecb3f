package app

import (
	"context"
	"strconv"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/eval/metrics"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/orchestrator/record"
)

// ExplainRequest asks for a method's top patterns or, with a head and a tail, for the evidence for that pair.
type ExplainRequest struct {
	Query Query
	// Paths is the most paths to list for a feature.
	Paths int
	// Member is the one that explains a pair, from 0, or predict.Typical.
	Member int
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

// Patterns lists the features that weigh most for a relation.
type Patterns struct {
	Relation string           `json:"relation"`
	Patterns []record.Pattern `json:"patterns"`
	// Coverage is that of the first predict.TopPatterns.
	Coverage metrics.Number `json:"coverage"`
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
	if (request.Query.Head == "") != (request.Query.Tail == "") {
		return result, problem.New(
			"a pair needs both --head and --tail; `linklab predict --head` lists a head's best tails")
	}
	if request.Paths < 0 {
		return result, problem.New("--paths is a number of paths, not %d", request.Paths)
	}
	err = a.withQuery(ctx, request.Query, nil, func(q *query) (err error) {
		if q.head == nil {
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
		patterns, coverage, err := predictor.Patterns(ctx, relation, q.request.limit())
		if err != nil {
			return nil, err
		}
		result.Relations = append(result.Relations, Patterns{predictor.Relations[relation].Name, patterns, coverage})
	}
	rows := func(add func(...string)) error {
		add("relation", "pattern", "weight", "odds_ratio", "stability", "coverage")
		for _, list := range result.Relations {
			for _, p := range list.Patterns {
				add(list.Relation, text.Cell(p.Name),
					exact(p.Weight), exact(p.OddsRatio), exact(p.Stability), exact(p.Coverage))
			}
		}
		return nil
	}
	return result, q.write(listing{rows: rows})
}

func (q *query) explainPair(ctx context.Context, request ExplainRequest) (*PairExplanation, error) {
	pair, err := q.pair()
	if err != nil {
		return nil, err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return nil, err
	}
	c, err := predictor.Explain(ctx, pair, request.Member, request.Paths)
	if err != nil {
		return nil, err
	}
	rows := func(add func(...string)) error {
		add("feature", "value", "contribution", "paths", "path")
		for _, f := range c.Contributions {
			for i := range max(len(f.Paths), 1) {
				path := ""
				if i < len(f.Paths) {
					path = DescribePath(c.Head, f.Paths[i])
				}
				add(text.Cell(f.Feature), exact(f.Value), exact(f.Weight),
					strconv.FormatInt(f.Count, 10), text.Cell(path))
			}
		}
		return nil
	}
	result := &PairExplanation{predictor.Name, predictor.Ratio(pair.Relation), q.prior(predictor, pair.Relation), c}
	return result, q.write(listing{rows, func() *export.Network { return evidenceNetwork(c) }})
}

// DescribePath reads a chain of edges from a node on, or a single link that does not touch it.
func DescribePath(from record.Entity, path []record.Link) string {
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
		line += arrow + to.Label()
		from = to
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
					network.Add(link, map[string]any{
						"role": "evidence", "known": true, "feature": f.Feature, "contribution": f.Weight,
					})
				}
			}
		}
	}
	return network
}
