package predict

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// draw is a pair with a random key. The largest keys are a weighted sample (Efraimidis and Spirakis 2006).
type draw struct {
	Prediction
	key float64
}

func largerKey(a, b draw) int { return cmp.Or(cmp.Compare(b.key, a.key), a.Compare(b.Triple)) }

// Assemble samples a fresh graph from the matrix of scores, as NetGAN and CELL do: an edge for each
// node, then further pairs until there are as many as cut says, by default as many as there were.
// Each draw is in proportion to the pair's score or, where scores can be negative, to its odds.
func (p *Predictor) Assemble(ctx context.Context, cut Cut) ([]Prediction, error) {
	scope, err := p.Everything(p.Targets())
	if err != nil {
		return nil, err
	}
	edges := cut.count(p.targetEdges().Len())
	byScore, byOdds := newAssembly(p, edges), newAssembly(p, edges)
	signed := p.Logits
	for _, grid := range scope {
		err := p.scan(ctx, grid, func(f Prediction) {
			signed = signed || f.Score < 0
			if !signed {
				byScore.offer(grid, f, f.Score)
			}
			byOdds.offer(grid, f, float64(f.Probability/(1-f.Probability)))
		})
		if err != nil {
			return nil, err
		}
	}
	if signed {
		return byOdds.sample(edges), nil
	}
	return byScore.sample(edges), nil
}

type assembly struct {
	predictor *Predictor
	random    *rand.Rand
	// own has each node's draw among its pairs, and rest the draws among all pairs.
	own  map[int32]draw
	rest topK[draw]
}

func newAssembly(p *Predictor, edges int) *assembly {
	return &assembly{
		predictor: p, random: rand.New(rand.NewPCG(uint64(p.Seed), 0)),
		own: map[int32]draw{}, rest: topK[draw]{top: max(edges, 1), compare: largerKey},
	}
}

func (a *assembly) offer(grid *graph.Grid, f Prediction, weight float64) {
	if !(weight > 0) || a.predictor.mirrored(Scope{grid}, f.Triple) {
		return
	}
	for _, node := range [2]int32{f.Head, f.Tail} {
		if key := weight / a.random.ExpFloat64(); key > a.own[node].key {
			a.own[node] = draw{f, key}
		}
	}
	a.rest.add(draw{f, weight / a.random.ExpFloat64()})
}

func (a *assembly) sample(edges int) []Prediction {
	chosen := map[graph.Triple]Prediction{}
	for _, d := range a.own {
		chosen[d.Triple] = d.Prediction
	}
	for _, d := range a.rest.sorted() {
		if len(chosen) < edges {
			chosen[d.Triple] = d.Prediction
		}
	}
	var predictions []Prediction
	for _, f := range chosen {
		predictions = append(predictions, f)
	}
	slices.SortFunc(predictions, likelierFirst)
	return predictions
}
