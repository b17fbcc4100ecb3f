package app

import (
	"context"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/registry/datasets/readers"
)

// Cleaning says which edges of a graph stay.
type Cleaning struct {
	ModelSummary
	Kept    int `json:"kept"`
	Dropped int `json:"dropped"`
	// Edges are put into words one by one, as there may be millions.
	Edges iter.Seq2[DecidedLink, error] `json:"-"`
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
		return q.rankLinks(predictor, found{predictions: predict.Each(predictions)}, Extras{})
	}
	decisions, err := predictor.Clean(ctx, cut)
	if err != nil {
		return PredictResult{}, err
	}
	result := &Cleaning{ModelSummary: q.summary(predictor)}
	result.Rows = func(add func(...string)) error { return q.listDecisions(ctx, decisions, add) }
	result.Edges = func(visit func(DecidedLink, error) bool) {
		for _, d := range decisions {
			if !visit(DecidedLink{describe(predictor, d.Prediction, nil), decision(d.Keep), reason(d)}, nil) {
				return
			}
		}
	}
	for _, d := range decisions {
		if d.Keep {
			result.Kept++
		}
	}
	result.Dropped = len(decisions) - result.Kept
	return PredictResult{Cleaning: result}, q.write(listing{result.Rows, q.keptNetwork(decisions)})
}

func decision(keep bool) string {
	if keep {
		return "keep"
	}
	return "drop"
}

func reason(r predict.EdgeDecision) string {
	if r.Labelled {
		return "labelled " + strconv.FormatBool(r.Keep)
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

func (q *query) keptNetwork(decisions []predict.EdgeDecision) export.Network {
	return func(add export.AddEdge) error {
		for _, r := range decisions {
			if r.Keep {
				add(q.domain.Link(r.Triple), map[string]any{"score": r.Score, "probability": r.Probability, "reason": reason(r)})
			}
		}
		return nil
	}
}
