package rules

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/internal/number"
	"github.com/linklab/linklab/plugins/sdk"
	"github.com/linklab/linklab/plugins/sdk/npy"
)

// Score aggregates the rules that fire for each pair, and adds a little for the frequency of its nodes.
func (p *Params) Score(ctx context.Context, q *sdk.Query) ([]float32, error) {
	e, err := p.engineOf(q)
	if err != nil {
		return nil, err
	}
	scores := e.frequencies(q.Pairs, e.Aggregation.Frequency)
	return scores, e.tabulate(ctx, q, scoreLayout(e.Aggregation), scores)
}

func scoreLayout(g aggregation) *layout {
	return &layout{g, 1, 1, func(columns []float32, t *tally) { columns[0] += g.combine(t) }}
}

// pairFrequency is the sum of the frequencies of a pair's nodes, without its own edge.
func (e *engine) pairFrequency(pair sdk.Triple) float32 {
	_, isEdge := e.Find(pair)
	l, own := forward(pair.Relation), number.OneIf(isEdge && pair.Head != pair.Tail)
	return e.frequency(l, pair.Tail, own) + e.frequency(e.reverse(l), pair.Head, own)
}

// frequencies is pairFrequency for each pair, times a weight.
func (e *engine) frequencies(pairs sdk.Pairs, weight float32) []float32 {
	all, grid := make([]float32, pairs.Len()), pairs.Grid
	if grid == nil {
		for i := range all {
			all[i] = weight * e.pairFrequency(pairs.At(i))
		}
		return all
	}
	l, ofCandidates := e.labelOf(grid), make([]float32, len(grid.Candidates))
	for j, node := range grid.Candidates {
		ofCandidates[j] = e.frequency(l, node, 0)
	}
	for i, anchor := range grid.Anchors {
		row, ofAnchor := all[i*len(ofCandidates):][:len(ofCandidates)], e.frequency(e.reverse(l), anchor, 0)
		for j, frequency := range ofCandidates {
			row[j] = weight * (ofAnchor + frequency)
		}
		for _, node := range e.Partners(anchor, l) {
			if j, found := slices.BinarySearch(grid.Candidates, node); found {
				row[j] = weight * e.pairFrequency(grid.Triple(anchor, node))
			}
		}
	}
	return all
}

// measures are the columns of each kind of rule.
var measures = []string{"best confidence of", "noisy-or of", "log odds of", "log count of"}

// Transform gives the same few columns for each kind of rule. They do not depend on the chosen aggregation, and so
// mean the same in every fit.
func (p *Params) Transform(ctx context.Context, q *sdk.Query) ([]sdk.Block, error) {
	e, err := p.engineOf(q)
	if err != nil {
		return nil, err
	}
	g := p.defaultAggregation()
	g.Weights[dangling] = 1
	y := &layout{g, int(kinds), len(measures), func(columns []float32, t *tally) {
		// The odds are relative to a floor, so that a pair without rules has 0 and small confidences still differ.
		const floor = 1e-3
		combined := g.combine(t)
		columns[0], columns[1] = t.best[0], combined
		columns[2] = float32(math.Log1p(float64(combined/(1+floor-combined)) / floor))
		columns[3] = float32(math.Log1p(float64(t.count)))
	}}
	var names npy.Strings
	for _, kind := range kindNames {
		for _, measure := range measures {
			names.Append(measure + " " + kind + " rules")
		}
	}
	table := sdk.NewMatrix(q.Pairs.Len(), names.Len())
	return []sdk.Block{{Dense: &table, Columns: names}}, e.tabulate(ctx, q, y, table.Data)
}
