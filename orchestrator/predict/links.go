package predict

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Prediction is a pair with the ensemble's verdict on it.
type Prediction struct {
	graph.Triple
	model.Verdict
	Known bool
}

func likelierFirst(a, b Prediction) int {
	return cmp.Or(cmp.Compare(b.Merit(), a.Merit()), cmp.Compare(b.Score, a.Score), a.Compare(b.Triple))
}

// Filter says which predictions are wanted.
type Filter struct {
	// Top is their number; 0 means all.
	Top int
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

// Best finds the likeliest links of a scope. A symmetric link stands once.
func (p *Predictor) Best(ctx context.Context, scope Scope, filter Filter) ([]Prediction, error) {
	best := topK[Prediction]{top: filter.Top, compare: likelierFirst}
	for _, grid := range scope {
		err := p.scan(ctx, grid, func(f Prediction) {
			if filter.passes(f) && !p.mirrored(grid, f.Triple) && (filter.Known || !p.Refuted(f.Triple)) {
				best.add(f)
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return best.sorted(), nil
}

// mirrored reports whether the grid also holds a symmetric pair the other way round, which stands for both.
func (p *Predictor) mirrored(grid *graph.Grid, t graph.Triple) bool {
	if p.Canonical(t) == t || grid.AnchorsAreTails {
		return false
	}
	_, anchored := slices.BinarySearch(grid.Anchors, t.Tail)
	return anchored
}

// scan judges a grid tile by tile, but for the pairs of a node with itself.
func (p *Predictor) scan(ctx context.Context, grid *graph.Grid, visit func(Prediction)) error {
	if len(grid.Candidates) == 0 {
		return nil
	}
	if p.Members[0].Rerank > 0 {
		return p.scanShortlist(ctx, grid, visit)
	}
	for _, tile := range model.Chunks(graph.Pairs{Grid: grid}, p.tileRows()) {
		aggregate, err := p.Verdicts(ctx, p.Schema, tile)
		if err != nil {
			return err
		}
		for row := range tile.Len() {
			if t := tile.At(row); t.Head != t.Tail {
				visit(Prediction{t, aggregate.At(row), p.Known(t)})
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
		aggregate, err := p.Verdicts(ctx, p.Schema, chunk)
		if err != nil {
			return nil, err
		}
		for row := range chunk.Len() {
			verdicts = append(verdicts, aggregate.At(row))
		}
	}
	for i := range predictions {
		t := pairs.At(i)
		row, _ := list.Search(p.Canonical(t))
		predictions[i] = Prediction{t, verdicts[row], p.Known(t)}
	}
	return predictions, nil
}

// Apply drops the predictions that are not wanted and, if Top is set, keeps the likeliest.
func (s Filter) Apply(predictions []Prediction) []Prediction {
	predictions = slices.DeleteFunc(predictions, func(f Prediction) bool { return !s.passes(f) })
	if s.Top == 0 {
		return predictions
	}
	return (&topK[Prediction]{top: s.Top, compare: likelierFirst, items: predictions}).sorted()
}
