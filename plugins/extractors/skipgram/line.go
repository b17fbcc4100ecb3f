package skipgram

import (
	"cmp"
	"context"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/nodevectors"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// Line learns half of each vector so that neighbours are alike (first order), and half so that
// nodes with the same neighbours are (second order).
var Line = sdk.Plugin{
	Name: "line", Summary: "Node vectors that keep first- and second-order proximity (Tang et al. 2015)",
	New:  func() any { return &lineParams{sampling: defaultSampling, Order: "both"} },
	Uses: sdk.Uses{Seed: true}, Resumable: true,
	Space: samplingSpace.With(sdk.Space{"order": sdk.OneOf("both", "first", "second")}),
}

type lineParams struct {
	sampling
	Order  string `json:"order" jsonschema:"enum=both,enum=first,enum=second" jsonschema_description:"first makes neighbours alike, second nodes with the same neighbours; both gives each half of dim."`
	Epochs int    `json:"epochs" jsonschema:"minimum=0,maximum=1000000" jsonschema_description:"Samples for each edge and order. 0 chooses by the size of the graph."`
}

// samples is the number of edges to draw for each order. Vectors need some hundred steps to find
// their place, however sparse the graph.
func (p *lineParams) samples(nodes, edges int) int {
	const perNode, perEdge = 600, 20
	return cmp.Or(p.Epochs*edges, max(perNode*nodes, perEdge*edges))
}

// part is the columns of the vectors that one order learns.
type part struct {
	from, to   int
	firstOrder bool
}

func (p *lineParams) parts() []part {
	if p.Order == "both" {
		return []part{{0, p.Dim / 2, true}, {p.Dim / 2, p.Dim, false}}
	}
	return []part{{0, p.Dim, p.Order == "first"}}
}

// edgeSampler draws edges, in either direction, by weight.
type edgeSampler struct {
	from, to []int32
	alias    walks.Alias
	// frequencies holds each node's share of the weight.
	frequencies []float32
	nodes       int
}

func newEdgeSampler(graph *sdk.Neighbors) *edgeSampler {
	s := &edgeSampler{
		to: graph.Index, from: make([]int32, 0, len(graph.Index)), alias: walks.NewAlias(graph.Value),
		frequencies: make([]float32, graph.Rows()),
	}
	var total float64
	for _, weight := range graph.Value {
		total += float64(weight)
	}
	for node := range graph.Rows() {
		_, weights := graph.Row(node)
		var share float64
		for _, weight := range weights {
			s.from = append(s.from, int32(node))
			share = share + float64(weight)/total
		}
		s.frequencies[node] = float32(share)
		s.nodes = s.nodes + min(len(weights), 1)
	}
	return s
}

func (s *edgeSampler) plan(c *chunk, _ int) {
	// Drawing all edges first lets their cache misses overlap.
	c.path = c.path[:0]
	for range chunkCentres {
		edge := s.alias.Draw(&c.random)
		c.path = append(c.path, s.from[edge], s.to[edge])
	}
	for i := 0; i < len(c.path); i += 2 {
		c.inputs = append(c.inputs, c.localRow(c.path[i]))
		c.endStep(c.path[i+1])
	}
}

// Fit learns the vectors, each part at unit length.
func (p *lineParams) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	graph := walks.Weighted(p.neighbors(fit.Graph))
	vectors, contexts := sdk.NewMatrix(graph.Rows(), p.Dim), sdk.NewMatrix(graph.Rows(), p.Dim)
	if len(graph.Index) == 0 {
		return nodevectors.Save(fit.Model, vectors)
	}
	team := parallel.NewTeam(fit.Threads)
	defer team.Close()
	sampler, edges := newEdgeSampler(graph), len(graph.Index)/2
	samples := p.samples(sampler.nodes, edges)
	fit.Report.Params(map[string]any{"epochs": float64(samples) / float64(max(edges, 1))})
	fit.Report.Unused(fit.Graph.Weights == nil, "weighted")
	rates := schedule{p.Rate, parallel.Count(samples, chunkCentres)}
	parts := p.parts()
	trainers := make([]*trainer, len(parts))
	for i, part := range parts {
		trainers[i] = newTrainer(team, fit.Seed+uint64(i)<<32, sampler.frequencies, part.to-part.from, p.Negatives,
			part.firstOrder)
		if err := trainers[i].start(ctx, sampler.frequencies); err != nil {
			return err
		}
	}
	// The orders take turns, so that a fit that is stopped early has learnt some of each.
	err := inSteps(ctx, fit, rates.chunks, trainers, func(from, to int) (err error) {
		for _, t := range trainers {
			err = cmp.Or(err, t.run(ctx, from, to, rates, sampler.plan))
		}
		return err
	})
	if err != nil {
		return err
	}
	for i, part := range parts {
		own, asContext := trainers[i].finish()
		if err := cmp.Or(part.fill(vectors, own), part.fill(contexts, asContext)); err != nil {
			return err
		}
	}
	return nodevectors.SaveWithContexts(fit.Model, vectors, contexts)
}

// fill copies learnt vectors into the part's columns, at unit length.
func (p part) fill(vectors, learnt sdk.Matrix) error {
	scales, err := nodevectors.InverseLengths(learnt)
	for node, scale := range scales {
		kernel.Scale(vectors.Row(node)[p.from:p.to], scale, learnt.Row(node))
	}
	return err
}

// Estimate counts the result and the tables of both orders.
func (p *lineParams) Estimate(size sdk.Size) (int64, error) {
	return memory(size, 4*width(p.Dim), width(p.Dim), chunkCentres), nil
}
