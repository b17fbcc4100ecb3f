package predict

import (
	"context"
	"math"
	"slices"

	"github.com/linklab/linklab/orchestrator/model"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// A pair's lift is its probability over the usual one of its ends. A node's usual probability is the mean over its
// pairs that are not known, so it is high for a drug that the model proposes for everything.
// Each ensemble has a prior of its own, so a mean is over the pairs that one of them judges.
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
	predictor *Predictor
	nodes     map[place]means
	relations map[int32]means
}

// means has the mean probability of the pairs that each ensemble judges.
type means map[*model.Ensemble]float64

// averager gathers means.
type averager map[*model.Ensemble]struct{ sum, count float64 }

func (a averager) add(e *model.Ensemble, probability float64) {
	own := a[e]
	own.sum += probability
	own.count++
	a[e] = own
}

func (a averager) means() means {
	m := means{}
	for e, own := range a {
		m[e] = own.sum / own.count
	}
	return m
}

// place is a node at one end of a relation. A symmetric relation has heads only.
type place struct {
	node, relation int32
	isTail         bool
}

func (u *popularity) placeOf(node, relation int32, isTail bool) place {
	return place{node, relation, isTail && !u.predictor.Relations[relation].Symmetric}
}

func (u *popularity) lift(f Prediction) float64 {
	head, tail := u.nodes[u.placeOf(f.Head, f.Relation, false)], u.nodes[u.placeOf(f.Tail, f.Relation, true)]
	e := u.predictor.EnsembleOf(f.Triple)
	usual := max((head[e]+tail[e])/2, leastUsual*u.relations[f.Relation][e], math.SmallestNonzeroFloat32)
	return float64(f.Probability) / usual
}

// popularityIn finds the usual probabilities of the anchors and the candidates of some grids. Each depends on the model
// and its graph alone, so a pair has one lift however it is asked for.
func (p *Predictor) popularityIn(ctx context.Context, scope Scope) (*popularity, error) {
	u := &popularity{p, map[place]means{}, map[int32]means{}}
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
	all := averager{}
	for _, node := range nodes {
		for e, mean := range u.nodes[u.placeOf(node, relation, areTails)] {
			all.add(e, mean)
		}
	}
	u.relations[relation] = all.means()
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
	byNode := map[int32]averager{}
	for _, node := range nodes {
		byNode[node] = averager{}
	}
	for _, grid := range fitting.Around(nodes, end == Tail) {
		grid.Candidates = evenSample(grid.Candidates, max(int(share*float64(len(grid.Candidates))), leastPartners))
		err := p.scanTiles(ctx, grid, func(f Prediction) {
			if !f.Known {
				byNode[end.Of(f.Triple)].add(p.EnsembleOf(f.Triple), float64(f.Probability))
			}
		})
		if err != nil {
			return err
		}
	}
	for _, node := range nodes {
		u.nodes[u.placeOf(node, relation, areTails)] = byNode[node].means()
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
