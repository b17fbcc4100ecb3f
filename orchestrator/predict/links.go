package predict

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Prediction is a pair with the ensemble's verdict on it. It holds no pointer, so that [runs] can store it as it is.
type Prediction struct {
	graph.Triple
	Known bool
	model.Verdict
	// Lift is 0 unless it was asked for.
	Lift float64
}

// likelierFirst puts the predictions without a probability last.
func likelierFirst(a, b Prediction) int {
	if order := cmp.Compare(b.Probability, a.Probability); order != 0 {
		return order
	}
	if order := cmp.Compare(b.Score, a.Score); order != 0 {
		return order
	}
	return a.Compare(b.Triple)
}

// betterFirst is likelierFirst for predictions without lifts.
func betterFirst(a, b Prediction) int {
	if order := cmp.Compare(b.Lift, a.Lift); order != 0 {
		return order
	}
	return likelierFirst(a, b)
}

// Filter says which predictions are wanted.
type Filter struct {
	// Top is their number; 0 means all.
	Top int
	// Per is the end, if any, of which each node gets a list of its own.
	Per End
	// ByLift has a search rank by lift.
	ByLift bool
	// Known keeps the links that the dataset has, and in a search those that it labels false.
	Known bool
	// MinVotes is the least share of the members that call the pair a link.
	MinVotes, MinProbability float64
}

func (s Filter) passes(f Prediction) bool {
	const slack = 1e-9 // 0.9 of 10 members is 9
	return (s.Known || !f.Known) && float64(f.Votes) >= s.MinVotes*float64(f.Members)-slack &&
		(s.MinProbability == 0 || float64(f.Probability) >= s.MinProbability)
}

// Search finds the best links of a scope. A symmetric link stands once, or once in the list of each of its ends.
// If order is not nil, it has the nodes that get a list, and their lists come in that order.
func (p *Predictor) Search(
	ctx context.Context, scope Scope, filter Filter, order []int32, room Room,
) (Predictions, error) {
	if filter.ByLift {
		return p.searchByLift(ctx, scope, filter, order, room)
	}
	return p.search(ctx, scope, filter, order, room, nil)
}

// search gives the predictions their lifts, unless usual is nil.
func (p *Predictor) search(
	ctx context.Context, scope Scope, filter Filter, order []int32, room Room, usual *popularity,
) (Predictions, error) {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	best, failure := newLists(filter, order, room), error(nil)
	for _, grid := range scope {
		err := p.scan(ctx, grid, func(f Prediction) {
			if !filter.passes(f) || filter.Per == "" && p.mirrored(scope, f.Triple) || !filter.Known && p.Refuted(f.Triple) {
				return
			}
			if usual != nil {
				f.Lift = usual.lift(f)
			}
			if failure != nil {
				return
			}
			failure = best.add(f)
			if failure != nil {
				stop()
			}
		})
		if err := cmp.Or(failure, err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	return best.sorted()
}

// mirrored reports whether a scope also holds a symmetric pair the other way round, which stands for both.
func (p *Predictor) mirrored(scope Scope, t graph.Triple) bool {
	return p.Oriented(p.Canonical(t)) != t && slices.ContainsFunc(scope, func(grid *graph.Grid) bool {
		anchor, candidate := t.Tail, t.Head
		if grid.AnchorsAreTails {
			anchor, candidate = candidate, anchor
		}
		return grid.Relation == t.Relation && isAmong(grid.Anchors, anchor) && isAmong(grid.Candidates, candidate)
	})
}

func isAmong(sorted []int32, node int32) bool {
	_, found := slices.BinarySearch(sorted, node)
	return found
}

// scan judges a grid, or a reranker's shortlists in it.
func (p *Predictor) scan(ctx context.Context, grid *graph.Grid, visit func(Prediction)) error {
	if len(grid.Candidates) == 0 {
		return nil
	}
	if p.Members[0].Rerank > 0 {
		return p.scanShortlist(ctx, grid, visit)
	}
	return p.scanTiles(ctx, grid, visit)
}

// scanTiles judges a grid tile by tile, but for the pairs of a node with itself.
func (p *Predictor) scanTiles(ctx context.Context, grid *graph.Grid, visit func(Prediction)) error {
	for _, tile := range model.Chunks(graph.Pairs{Grid: grid}, p.tileRows()) {
		verdictOf, err := p.judge(ctx, tile)
		if err != nil {
			return err
		}
		for row := range tile.Len() {
			if t := tile.At(row); t.Head != t.Tail {
				visit(Prediction{Triple: t, Verdict: verdictOf(row), Known: p.Known(t)})
			}
		}
	}
	return nil
}

// Rate judges given pairs, and keeps their order.
func (p *Predictor) Rate(ctx context.Context, pairs graph.Triples) ([]Prediction, error) {
	predictions, canonical := make([]Prediction, pairs.Len()), make([]graph.Triple, pairs.Len())
	for i := range canonical {
		canonical[i] = p.Canonical(pairs.At(i))
	}
	list := graph.SortedSet(canonical)
	verdicts := make([]model.Verdict, 0, list.Len())
	for _, chunk := range model.Chunks(graph.Pairs{List: list}, p.tileRows()) {
		verdictOf, err := p.judge(ctx, chunk)
		if err != nil {
			return nil, err
		}
		for row := range chunk.Len() {
			verdicts = append(verdicts, verdictOf(row))
		}
	}
	for i := range predictions {
		t := pairs.At(i)
		row, _ := list.Search(p.Canonical(t))
		predictions[i] = Prediction{Triple: t, Verdict: verdicts[row], Known: p.Known(t)}
	}
	return predictions, nil
}

// Apply drops the predictions that are not wanted.
func (s Filter) Apply(predictions []Prediction) []Prediction {
	return slices.DeleteFunc(predictions, func(f Prediction) bool { return !s.passes(f) })
}

// Rank keeps the best of some predictions, as a search would.
func (s Filter) Rank(predictions []Prediction) Predictions {
	best := newLists(s, nil, Room{})
	for _, f := range predictions {
		_ = best.add(f) // only a file can fail
	}
	return best.take()
}
