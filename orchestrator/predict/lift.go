package predict

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/sdk/graph"
)

// A pair's lift is its probability over the usual one of its ends. A node's usual probability is the mean over its
// pairs that are not known, so it is high for a drug that the model proposes for everything.
const (
	// leastUsual is the share of the relation's mean probability below which no pair's usual one falls. Otherwise a
	// hopeless pair of two nodes that have only more hopeless ones would lead.
	leastUsual = 0.1
	// A relation of more than averagedPairs has its means taken over a fixed sample of each node's partners, of at
	// least leastPartners.
	averagedPairs, leastPartners = 1_000_000, 500
	// mostAveraged bounds the nodes from whose means that of their relation comes.
	mostAveraged = 500
)

// popularity has the usual probabilities of some nodes, and each relation's.
type popularity struct {
	schema    *graph.Schema
	nodes     map[place]float64
	relations map[int32]float64
}

// place is a node at one end of a relation. A symmetric relation has heads only.
type place struct {
	node, relation int32
	isTail         bool
}

func (u *popularity) placeOf(node, relation int32, isTail bool) place {
	return place{node, relation, isTail && !u.schema.Relations[relation].Symmetric}
}

func (u *popularity) lift(f Prediction) float64 {
	head, tail := u.nodes[u.placeOf(f.Head, f.Relation, false)], u.nodes[u.placeOf(f.Tail, f.Relation, true)]
	return float64(f.Probability) / max((head+tail)/2, leastUsual*u.relations[f.Relation], math.SmallestNonzeroFloat32)
}

// popularityIn finds the usual probabilities of the anchors and the candidates of some grids. Each depends on the model
// and its graph alone, so a pair has one lift however it is asked for.
func (p *Predictor) popularityIn(ctx context.Context, scope Scope) (*popularity, error) {
	u := &popularity{p.Schema, map[place]float64{}, map[int32]float64{}}
	for _, grid := range scope {
		if _, done := u.relations[grid.Relation]; !done {
			if err := p.averageRelation(ctx, u, grid.Relation); err != nil {
				return nil, err
			}
		}
		if err := p.averageNodes(ctx, u, grid.Relation, grid.Anchors, grid.AnchorsAreTails); err != nil {
			return nil, err
		}
		if err := p.averageNodes(ctx, u, grid.Relation, grid.Candidates, !grid.AnchorsAreTails); err != nil {
			return nil, err
		}
	}
	return u, nil
}

// averageRelation takes the mean over the nodes of the relation's smaller side.
func (p *Predictor) averageRelation(ctx context.Context, u *popularity, relation int32) error {
	nodes, areTails := p.starts(Hop{relation, false}), false
	if tails := p.starts(Hop{relation, true}); len(tails) < len(nodes) {
		nodes, areTails = tails, true
	}
	nodes = evenSample(nodes, mostAveraged)
	err := p.averageNodes(ctx, u, relation, nodes, areTails)
	for _, node := range nodes {
		u.relations[relation] += u.nodes[u.placeOf(node, relation, areTails)] / float64(len(nodes))
	}
	return err
}

func (p *Predictor) averageNodes(
	ctx context.Context, u *popularity, relation int32, nodes []int32, areTails bool,
) error {
	nodes = slices.DeleteFunc(slices.Clone(nodes), func(node int32) bool {
		_, done := u.nodes[u.placeOf(node, relation, areTails)]
		return done
	})
	if len(nodes) == 0 {
		return nil
	}
	end, fitting := Head, p.Fitting(relation)
	if areTails && !p.Relations[relation].Symmetric {
		end = Tail
	}
	share := min(averagedPairs/float64(max(fitting.Count(), 1)), 1)
	sums, counts := map[int32]float64{}, map[int32]int{}
	for _, grid := range fitting.Around(nodes, end == Tail) {
		grid.Candidates = evenSample(grid.Candidates, max(int(share*float64(len(grid.Candidates))), leastPartners))
		err := p.scanTiles(ctx, grid, func(f Prediction) {
			if !f.Known {
				sums[end.Of(f.Triple)] += float64(f.Probability)
				counts[end.Of(f.Triple)]++
			}
		})
		if err != nil {
			return err
		}
	}
	for _, node := range nodes {
		u.nodes[u.placeOf(node, relation, areTails)] = sums[node] / float64(max(counts[node], 1))
	}
	return nil
}

// evenSample takes at most count nodes, at even steps.
func evenSample(nodes []int32, count int) []int32 {
	sample := make([]int32, min(len(nodes), count))
	for i := range sample {
		sample[i] = nodes[i*len(nodes)/len(sample)]
	}
	return sample
}

// SetLifts gives some predictions their lifts.
func (p *Predictor) SetLifts(ctx context.Context, predictions []Prediction) error {
	var scope Scope
	grids := map[int32]*graph.Grid{}
	for _, f := range predictions {
		if grids[f.Relation] == nil {
			grids[f.Relation] = &graph.Grid{Relation: f.Relation}
			scope = append(scope, grids[f.Relation])
		}
		grid := grids[f.Relation]
		grid.Anchors, grid.Candidates = append(grid.Anchors, f.Head), append(grid.Candidates, f.Tail)
	}
	for _, grid := range scope {
		slices.Sort(grid.Anchors)
		slices.Sort(grid.Candidates)
		grid.Anchors, grid.Candidates = slices.Compact(grid.Anchors), slices.Compact(grid.Candidates)
	}
	u, err := p.popularityIn(ctx, scope)
	if err != nil {
		return err
	}
	for i := range predictions {
		predictions[i].Lift = u.lift(predictions[i])
	}
	return nil
}
