// Package cell holds the extractor cell: a random walk whose logits have a low rank, fitted to the
// graph's own walk by cross-entropy. It ignores relations and directions.
package cell

import (
	"context"
	"fmt"
	"slices"

	"github.com/linklab/linklab/plugins/internal/nearest"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is Cross-Entropy Low-rank Logits.
var Plugin = sdk.Plugin{
	Name: "cell",
	Summary: "How often a low-rank model of the graph's random walk crosses between two nodes " +
		"(Rendsburg et al. 2020)",
	New: func() any {
		return &params{
			Rank: 9, Steps: 100, Decay: 1e-6, NearWeight: 1,
			Stopping: scorematrix.Stopping{Stop: scorematrix.ByValidation, Every: 5, Patience: 5, Overlap: 0.5},
		}
	},
	Version: "2", Uses: sdk.Uses{Valid: true, Seed: true}, Resumable: true,
	Space: sdk.Space{
		"rank":         sdk.LogRange(4, 64),
		"lr":           sdk.LogRange(0.01, 0.2),
		"weight_decay": sdk.LogRange(1e-8, 1e-4),
	},
}

type params struct {
	scorematrix.Calls
	Rank       int     `json:"rank" jsonschema:"minimum=1,maximum=512" jsonschema_description:"The rank of the logits."`
	Steps      int     `json:"steps" jsonschema:"minimum=1,maximum=100000" jsonschema_description:"The most steps of Adam, each on the whole graph."`
	Rate       float32 `json:"lr" jsonschema:"minimum=0,maximum=1" jsonschema_description:"Adam's learning rate. 0 takes 0.05, or 0.1 if the softmax is sampled and a node has fewer than 8 neighbours on average."`
	Decay      float32 `json:"weight_decay" jsonschema:"minimum=0,maximum=1" jsonschema_description:"This share of each weight is added to its gradient."`
	Near       int     `json:"k" jsonschema:"minimum=0,maximum=100" jsonschema_description:"Also reward steps between nodes that are at most this many edges apart. 0 is off."`
	NearWeight float32 `json:"k_weight" jsonschema:"minimum=0,maximum=1000000" jsonschema_description:"The weight that k adds to each such pair."`
	Sample     int     `json:"sample" jsonschema:"minimum=0,maximum=100000000" jsonschema_description:"About how many nodes each node's softmax takes in one step, beside its neighbours. With all of them it is exact. 0 takes all of up to 4,096 nodes, and 2,048 of more."`
	scorematrix.Stopping
}

func (p *params) sampleSize(nodes int) int {
	const least, usual = 8, 2048 // fewer than least would leave a group without a pair
	switch {
	case p.Sample > 0:
		return max(p.Sample, least)
	case nodes <= 2*usual:
		return nodes
	}
	return usual
}

// rate makes up for the noise of samples, which shortens Adam's steps. That noise is large where nodes have few
// neighbours, as the walk then favours few nodes. On a denser graph with false edges, the higher rate did harm.
func (p *params) rate(graph *sdk.Neighbors) float32 {
	const fewNeighbors = 8
	switch nodes := graph.Rows(); {
	case p.Rate > 0:
		return p.Rate
	case p.sampleSize(nodes) < nodes && len(graph.Index) < fewNeighbors*nodes:
		return 0.1
	}
	return 0.05
}

// Fit trains the walk, and saves its score matrix.
func (p *params) Fit(ctx context.Context, fit *sdk.ExtractorFit) error {
	team := parallel.NewTeam(fit.Threads)
	defer team.Close()
	t := newTrainer(p, walks.Weighted(fit.Graph.Neighbors()), team, fit.Seed)
	nodes := t.from.Rows
	fit.Report.Params(map[string]any{"lr": p.rate(fit.Graph.Neighbors()), "sample": min(p.sampleSize(nodes), nodes)})
	fit.Report.Unused(p.Near == 0, "k_weight")
	best, err := t.train(ctx, fit)
	if err != nil {
		return err
	}
	if err := best.settle(ctx, t.sample, fit.Seed); err != nil {
		return err
	}
	visits, err := best.stationary(ctx, t.sample, fit.Seed, t.degrees)
	if err != nil {
		return err
	}
	best.matrix(visits).Save(fit.Model)
	return nil
}

// train returns the walk that the stopping rule keeps.
func (t *trainer) train(ctx context.Context, fit *sdk.ExtractorFit) (walk, error) {
	adam := optim.New(optim.Adam, t.rate(fit.Graph.Neighbors()), t.weights)
	training := scorematrix.Training[walk]{Stopping: t.Stopping, Last: t.Steps, State: []any{adam, t.gradient}}
	training.Step = func(ctx context.Context, step int) error {
		if step > 0 {
			adam.Step(t.gradient)
		}
		t.draw(parallel.Stream(fit.Seed, forSteps, step))
		loss, err := t.differentiate(ctx)
		if err == nil {
			fit.Report.Metric("loss", step, loss)
			fit.Report.Progress(step, t.Steps)
		}
		return err
	}
	training.Snapshot = func(ctx context.Context) (walk, *scorematrix.Matrix, error) {
		// One step from the degrees comes near the stationary distribution at a twentieth of its cost.
		// The degrees themselves would credit an untrained walk with their own merit.
		visits, err := t.advance(ctx, t.sample, t.degrees)
		if err != nil {
			return walk{}, nil, err
		}
		return walkOf(slices.Clone(t.weights), t.Rank), t.matrix(visits), nil
	}
	return training.Run(ctx, fit)
}

// Embeddings gives the two factors of the logits.
func (*params) Embeddings(_ context.Context, q *sdk.Query) ([]sdk.Embedding, error) {
	m, err := scorematrix.Load(q.Model)
	if err != nil {
		return nil, err
	}
	return []sdk.Embedding{
		{Name: "nodes", Vectors: withoutBias(m.States)}, {Name: "contexts", Vectors: withoutBias(m.Targets)},
	}, nil
}

// Explain lists the known links that are most like the pair.
func (*params) Explain(_ context.Context, q *sdk.Query) ([]sdk.Evidence, error) {
	m, err := scorematrix.Load(q.Model)
	if err != nil {
		return nil, err
	}
	return nearest.Links(q, withoutBias(m.States)), nil
}

func withoutBias(table sdk.Matrix) sdk.Matrix {
	vectors := sdk.NewMatrix(table.Rows, table.Cols-1)
	for node := range table.Rows {
		copy(vectors.Row(node), table.Row(node))
	}
	return vectors
}

// Estimate counts the graph, an assembled one, and the copies of both factors.
func (p *params) Estimate(size sdk.Size) (int64, error) {
	const mostNodes, tables, paddedTables, bytesPerEdge = 100_000, 20, 5, 200
	floats := tables*(p.Rank+1) + paddedTables*paddedWidth(p.Rank)
	bytes := 4*int64(floats)*int64(size.Nodes) + bytesPerEdge*int64(size.Edges)
	switch {
	case p.Stop == scorematrix.ByOverlap:
		return bytes, scorematrix.CheckSize("cell with `stop: overlap`", size, mostNodes)
	case p.Near > 1:
		return bytes, scorematrix.CheckSize("cell with a `k` above 1", size, mostNodes)
	case p.Sample >= size.Nodes:
		return bytes, scorematrix.CheckSize("cell with such a `sample`", size, mostNodes)
	case size.Nodes > mostNodes && float64(p.Decay)*float64(size.Nodes) > 0.5:
		// The loss pulls on a node's weights with about 1/nodes of their size.
		return bytes, fmt.Errorf("on %d nodes, cell's `weight_decay` of %g outweighs the edges, "+
			"and little would be learned: set it to %.0e", size.Nodes, p.Decay, 0.1/float64(size.Nodes))
	}
	return bytes, nil
}
