package predict

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// EdgeDecision is what becomes of an edge.
type EdgeDecision struct {
	Prediction
	// Labelled says that the user labelled the edge or a twin of it. The label then decides.
	Labelled, Keep bool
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
	edges := p.targetEdges()
	decisions := make([]EdgeDecision, 0, edges.Len())
	const ratedAtOnce = 1 << 18
	for _, chunk := range model.Chunks(graph.Pairs{List: edges}, ratedAtOnce) {
		predictions, err := p.Rate(ctx, chunk.List)
		if err != nil {
			return nil, err
		}
		for _, f := range predictions {
			isTrue, labelled := protocol.LabelOf(p.Dataset, f.Triple)
			decisions = append(decisions, EdgeDecision{f, labelled, isTrue})
		}
	}
	var open []*EdgeDecision
	kept := 0
	for i, r := range decisions {
		if r.Keep {
			kept++
		} else if !r.Labelled {
			open = append(open, &decisions[i])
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
