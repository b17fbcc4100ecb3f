package predict

import (
	"context"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// EnsembleOf gives the ensemble that judges a pair: the first cold one whose rows were like it, or else the main one.
func (p *Predictor) EnsembleOf(pair graph.Triple) *model.Ensemble {
	for i, unlinked := range p.unlinked {
		if unlinked.Has(pair) {
			return p.Cold[i]
		}
	}
	return p.Ensemble
}

// judge gives the verdict on each of some pairs, by its row.
func (p *Predictor) judge(ctx context.Context, pairs graph.Pairs) (func(row int) model.Verdict, error) {
	aggregates := map[*model.Ensemble]*model.Aggregate{}
	byRow := make([]*model.Aggregate, pairs.Len())
	for row := range byRow {
		e := p.EnsembleOf(pairs.At(row))
		if aggregates[e] == nil {
			aggregate, err := e.Verdicts(ctx, p.Schema, pairs)
			if err != nil {
				return nil, err
			}
			aggregates[e] = aggregate
		}
		byRow[row] = aggregates[e]
	}
	return func(row int) model.Verdict { return byRow[row].At(row) }, nil
}

// Unforeseen counts the nodes at one end of some predictions that have no link, where no cold ensemble judged them.
func (p *Predictor) Unforeseen(predictions []Prediction, end End) (int, error) {
	unlinked, err := protocol.FindUnlinked(p.Dataset, p.Protocol, protocol.Novelty{Kind: end.ColdKind()})
	if err != nil {
		return 0, err
	}
	nodes := map[int32]bool{}
	for _, f := range predictions {
		// The pair of a node with itself asks about that node alone, whichever ends count.
		alone := graph.Triple{Head: end.Of(f.Triple), Relation: f.Relation, Tail: end.Of(f.Triple)}
		if unlinked.Has(alone) && unlinked.Has(f.Triple) && p.EnsembleOf(f.Triple) == p.Ensemble {
			nodes[alone.Head] = true
		}
	}
	return len(nodes), nil
}

// ColdKind is the split that holds out the nodes at this end.
func (e End) ColdKind() protocol.SplitKind {
	if e == Head {
		return protocol.ColdHead
	}
	return protocol.ColdTail
}
