package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/orchestrator/predict"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func (q *question) cleanGraph(ctx context.Context, o predictOptions) error {
	cut := predict.Cut{Keep: o.keep}
	if o.topGiven {
		cut.Top = o.limit()
	}
	if err := q.CheckCut(cut); err != nil && !o.assemble {
		return err
	}
	predictor, err := q.ready(ctx)
	if err != nil {
		return err
	}
	if o.assemble {
		findings, err := predictor.Assemble(ctx, cut)
		if err != nil {
			return err
		}
		return q.answerLinks(predictor, findings, nil)
	}
	decisions, err := predictor.Clean(ctx, cut)
	if err != nil {
		return err
	}
	kept := 0
	for _, r := range decisions {
		if r.Keep {
			kept++
		}
	}
	file := listing{
		rows:    func(add func(...string)) error { return q.listDecisions(ctx, decisions, add) },
		network: func() *export.Network { return q.keptNetwork(decisions) },
	}
	document := cleanResult{modelSummary: q.summary(predictor), Kept: kept, Dropped: len(decisions) - kept}
	if q.app.json && o.out == "" {
		document.Edges = describeDecisions(predictor, decisions)
	}
	q.quiet()
	q.app.notef("%s: kept %d of %s. %s", heading(predictor), kept, text.Count(len(decisions), "edge"), q.ratioNote(predictor, q.relations...))
	return q.answer(document, file, nil, file.print)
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
func (q *question) listDecisions(ctx context.Context, decisions []predict.EdgeDecision, add func(...string)) error {
	headed := false
	return q.eachRow(ctx, func(row readers.Row) error {
		if !headed {
			add(slices.Concat(row.Header, unusedNames(row.Header, "score", "probability", "decision", "reason"))...)
			headed = true
		}
		verdict := []string{"", "", decision(true), "not a target relation"}
		if at, ruled := slices.BinarySearchFunc(decisions, q.Edges.At(row.Edge), predict.EdgeDecision.Compare); ruled {
			r := decisions[at]
			verdict = []string{exact(r.Score), exact(r.Probability), decision(r.Keep), reason(r)}
		}
		add(slices.Concat(row.Cells, verdict)...)
		return nil
	})
}

// eachRow visits the rows of the graph's files or, if it came with a saved model, its edges.
func (q *question) eachRow(ctx context.Context, visit func(readers.Row) error) error {
	if q.source != nil {
		return readers.Restream(ctx, *q.source, q.Dataset, visit)
	}
	header := []string{"head", "relation", "tail"}
	for i := range q.Edges.Len() {
		link := q.Link(q.Edges.At(i))
		if err := visit(readers.Row{Header: header, Cells: []string{link.Head.ID, link.Relation, link.Tail.ID}, Edge: i}); err != nil {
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

func (q *question) keptNetwork(decisions []predict.EdgeDecision) *export.Network {
	network := export.NewNetwork()
	for _, r := range decisions {
		if r.Keep {
			network.Add(q.Link(r.Triple), map[string]any{"score": r.Score, "probability": r.Probability, "reason": reason(r)})
		}
	}
	return network
}

// cleanResult is what predict gives under --json for a cleaned graph.
type cleanResult struct {
	modelSummary
	Kept    int           `json:"kept"`
	Dropped int           `json:"dropped"`
	Edges   []decidedLink `json:"edges,omitzero"`
}

type decidedLink struct {
	predictedLink
	Decision string `json:"decision"`
	Reason   string `json:"reason"`
}

func describeDecisions(p *predict.Predictor, decisions []predict.EdgeDecision) []decidedLink {
	edges := make([]decidedLink, len(decisions))
	for i, r := range decisions {
		edges[i] = decidedLink{describe(p, r.Prediction, nil), decision(r.Keep), reason(r)}
	}
	return edges
}
