// Package skipgram holds the extractors that embed a graph's nodes by skip-gram with negative
// sampling: deepwalk, node2vec and line. They ignore relations and directions.
package skipgram

import (
	"cmp"
	"context"
	"slices"

	"github.com/linklab/linklab/plugins/internal/nodevectors"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// DeepWalk is node2vec with p = q = 1. It has the same params, so that one sweep serves both.
var DeepWalk = sdk.Plugin{
	Name: "deepwalk", Summary: "Node vectors learnt from random walks (Perozzi et al. 2014)",
	New: func() any { return new(defaultWalks) }, Uses: sdk.Uses{Seed: true}, Resumable: true,
	Space: walkSpace,
}

// Node2Vec learns vectors that are alike for nodes that meet on biased walks.
var Node2Vec = sdk.Plugin{
	Name: "node2vec", Summary: "Node vectors learnt from biased random walks (Grover and Leskovec 2016)",
	New: func() any { return new(defaultWalks) }, Uses: sdk.Uses{Seed: true}, Resumable: true,
	Space: walkSpace.With(sdk.Space{
		"p": sdk.LogRange(0.25, 4),
		"q": sdk.LogRange(0.25, 4),
	}),
}

var (
	samplingSpace = nodevectors.Space.With(sdk.Space{"lr": sdk.LogRange(0.005, 0.1), "negatives": sdk.LogRange(1, 15)})
	walkSpace     = samplingSpace.With(sdk.Space{"window": sdk.LogRange(1, 10)})
)

// sampling is what all three extractors' training has in common.
type sampling struct {
	nodevectors.Params
	Negatives int     `json:"negatives" jsonschema:"minimum=1,maximum=1000" jsonschema_description:"Random nodes that each pair is told apart from."`
	Rate      float32 `json:"lr" jsonschema:"exclusiveMinimum=0,maximum=10" jsonschema_description:"The first learning rate. It falls linearly to 0."`
	Weighted  bool    `json:"weighted" jsonschema_description:"Follow or draw edges in proportion to their weights."`
}

var defaultSampling = sampling{Params: nodevectors.Default, Negatives: 5, Rate: 0.025, Weighted: true}

// neighbors is the graph to learn from.
func (p *sampling) neighbors(g *sdk.Graph) *sdk.Neighbors {
	if !p.Weighted && g.Weights != nil {
		g = &sdk.Graph{Schema: g.Schema, Edges: g.Edges}
	}
	return g.Neighbors()
}

type walkParams struct {
	sampling
	P      float64 `json:"p" jsonschema:"minimum=0.000001,maximum=1000000" jsonschema_description:"A walk steps back with weight 1/p."`
	Q      float64 `json:"q" jsonschema:"minimum=0.000001,maximum=1000000" jsonschema_description:"A walk moves away from the node before with weight 1/q."`
	Length int     `json:"length" jsonschema:"minimum=2,maximum=10000" jsonschema_description:"Nodes in a walk."`
	Walks  int     `json:"walks" jsonschema:"minimum=0,maximum=100000" jsonschema_description:"Walks from each node. 0 chooses by the size of the graph."`
	Window int     `json:"window" jsonschema:"minimum=1,maximum=1000" jsonschema_description:"The farthest that two nodes of a pair are apart on a walk."`
	Epochs int     `json:"epochs" jsonschema:"minimum=1,maximum=10000" jsonschema_description:"Passes, each over fresh walks."`
}

var defaultWalks = walkParams{sampling: defaultSampling, P: 1, Q: 1, Length: 40, Window: 5, Epochs: 1}

// walksPerNode is by default enough to visit each node a few hundred times, and in a dense graph
// to cross each edge some twenty times.
func (p *walkParams) walksPerNode(nodes, edges int) int {
	const visitsPerNode, visitsPerEdge = 400, 20
	return cmp.Or(p.Walks, parallel.Count(max(visitsPerNode, visitsPerEdge*edges/nodes), p.Length))
}

// Fit learns the vectors.
func (p *walkParams) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	team := parallel.NewTeam(fit.Threads)
	defer team.Close()
	nodes, graph := fit.Graph.NumNodes(), p.neighbors(fit.Graph)
	text := newCorpus(team, fit.Seed, walks.New(graph, p.P, p.Q), p.Length)
	if len(text.starts) == 0 {
		return nodevectors.Save(fit.Model, sdk.NewMatrix(nodes, p.Dim))
	}
	perNode := p.walksPerNode(len(text.starts), len(graph.Index)/2)
	fit.Report.Params(map[string]any{"walks": perNode})
	fit.Report.Unused(fit.Graph.Weights == nil, "weighted")
	text.count = len(text.starts) * perNode * p.Epochs
	frequencies, err := text.frequencies(ctx, nodes)
	if err != nil {
		return err
	}
	t := newTrainer(team, fit.Seed, frequencies, p.Dim, p.Negatives, false)
	// A window's pairs share their negatives, so contexts move in larger and noisier steps than vectors.
	t.slowContexts(0.5)
	if err := t.start(ctx, frequencies); err != nil {
		return err
	}
	if err := p.train(ctx, t, text, subsampling(frequencies), fit); err != nil {
		return err
	}
	// Negative sampling pushes all vectors one way, which would make any two nodes look alike.
	vectors, _ := t.finish()
	nodevectors.Centre(vectors, text.starts)
	return nodevectors.Save(fit.Model, vectors)
}

// train goes through the corpus a block of walks at a time.
func (p *walkParams) train(
	ctx context.Context, t *trainer, text *corpus, chances []float32, fit *sdk.ExtractorFit,
) error {
	const chunksPerBlock = 8 * chunksPerStep
	perChunk := max(chunkCentres/p.Length, 1)
	rates := schedule{p.Rate, parallel.Count(text.count, perChunk)}
	var block []int32
	return inSteps(ctx, fit, rates.chunks, []*trainer{t}, func(from, to int) (err error) {
		first := from - from%chunksPerBlock
		if from == first || block == nil {
			block, err = text.fill(ctx, block, first*perChunk, min((first+chunksPerBlock)*perChunk, text.count))
		}
		if err != nil {
			return err
		}
		return t.run(ctx, from, to, rates, func(c *chunk, number int) {
			own := block[(number-first)*perChunk*p.Length:]
			for walk := range slices.Chunk(own[:min(len(own), perChunk*p.Length)], p.Length) {
				p.planWalk(c, walk, chances)
			}
		})
	})
}

// planWalk pairs each node of a walk with those around it, in a window of random radius.
func (p *walkParams) planWalk(c *chunk, walk []int32, chances []float32) {
	c.path, c.chances = c.path[:0], c.chances[:0]
	for _, node := range walk {
		c.chances = append(c.chances, chances[node]) // in a loop of their own, the cache misses overlap
	}
	for _, node := range walk {
		c.path = append(c.path, c.localRow(node))
	}
	for i, centre := range walk {
		if c.random.Float32() >= c.chances[i] {
			continue
		}
		radius := 1 + c.random.IntN(p.Window)
		c.inputs = append(c.inputs, c.path[max(i-radius, 0):i]...)
		c.inputs = append(c.inputs, c.path[i+1:min(i+radius+1, len(walk))]...)
		c.endStep(centre)
	}
}

// Estimate counts the two tables, the graph with its alias tables, and the chunks.
func (p *walkParams) Estimate(size sdk.Size) (int64, error) {
	centres := max(p.Length, chunkCentres)
	pairs := chunksPerRound(size.Nodes) * centres * min(2*p.Window, p.Length)
	return memory(size, 2*width(p.Dim), width(p.Dim), centres) + 4*int64(pairs), nil
}

// memory is the bytes for a graph, a table with perNode numbers for each node, and chunks of rows of a width.
func memory(size sdk.Size, perNode, width, centres int) int64 {
	const bytesPerEdge, bytesPerNode, rowsPerCentre = 64, 48, 4
	chunks := chunksPerRound(size.Nodes) * min(rowsPerCentre*centres, 3*size.Nodes) * width
	return int64(size.Edges)*bytesPerEdge + int64(size.Nodes)*int64(bytesPerNode+4*perNode) + 4*int64(chunks)
}
