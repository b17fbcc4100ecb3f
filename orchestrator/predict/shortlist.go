package predict

import (
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// shortlist lists the pairs of a grid that the members would rerank, and the known ones.
// A reranker has learned only from such pairs, and was measured only on them.
func (p *Predictor) shortlist(ctx context.Context, grid *graph.Grid) (graph.Triples, error) {
	var pairs []graph.Triple
	add := func(anchor, candidate int32) {
		if !isAmong(grid.Candidates, candidate) {
			return
		}
		pairs = append(pairs, grid.Triple(anchor, candidate))
		if p.Relations[grid.Relation].Symmetric && isAmong(grid.Anchors, candidate) && isAmong(grid.Candidates, anchor) {
			pairs = append(pairs, grid.Triple(candidate, anchor))
		}
	}
	typed := p.Protocol.Candidates == protocol.TypedCandidates
	// The anchors of a scope's grid all have the same candidates.
	tile := *ranking.Grids(p.Schema, grid.Relation, grid.Anchors, grid.AnchorsAreTails, typed)[0]
	width := len(tile.Candidates)
	for anchors := range slices.Chunk(grid.Anchors, max(p.tileRows()/max(width, 1), 1)) {
		tile.Anchors = anchors
		scores := make([]float32, len(anchors)*width)
		if err := p.Members[0].FirstScore(ctx, graph.Pairs{Grid: &tile}, scores); err != nil {
			return graph.Triples{}, err
		}
		for i, anchor := range anchors {
			var settled []int
			for at, candidate := range tile.Candidates {
				if candidate == anchor {
					settled = append(settled, at)
				} else if p.Known(grid.Triple(anchor, candidate)) {
					settled = append(settled, at)
					add(anchor, candidate)
				}
			}
			for _, at := range ranking.Best(scores[i*width:][:width], settled, p.Members[0].Rerank) {
				add(anchor, tile.Candidates[at])
			}
		}
	}
	return graph.SortedSet(pairs), nil
}

func (p *Predictor) scanShortlist(ctx context.Context, grid *graph.Grid, visit func(Prediction)) error {
	pairs, err := p.shortlist(ctx, grid)
	if err != nil {
		return err
	}
	predictions, err := p.Rate(ctx, pairs)
	for _, f := range predictions {
		visit(f)
	}
	return err
}
