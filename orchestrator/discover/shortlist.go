package discover

import (
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/eval/ranking"
	"github.com/linklab/linklab/orchestrator/experiment"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/orchestrator/stages"
	"github.com/linklab/linklab/plugins/sdk"
)

func (p *Panel) reranks() bool {
	return !slices.ContainsFunc(p.Members, func(m *experiment.Member) bool { return m.Method.Rerank == 0 })
}

// shortlist lists the pairs of a grid that some member would rerank, and the known ones.
// A reranker has learned only from such pairs, and was measured only on them.
func (p *Panel) shortlist(ctx context.Context, grid *sdk.Grid) (sdk.Triples, error) {
	var pairs []sdk.Triple
	add := func(anchor, candidate int32) {
		if _, wanted := slices.BinarySearch(grid.Candidates, candidate); !wanted {
			return
		}
		pairs = append(pairs, grid.Triple(anchor, candidate))
		if _, anchored := slices.BinarySearch(grid.Anchors, candidate); anchored && p.Relations[grid.Relation].Symmetric {
			pairs = append(pairs, grid.Triple(candidate, anchor))
		}
	}
	tile := *grid
	tile.Candidates = ranking.Candidates(p.Schema, grid.Relation, grid.AnchorsAreTails, p.Cell.Protocol.Candidates == protocol.TypedCandidates)
	width := len(tile.Candidates)
	for anchors := range slices.Chunk(grid.Anchors, max(p.tileRows()/max(width, 1), 1)) {
		tile.Anchors = anchors
		scores, err := p.scoresBy(ctx, sdk.Pairs{Grid: &tile}, (*stages.Model).FirstScore)
		if err != nil {
			return sdk.Triples{}, err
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
			for member, m := range p.Members {
				for _, at := range ranking.Best(scores[member][i*width:][:width], settled, m.Method.Rerank) {
					add(anchor, tile.Candidates[at])
				}
			}
		}
	}
	return sdk.SortedSet(pairs), nil
}

func (p *Panel) sweepShortlist(ctx context.Context, grid *sdk.Grid, visit func(Finding)) error {
	pairs, err := p.shortlist(ctx, grid)
	if err != nil {
		return err
	}
	findings, err := p.Rate(ctx, pairs)
	for _, f := range findings {
		visit(f)
	}
	return err
}
