package app

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Cleaning says which edges of a graph stay.
type Cleaning struct {
	ModelSummary
	Kept    int           `json:"kept"`
	Dropped int           `json:"dropped"`
	Edges   []DecidedLink `json:"edges,omitzero"`
	// Rows reads the graph's files again, and calls add with a header and then with each row and its decision.
	Rows func(add func(cells ...string)) error `json:"-"`
}

// DecidedLink is an edge with what becomes of it.
type DecidedLink struct {
	Link
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

func (q *query) cleanGraph(ctx context.Context, r PredictRequest) (PredictResult, error) {
	cut := predict.Cut{Keep: r.Keep}
	if r.gave("top") {
		cut.Top = r.Query.limit()
	}
	if err := q.domain.CheckCut(cut); err != nil && !r.Assemble {
		return PredictResult{}, err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return PredictResult{}, err
	}
	if r.Assemble {
		predictions, err := predictor.Assemble(ctx, cut)
		if err != nil {
			return PredictResult{}, err
		}
		return q.rankLinks(predictor, found{predictions: predictions}, Extras{})
	}
	decisions, err := predictor.Clean(ctx, cut)
	if err != nil {
		return PredictResult{}, err
	}
	result := &Cleaning{ModelSummary: q.summary(predictor)}
	result.Rows = func(add func(...string)) error { return q.listDecisions(ctx, decisions, add) }
	if r.ListEdges {
		result.Edges = make([]DecidedLink, 0, len(decisions))
	}
	for _, d := range decisions {
		if d.Keep {
			result.Kept++
		}
		if r.ListEdges {
			link := describe(predictor, d.Prediction, nil)
			result.Edges = append(result.Edges, DecidedLink{link, decision(d.Keep), reason(d)})
		}
	}
	result.Dropped = len(decisions) - result.Kept
	network := func() *export.Network { return q.keptNetwork(decisions) }
	return PredictResult{Cleaning: result}, q.write(listing{result.Rows, network})
}

func decision(keep bool) string {
	if keep {
		return "keep"
	}
	return "drop"
}

func reason(r predict.EdgeDecision) string {
	if r.Label != "" {
		return "labelled " + r.Label
	}
	return "scored"
}

// listDecisions gives every row of the user's files, as it was and with the decision on its edge.
func (q *query) listDecisions(ctx context.Context, decisions []predict.EdgeDecision, add func(...string)) error {
	headed := false
	return q.eachRow(ctx, func(row readers.Row) error {
		if !headed {
			add(slices.Concat(row.Header, unusedNames(row.Header, "score", "probability", "decision", "reason"))...)
			headed = true
		}
		verdict := []string{"", "", decision(true), "not a target relation"}
		at, decided := slices.BinarySearchFunc(decisions, q.domain.Edges.At(row.Edge), predict.EdgeDecision.Compare)
		if decided {
			r := decisions[at]
			verdict = []string{exact(r.Score), exact(r.Probability), decision(r.Keep), reason(r)}
		}
		add(slices.Concat(row.Cells, verdict)...)
		return nil
	})
}

// eachRow visits the rows of the graph's files or, if it came with a saved model, its edges.
func (q *query) eachRow(ctx context.Context, visit func(readers.Row) error) error {
	if q.source != nil {
		return readers.Restream(ctx, *q.source, q.domain.Dataset, visit)
	}
	header := []string{"head", "relation", "tail"}
	for i := range q.domain.Edges.Len() {
		link := q.domain.Link(q.domain.Edges.At(i))
		cells := []string{link.Head.ID, link.Relation, link.Tail.ID}
		if err := visit(readers.Row{Header: header, Cells: cells, Edge: i}); err != nil {
			return err
		}
	}
	return nil
}

// unusedNames keeps our columns apart from the user's.
func unusedNames(header []string, names ...string) []string {
	for i := range names {
		for slices.ContainsFunc(header, func(name string) bool { return strings.EqualFold(name, names[i]) }) {
			names[i] = "linklab_" + names[i]
		}
	}
	return names
}

func (q *query) keptNetwork(decisions []predict.EdgeDecision) *export.Network {
	network := export.NewNetwork()
	for _, r := range decisions {
		if r.Keep {
			attributes := map[string]any{"score": r.Score, "probability": r.Probability, "reason": reason(r)}
			network.Add(q.domain.Link(r.Triple), attributes)
		}
	}
	return network
}
