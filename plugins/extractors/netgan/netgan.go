// Package netgan holds the extractor netgan: an LSTM that learns to make the graph's random walks,
// against a second one that tells them from real walks. It ignores relations and directions.
package netgan

import (
	"context"

	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// Plugin is NetGAN: a Wasserstein GAN with a gradient penalty, and straight-through Gumbel sampling.
var Plugin = sdk.Plugin{
	Name: "netgan",
	Summary: "How often the walks of a generative adversarial network cross between two nodes " +
		"(Bojchevski et al. 2018)",
	New: func() any {
		return &params{
			P: 1, Q: 1, Iterations: 1500, Rate: 0.015, CriticRate: 0.03, LayerShare: 0.15, Penalty: 0.1,
			Batch: 128, Length: 16, Dim: 48, Units: 40, CriticUnits: 48, CriticSteps: 1,
			Temperature: 5, Cooling: 5e-5, Samples: 32,
			Stopping: scorematrix.Stopping{Stop: scorematrix.ByValidation, Every: 100, Patience: 5, Overlap: 0.5},
		}
	},
	Uses: sdk.Uses{Valid: true, Seed: true}, Resumable: true,
	Space: sdk.Space{
		"lr":        sdk.LogRange(0.005, 0.05),
		"critic_lr": sdk.LogRange(0.01, 0.1),
		"penalty":   sdk.LogRange(0.03, 1),
		"units":     sdk.OneOf(20, 40, 80),
	},
}

type params struct {
	scorematrix.Calls
	P           float64 `json:"p" jsonschema:"minimum=0.001,maximum=1000" jsonschema_description:"The lower, the more often a real walk steps back."`
	Q           float64 `json:"q" jsonschema:"minimum=0.001,maximum=1000" jsonschema_description:"The lower, the further a real walk strays."`
	Iterations  int     `json:"iterations" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"The most steps of the generator. Both learning rates fall to 0 over them."`
	Rate        float32 `json:"lr" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"Adam's learning rate for the generator's node vectors, at the start."`
	CriticRate  float32 `json:"critic_lr" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"Adam's learning rate for the critic's node vectors, at the start."`
	LayerShare  float32 `json:"layer_lr_share" jsonschema:"exclusiveMinimum=0,maximum=1" jsonschema_description:"The share of these rates at which the LSTMs and the other layers learn. The authors have 1."`
	Penalty     float32 `json:"penalty" jsonschema:"exclusiveMinimum=0,maximum=1000" jsonschema_description:"The weight of the gradient penalty. The authors' 10 goes with rates of 0.0003, and needs some 10,000 iterations."`
	Batch       int     `json:"batch" jsonschema:"minimum=1,maximum=4096" jsonschema_description:"The walks of a step, rounded up to a multiple of 32."`
	Length      int     `json:"length" jsonschema:"minimum=2,maximum=128" jsonschema_description:"The nodes of a walk."`
	Dim         int     `json:"dim" jsonschema:"minimum=1,maximum=1024" jsonschema_description:"The length of the vector as which a node enters either LSTM."`
	Units       int     `json:"units" jsonschema:"minimum=1,maximum=512" jsonschema_description:"The size of the generator's LSTM."`
	CriticUnits int     `json:"critic_units" jsonschema:"minimum=1,maximum=512" jsonschema_description:"The size of the critic's LSTM."`
	CriticSteps int     `json:"critic_steps" jsonschema:"minimum=1,maximum=100" jsonschema_description:"The critic's steps for each of the generator's. The first judges the walks of the generator's step, and each further one draws its own."`
	Temperature float64 `json:"temperature" jsonschema:"minimum=0.5,maximum=100" jsonschema_description:"That of the softmax which stands for a choice in the gradient, at the start."`
	Cooling     float64 `json:"cooling" jsonschema:"minimum=0,maximum=1" jsonschema_description:"The share of the temperature that an iteration takes away, down to a temperature of 0.5."`
	Samples     int     `json:"samples" jsonschema:"minimum=1,maximum=1024" jsonschema_description:"The generated steps for each node from which the scores are estimated."`
	scorematrix.Stopping
}

func (p *params) shapeFor(nodes int) shape {
	return shape{nodes: nodes, length: p.Length, dim: p.Dim, units: p.Units, criticUnits: p.CriticUnits}
}

func (p *params) shards() int { return parallel.Count(p.Batch, shardSize) }

// Fit trains both networks, and saves the generator's score matrix.
func (p *params) Fit(ctx context.Context, fit *sdk.ExtractorFit) (err error) {
	team := parallel.NewTeam(min(fit.Threads, p.shards()))
	defer team.Close()
	t := newTrainer(p, walks.Weighted(fit.Graph.Neighbors()), team, fit.Seed)
	var m *scorematrix.Matrix
	if len(t.starts) == 0 {
		m, err = t.matrix(ctx) // no walk to learn from, and so no step to score
	} else {
		m, err = t.train(ctx, fit)
	}
	if err == nil {
		m.Save(fit.Model)
	}
	return err
}

// Estimate counts the weights with their gradients and Adam's states, each shard's activations, the
// states of four score matrices, and the graph. It is time that limits the nodes.
func (p *params) Estimate(size sdk.Size) (int64, error) {
	const mostNodes, bytesPerEdge = 50_000, 200
	nodes, shards, units := int64(size.Nodes), int64(p.shards()), int64(p.Units+p.CriticUnits)
	weights := nodes*int64(p.Units+1+2*p.Dim) + 2*gateCount*units*(units+int64(p.Dim))
	activations := shardSize * int64(p.Length+1) * (nodes + 12*int64(p.Dim) + 7*units)
	states := nodes * int64(p.Samples+3*min(p.Samples, mostStates)) * int64(p.Units+2)
	bytes := 4*((4+shards)*weights+shards*activations+states) + bytesPerEdge*int64(size.Edges)
	return bytes, scorematrix.CheckSize("netgan", size, mostNodes)
}
