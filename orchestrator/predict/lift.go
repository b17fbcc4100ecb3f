package predict

import (
	"cmp"
	"context"
	"maps"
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
	// With up to fewAnchors, searching a few times costs less than leastPartners pairs for each candidate.
	fewAnchors = 50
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

func (p *Predictor) newPopularity() *popularity {
	return &popularity{p, map[place]means{}, map[int32]means{}}
}

// searchByLift averages over the partners of only those candidates that may reach the top, if there are few anchors.
// A candidate without a mean gets too high a lift, so a list in which all have theirs is final.
func (p *Predictor) searchByLift(
	ctx context.Context, scope Scope, filter Filter, order []int32, room Room,
) (Predictions, error) {
	usual, first := p.newPopularity(), slices.Clone(scope)
	for i, grid := range scope {
		if filter.Top > 0 && filter.Top < len(grid.Candidates) && len(grid.Anchors) <= fewAnchors {
			first[i] = &graph.Grid{Relation: grid.Relation, Anchors: grid.Anchors, AnchorsAreTails: grid.AnchorsAreTails}
		}
	}
	if err := usual.cover(ctx, first); err != nil {
		return nil, err
	}
	search := func(filter Filter) (Predictions, Scope, error) {
		found, err := p.search(ctx, scope, filter, order, room, usual)
		if err != nil {
			return nil, nil, err
		}
		lacking, err := usual.lacking(found)
		return found, lacking, err
	}
	for wider := filter; ; {
		found, lacking, err := search(filter)
		if err != nil || len(lacking) == 0 {
			return found, err
		}
		wider.Top *= 8
		_, lacking, err = search(wider)
		if err != nil {
			return nil, err
		}
		if err := usual.cover(ctx, lacking); err != nil {
			return nil, err
		}
	}
}

// lacking gives the ends of some predictions that have no usual probability yet.
func (u *popularity) lacking(predictions Predictions) (Scope, error) {
	ends := map[place]bool{}
	for f, err := range predictions {
		if err != nil {
			return nil, err
		}
		for _, end := range [...]place{u.placeOf(f.Head, f.Relation, false), u.placeOf(f.Tail, f.Relation, true)} {
			if _, done := u.nodes[end]; !done {
				ends[end] = true
			}
		}
	}
	grids := map[int32]*graph.Grid{}
	for _, end := range slices.SortedFunc(maps.Keys(ends), func(a, b place) int { return cmp.Compare(a.node, b.node) }) {
		if grids[end.relation] == nil {
			grids[end.relation] = &graph.Grid{Relation: end.relation}
		}
		if grid := grids[end.relation]; end.isTail {
			grid.Candidates = append(grid.Candidates, end.node)
		} else {
			grid.Anchors = append(grid.Anchors, end.node)
		}
	}
	return slices.Collect(maps.Values(grids)), nil
}

// cover finds the usual probabilities of the anchors and the candidates of some grids. Each depends on the model
// and its graph alone, so a pair has one lift however it is asked for.
func (u *popularity) cover(ctx context.Context, scope Scope) error {
	p := u.predictor
	for _, grid := range scope {
		if _, done := u.relations[grid.Relation]; !done {
			if err := p.averageRelation(ctx, u, grid.Relation); err != nil {
				return err
			}
		}
		if err := p.averageNodes(ctx, u, grid.Relation, grid.Anchors, grid.AnchorsAreTails); err != nil {
			return err
		}
		if err := p.averageNodes(ctx, u, grid.Relation, grid.Candidates, !grid.AnchorsAreTails); err != nil {
			return err
		}
	}
	return nil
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
	u := p.newPopularity()
	lacking, _ := u.lacking(Each(predictions)) // only a file can fail
	if err := u.cover(ctx, lacking); err != nil {
		return err
	}
	for i := range predictions {
		predictions[i].Lift = u.lift(predictions[i])
	}
	return nil
}
