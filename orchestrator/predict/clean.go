package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// EdgeDecision is what becomes of an edge.
type EdgeDecision struct {
	Prediction
	// Label is "true" or "false" if the user labelled the edge or a twin of it. The label then decides.
	Label string
	Keep  bool
}

// Cut says how many edges stay. The zero value leaves that to an estimate from the labels.
type Cut struct {
	// Keep is a share of the edges if it is at most 1, and otherwise their number.
	Keep float64
	// Top is their number, where Keep is not set.
	Top int
}

// count is the number of edges that stay: all, for the zero value.
func (c Cut) count(edges int) int {
	switch {
	case c.Keep > 1:
		return int(min(c.Keep, float64(edges)))
	case c.Keep > 0:
		return int(math.Round(c.Keep * float64(edges)))
	}
	return min(cmp.Or(c.Top, edges), edges)
}

func (d Domain) targetEdges() (edges graph.Triples) {
	for _, relation := range d.Targets() {
		from, to := d.Edges.Span(relation)
		for i := from; i < to; i++ {
			edges.Append(d.Edges.At(i))
		}
	}
	return edges
}

// Clean decides on every edge of the target relations, in their sorted order.
func (p *Predictor) Clean(ctx context.Context, cut Cut) ([]EdgeDecision, error) {
	if err := p.CheckCut(cut); err != nil {
		return nil, err
	}
	predictions, err := p.Rate(ctx, p.targetEdges())
	if err != nil {
		return nil, err
	}
	decisions := make([]EdgeDecision, len(predictions))
	var open []*EdgeDecision
	kept := 0
	for i, f := range predictions {
		r := &decisions[i]
		r.Prediction = f
		switch isTrue, labelled := protocol.LabelOf(p.Dataset, f.Triple); {
		case !labelled:
			open = append(open, r)
		case isTrue:
			r.Label, r.Keep = "true", true
			kept++
		default:
			r.Label = "false"
		}
	}
	stay := cut.count(len(decisions)) - kept
	if cut == (Cut{}) && len(open) > 0 {
		share, err := p.falseShare(open)
		if err != nil {
			return nil, err
		}
		p.Notef("by the labelled edges, an estimated %.1f%% of the others are false; "+
			"--keep overrules that", 100*share)
		stay = int(math.Round((1 - share) * float64(len(open))))
	}
	slices.SortFunc(open, func(a, b *EdgeDecision) int { return likelierFirst(a.Prediction, b.Prediction) })
	for _, r := range open[:min(len(open), max(stay, 0))] {
		r.Keep = true
	}
	return decisions, nil
}
