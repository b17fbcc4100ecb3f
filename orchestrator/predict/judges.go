package predict

import (
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/orchestrator/protocol"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// judges says which ensemble judges a pair.
type judges struct {
	// unlinked has the pairs of each cold ensemble.
	unlinked []protocol.Unlinked
	// links is nil for the task denoise, whose models judge the graph's own edges.
	links protocol.Links
	// scoresOnly has the main ensemble without probabilities, for the nodes without a link that no cold one suits.
	scoresOnly map[protocol.SplitKind]*model.Ensemble
}

func judgesOf(domain Domain, ensemble *model.Ensemble) (j judges, err error) {
	if domain.Protocol.Task == protocol.Denoise {
		return j, nil
	}
	for _, cold := range ensemble.Cold {
		unlinked, err := protocol.FindUnlinked(domain.Dataset, domain.Protocol, cold.Novelty)
		if err != nil {
			return j, err
		}
		j.unlinked = append(j.unlinked, unlinked)
	}
	j.scoresOnly = map[protocol.SplitKind]*model.Ensemble{}
	for _, kind := range []protocol.SplitKind{protocol.ColdBoth, protocol.ColdHead, protocol.ColdTail} {
		j.scoresOnly[kind] = ensemble.ScoresOnly(kind)
	}
	j.links, err = protocol.CountLinks(domain.Dataset, domain.Protocol)
	return j, err
}

// EnsembleOf gives the ensemble that judges a pair: the first cold one whose rows were like it, or else the main one.
// The main one gives no probability to a pair of a node without a link, unless it has learned from such nodes.
func (p *Predictor) EnsembleOf(pair graph.Triple) *model.Ensemble {
	if p.links == nil {
		return p.Ensemble
	}
	kind := p.links.KindOf(p.Oriented(pair))
	for i, unlinked := range p.unlinked {
		if unlinked.Has(pair) && (kind != protocol.ColdBoth || p.Cold[i].Kind == kind) {
			return p.Cold[i]
		}
	}
	if kind != "" && !slices.Contains(p.AlsoFor, kind) {
		return p.scoresOnly[kind]
	}
	return p.Ensemble
}

// Untrained names the ends without a link for whose sake a pair gets no probability, or is empty.
func (p *Predictor) Untrained(pair graph.Triple) protocol.SplitKind {
	if e := p.EnsembleOf(pair); e == p.scoresOnly[e.Kind] {
		return e.Kind
	}
	return ""
}

// judge gives the verdict on each of some pairs, by its row.
func (p *Predictor) judge(ctx context.Context, pairs graph.Pairs) (func(row int) model.Verdict, error) {
	ensembles := make([]*model.Ensemble, pairs.Len())
	for row := range ensembles {
		ensembles[row] = p.EnsembleOf(pairs.At(row))
	}
	aggregates, places := map[*model.Ensemble]*model.Aggregate{}, make([]int32, len(ensembles))
	for _, e := range ensembles {
		if aggregates[e] != nil {
			continue
		}
		own := narrow(pairs, func(row int) bool { return ensembles[row] == e }, places)
		aggregate, err := e.Verdicts(ctx, p.Schema, own)
		if err != nil {
			return nil, err
		}
		aggregates[e] = aggregate
	}
	return func(row int) model.Verdict { return aggregates[ensembles[row]].At(int(places[row])) }, nil
}

// narrow gives the least list or grid that has the wanted rows of some pairs, and writes their rows in it to places.
func narrow(pairs graph.Pairs, wanted func(row int) bool, places []int32) graph.Pairs {
	if pairs.Grid == nil {
		var list graph.Triples
		for row := range pairs.Len() {
			if wanted(row) {
				places[row] = int32(list.Len())
				list.Append(pairs.At(row))
			}
		}
		return graph.Pairs{List: list}
	}
	grid, width := *pairs.Grid, len(pairs.Grid.Candidates)
	hasAnchor, hasCandidate := make([]bool, len(grid.Anchors)), make([]bool, width)
	for row := range pairs.Len() {
		if wanted(row) {
			hasAnchor[row/width], hasCandidate[row%width] = true, true
		}
	}
	var anchorAt, candidateAt []int
	grid.Anchors, anchorAt = keepMarked(grid.Anchors, hasAnchor)
	grid.Candidates, candidateAt = keepMarked(grid.Candidates, hasCandidate)
	for row := range pairs.Len() {
		if wanted(row) {
			places[row] = int32(anchorAt[row/width]*len(grid.Candidates) + candidateAt[row%width])
		}
	}
	return graph.Pairs{Grid: &grid}
}

// keepMarked gives the marked nodes of a list, and the place among them of each.
func keepMarked(nodes []int32, marked []bool) (kept []int32, places []int) {
	for i, node := range nodes {
		places = append(places, len(kept))
		if marked[i] {
			kept = append(kept, node)
		}
	}
	return kept, places
}
