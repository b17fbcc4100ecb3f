package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/text"
	"github.com/linklab/linklab/orchestrator/discover"
	"github.com/linklab/linklab/orchestrator/export"
	"github.com/linklab/linklab/registry/datasets/readers"
)

func (q *question) cleanGraph(ctx context.Context, o predictOptions) error {
	cut := discover.Cut{Keep: o.keep}
	if o.topGiven {
		cut.Top = o.limit()
	}
	if err := q.CheckCut(cut); err != nil && !o.assemble {
		return err
	}
	panel, err := q.panel(ctx)
	if err != nil {
		return err
	}
	if o.assemble {
		findings, err := panel.Assemble(ctx, cut)
		if err != nil {
			return err
		}
		return q.answerLinks(panel, findings, nil)
	}
	rulings, err := panel.Clean(ctx, cut)
	if err != nil {
		return err
	}
	kept := 0
	for _, r := range rulings {
		if r.Keep {
			kept++
		}
	}
	file := listing{
		rows:    func(add func(...string)) error { return q.listRulings(ctx, rulings, add) },
		network: func() *export.Network { return q.keptNetwork(rulings) },
	}
	ratio := panel.Ratio(q.relations[0])
	document := map[string]any{"method": panel.Cell.Method, "members": len(panel.Members), "ratio": ratio, "kept": kept, "dropped": len(rulings) - kept}
	if q.app.json && o.out == "" {
		document["edges"] = q.describeRulings(rulings)
	}
	q.session.display.Close()
	q.app.notef("%s: kept %d of %s. %s", heading(panel), kept, text.Count(len(rulings), "edge"), q.ratiosNote(panel))
	return q.answer(document, file, nil, file.print)
}

func decision(keep bool) string {
	if keep {
		return "keep"
	}
	return "drop"
}

func reason(r discover.Ruling) string {
	if r.Label != "" {
		return "labelled " + r.Label
	}
	return "scored"
}

// listRulings gives every row of the user's files, as it was and with the ruling on its edge.
func (q *question) listRulings(ctx context.Context, rulings []discover.Ruling, add func(...string)) error {
	headed := false
	return readers.Restream(ctx, q.Cell.Dataset, q.Dataset, func(row readers.Row) error {
		if !headed {
			add(slices.Concat(row.Header, unusedNames(row.Header, "score", "probability", "decision", "reason"))...)
			headed = true
		}
		verdict := []string{"", "", decision(true), "not a target relation"}
		if at, ruled := slices.BinarySearchFunc(rulings, q.Edges.At(row.Edge), discover.Ruling.Compare); ruled {
			r := rulings[at]
			verdict = []string{exact(r.Score), exact(r.Probability), decision(r.Keep), reason(r)}
		}
		add(slices.Concat(row.Cells, verdict)...)
		return nil
	})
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

func (q *question) keptNetwork(rulings []discover.Ruling) *export.Network {
	network := export.NewNetwork()
	for _, r := range rulings {
		if r.Keep {
			network.Add(q.Link(r.Triple), map[string]any{"score": r.Score, "probability": r.Probability, "reason": reason(r)})
		}
	}
	return network
}

func (q *question) describeRulings(rulings []discover.Ruling) []any {
	type ruledLink struct {
		predictedLink
		Decision string `json:"decision"`
		Reason   string `json:"reason"`
	}
	edges := make([]any, len(rulings))
	for i, r := range rulings {
		edges[i] = ruledLink{q.describe(r.Finding, nil), decision(r.Keep), reason(r)}
	}
	return edges
}
