package predict

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/sdk/graph"
)

// Hop is a relation, followed forwards or backwards.
type Hop struct {
	Relation int32
	Backward bool
}

func (h Hop) triple(from, to int32) graph.Triple {
	return (&graph.Grid{Relation: h.Relation, AnchorsAreTails: h.Backward}).Triple(from, to)
}

// ParsePath reads relations joined by "/", each with "^" before it if it is followed backwards.
// A relation's own name may hold slashes: the longest name that fits is taken.
func (d Domain) ParsePath(path string) ([]Hop, error) {
	var hops []Hop
	for rest, more := path, true; more; {
		var hop Hop
		name := d.leadingRelation(rest)
		if name == "" {
			rest, hop.Backward = strings.CutPrefix(rest, "^")
			first, _, _ := strings.Cut(rest, "/")
			name = cmp.Or(d.leadingRelation(rest), first)
		}
		var err error
		hop.Relation, err = d.Relation(name)
		if err != nil {
			return nil, err
		}
		hops = append(hops, hop)
		rest, more = strings.CutPrefix(rest[len(name):], "/")
	}
	return hops, nil
}

func (d Domain) leadingRelation(path string) (longest string) {
	for _, relation := range d.Relations {
		if len(relation.Name) > len(longest) && strings.HasPrefix(path+"/", relation.Name+"/") {
			longest = relation.Name
		}
	}
	return longest
}

// Chain is a path of links from a head, and then the link that closes it, if one is asked for.
type Chain struct {
	Nodes []int32
	Links []Prediction
	// Reliability is the product of the links' probabilities.
	Reliability float64
}

// ChainQuery asks for chains along a path of relations.
type ChainQuery struct {
	Path    []Hop
	Closing *Hop
	// Heads are where chains start; nil means all nodes that fit.
	Heads []int32
	// Beam is how many of the likeliest next nodes each node is followed to.
	Beam, Top int
}

// Relations lists the relations of the chains' links.
func (q ChainQuery) Relations() (relations []int32) {
	for _, hop := range q.Path {
		relations = append(relations, hop.Relation)
	}
	if q.Closing != nil {
		relations = append(relations, q.Closing.Relation)
	}
	return relations
}

const mostChains = 5_000_000

// CheckChains refuses a query whose hops do not join, or that would give too many chains.
func (d Domain) CheckChains(q *ChainQuery) error {
	first := q.Path[0]
	if q.Heads == nil {
		q.Heads = d.starts(first)
	}
	nodes, chains := q.Heads, len(q.Heads)
	enter := func(hop Hop, from []int32, backward bool) error {
		if len(d.opposite(hop.Relation, from, backward)) == 0 {
			name := d.Relations[hop.Relation].Name
			return problem.New("the types at that point of the chain do not fit %s; ^%[1]s follows it backwards", name)
		}
		return nil
	}
	for _, hop := range q.Path {
		if err := enter(hop, nodes, hop.Backward); err != nil {
			return err
		}
		nodes = d.opposite(hop.Relation, nodes, hop.Backward)
		chains *= min(q.Beam, len(nodes))
		if chains > mostChains {
			return problem.New("that would be over %d chains; lower --beam, or give a --head", mostChains)
		}
	}
	if q.Closing == nil {
		return nil
	}
	return cmp.Or(enter(*q.Closing, q.Heads, q.Closing.Backward), enter(*q.Closing, nodes, !q.Closing.Backward))
}

// Chains finds the most reliable chains that have a new link, and none without a probability.
func (p *Predictor) Chains(ctx context.Context, q ChainQuery) ([]Chain, error) {
	var chains []Chain
	for _, head := range q.Heads {
		chains = append(chains, Chain{Nodes: []int32{head}, Reliability: 1})
	}
	var err error
	for _, hop := range q.Path {
		chains, err = p.extend(ctx, chains, hop, q.Beam)
		if err != nil {
			return nil, err
		}
	}
	if q.Closing != nil {
		if err := p.close(ctx, chains, *q.Closing); err != nil {
			return nil, err
		}
	}
	best := topK[Chain]{top: q.Top, compare: func(a, b Chain) int {
		return cmp.Or(cmp.Compare(b.Reliability, a.Reliability), slices.Compare(a.Nodes, b.Nodes))
	}}
	for _, chain := range chains {
		isNew := slices.ContainsFunc(chain.Links, func(f Prediction) bool { return !f.Known })
		if isNew && !math.IsNaN(chain.Reliability) {
			best.add(chain)
		}
	}
	return best.sorted(), nil
}

func (c Chain) end() int32 { return c.Nodes[len(c.Nodes)-1] }

func (c Chain) with(link Prediction) Chain {
	return Chain{c.Nodes, append(slices.Clip(c.Links), link), c.Reliability * float64(link.Probability)}
}

func (p *Predictor) extend(ctx context.Context, chains []Chain, hop Hop, beam int) ([]Chain, error) {
	next := map[int32]*topK[Prediction]{}
	var anchors []int32
	for _, chain := range chains {
		if next[chain.end()] == nil {
			next[chain.end()] = &topK[Prediction]{top: beam, compare: likelierFirst}
			anchors = append(anchors, chain.end())
		}
	}
	ends := func(f Prediction) (from, to int32) {
		t := hop.triple(f.Head, f.Tail) // swapping is its own inverse
		return t.Head, t.Tail
	}
	slices.Sort(anchors)
	for _, grid := range p.Fitting(hop.Relation).Around(anchors, hop.Backward) {
		err := p.scan(ctx, grid, func(f Prediction) {
			from, _ := ends(f)
			next[from].add(f)
		})
		if err != nil {
			return nil, err
		}
	}
	var longer []Chain
	for _, chain := range chains {
		for _, link := range next[chain.end()].sorted() {
			if _, to := ends(link); !slices.Contains(chain.Nodes, to) {
				extended := chain.with(link)
				extended.Nodes = append(slices.Clip(chain.Nodes), to)
				longer = append(longer, extended)
			}
		}
	}
	return longer, nil
}

func (p *Predictor) close(ctx context.Context, chains []Chain, closing Hop) error {
	var pairs graph.Triples
	for _, chain := range chains {
		pairs.Append(closing.triple(chain.Nodes[0], chain.end()))
	}
	links, err := p.Rate(ctx, pairs)
	for i, link := range links {
		chains[i] = chains[i].with(link)
	}
	return err
}
