package kge

import (
	"cmp"
	"math"

	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/sdk"
)

// params are those of every model. One that is left out follows from the graph and the other params.
type params struct {
	Dim            int          `json:"dim,omitempty" jsonschema:"minimum=1,maximum=1000000000" jsonschema_description:"Numbers in a node's vector; complex ones for complex and rotate. Default: 128, or 64 above 200,000 nodes."`
	Epochs         int          `json:"epochs,omitempty" jsonschema:"minimum=1,maximum=100000000" jsonschema_description:"The most passes over the edges. Default: from 40 on small graphs down to 4 on large ones."`
	Rate           float32      `json:"lr,omitempty" jsonschema:"exclusiveMinimum=0" jsonschema_description:"The first learning rate. Gradients are summed over a batch. Default: by model and optimizer."`
	Loss           string       `json:"loss" jsonschema:"enum=softmax,enum=margin,enum=logistic,enum=self-adversarial" jsonschema_description:"How a true edge is set against its negatives."`
	Negatives      int          `json:"negatives,omitempty" jsonschema:"minimum=1,maximum=10000000" jsonschema_description:"Nodes drawn as wrong answers. Default: 64 if they are shared (all nodes of a tiny graph), else 4."`
	Sampler        string       `json:"sampler,omitempty" jsonschema:"enum=shared,enum=uniform,enum=bernoulli,enum=typed" jsonschema_description:"shared sets up to 64 edges of a relation against the same negatives and each other's answers. The others replace one end of each edge: by any node, by any node on the side where that is likelier to be false, or by a node of the right type. Default: shared for softmax, else uniform."`
	Margin         *float32     `json:"margin,omitempty" jsonschema:"minimum=0" jsonschema_description:"The gap that the margin loss asks for, or the distance that the logistic losses take as the boundary. softmax has none. Default: by loss and norm."`
	Norm           int          `json:"norm" jsonschema:"enum=1,enum=2" jsonschema_description:"The distance: 1 sums absolute differences, 2 squared ones. distmult and complex have none."`
	Temperature    float32      `json:"temperature" jsonschema:"minimum=0.001,maximum=1000" jsonschema_description:"How strongly the self-adversarial loss favours negatives that score high."`
	Reciprocal     bool         `json:"reciprocal" jsonschema_description:"Give each relation a second set of weights for finding heads. Ranking then scores each side with its own set; a listed pair gets the mean, and the features of both."`
	Weighted       bool         `json:"weighted" jsonschema_description:"Train on each edge in proportion to its weight, among the edges of its relation."`
	Penalty        string       `json:"penalty" jsonschema:"enum=n3,enum=l2" jsonschema_description:"What each edge pays for its three vectors: the sum of their cubes, or of their squares."`
	PenaltyWeight  *float32     `json:"penalty_weight,omitempty" jsonschema:"minimum=0" jsonschema_description:"Default: from 0.01 on dense graphs to 0.1 on sparse ones; less for the logistic losses, and 0 with unit_ball."`
	RelationWeight float32      `json:"relation_weight" jsonschema:"minimum=0" jsonschema_description:"The weight of a second loss, for naming an edge's relation from its ends. Only for distmult and complex."`
	UnitBall       *bool        `json:"unit_ball,omitempty" jsonschema_description:"Keep vectors no longer than 1. Default: only for a distance with the margin loss."`
	Optimizer      optim.Method `json:"optimizer" jsonschema:"enum=adagrad,enum=adam,enum=sgd" jsonschema_description:"The rule for the size of each weight's step."`
	Decay          bool         `json:"decay" jsonschema_description:"Lower the learning rate in a line to 0."`
	Batch          int          `json:"batch,omitempty" jsonschema:"minimum=1,maximum=1000000" jsonschema_description:"Examples in a step. Each 64 of them can use a core. Default: from 128 on small graphs to 4,096."`
	Patience       int          `json:"patience" jsonschema:"minimum=0" jsonschema_description:"Training winds down this many checks after a clear peak of the validation MRR, or five times as many after the best check. With 0 it runs to the end and keeps the last model."`
}

// settings are params with nothing left out.
type settings struct {
	layout
	epochs, pretrain, patience int
	// A step takes batchChunks chunks of at most chunk examples.
	chunk, batchChunks int

	sampler   string
	negatives int
	weighted  bool

	loss                string
	margin, temperature float32
	penalty             string
	penaltyWeight       float32
	relationWeight      float32
	unitBall            bool

	optimizer optim.Method
	rate      float32
	decay     bool
	// initRange bounds the weights at the start.
	initRange float32

	sparse, structured bool
	minSparseness      float64
}

// resolve fills in what the params leave out. Its rules were chosen on validation data.
func (p *params) resolve(f architecture, size sdk.Size) *settings {
	s := &settings{
		layout: layout{Dim: cmp.Or(p.Dim, defaultDim(size)), Norm: p.Norm, Reciprocal: p.Reciprocal},
		epochs: cmp.Or(p.Epochs, defaultEpochs(size)), patience: p.Patience,
		loss: p.Loss, temperature: p.Temperature, penalty: p.Penalty, relationWeight: p.RelationWeight,
		optimizer: p.Optimizer, decay: p.Decay, initRange: 0.01, weighted: p.Weighted,
	}
	batch := cmp.Or(p.Batch, defaultBatch(size))
	s.chunk = min(max(batch/4, 1), 64)
	s.batchChunks = batch / s.chunk

	s.sampler = cmp.Or(p.Sampler, uniformSampler)
	if p.Sampler == "" && s.loss == softmaxLoss {
		s.sampler = sharedSampler
	}
	s.negatives = cmp.Or(p.Negatives, s.defaultNegatives(size))
	s.unitBall = orElse(p.UnitBall, f.distance && s.loss == marginLoss)
	s.margin = orElse(p.Margin, s.defaultMargin(f))
	s.penaltyWeight = orElse(p.PenaltyWeight, s.defaultPenaltyWeight(f, size))
	s.rate = cmp.Or(p.Rate, s.defaultRate(f))
	if s.optimizer == optim.SGD && !f.distance {
		s.initRange = 0.5 // near 0, a product of three vectors has next to no gradient
	}
	return s
}

// report tells the run record what the params came to.
func (s *settings) report(f architecture, fit *sdk.ExtractorFit) {
	used := map[string]any{
		"dim": s.Dim, "epochs": s.epochs, "lr": s.rate, "negatives": s.negatives, "sampler": s.sampler, "margin": s.margin,
		"penalty_weight": s.penaltyWeight, "unit_ball": s.unitBall, "batch": s.chunk * s.batchChunks,
	}
	if s.loss == softmaxLoss {
		used["margin"] = nil
	}
	if s.sampler == sharedSampler {
		used["negatives"] = min(s.negatives, fit.Graph.NumNodes())
	}
	if _, hasMatrices := f.projection.(linearMap); hasMatrices {
		used["pretrain"] = s.pretrain
	}
	fit.Report.Params(used)
	fit.Report.Unused(s.loss != adversarialLoss, "temperature")
	fit.Report.Unused(s.penaltyWeight == 0, "penalty")
	fit.Report.Unused(f.distance, "relation_weight")
	fit.Report.Unused(!f.distance, "norm")
	fit.Report.Unused(fit.Valid.Len() == 0, "patience")
}

func orElse[T any](given *T, fallback T) T {
	if given != nil {
		return *given
	}
	return fallback
}

func clamp(x, low, high float64) float64 { return min(max(x, low), high) }

func defaultDim(size sdk.Size) int {
	if size.Nodes > 200_000 {
		return 64
	}
	return 128
}

func defaultEpochs(size sdk.Size) int {
	return int(math.Round(clamp(5200/math.Sqrt(float64(size.Edges)), 4, 40)))
}

// defaultBatch is the power of two nearest to the root of the number of edges.
func defaultBatch(size sdk.Size) int {
	return 1 << int(clamp(math.Round(math.Log2(float64(size.Edges))/2), 7, 12))
}

func (s *settings) defaultNegatives(size sdk.Size) int {
	switch {
	case s.sampler != sharedSampler:
		return 4
	case size.Nodes <= 256:
		return 256
	default:
		return 64
	}
}

func (s *settings) defaultMargin(f architecture) float32 {
	switch {
	case s.loss == marginLoss && f.distance && s.Norm == 1:
		return 4
	case s.loss == marginLoss:
		return 1
	case f.distance:
		return 4
	default:
		return 0
	}
}

// defaultPenaltyWeight grows as the share of pairs that are linked shrinks.
func (s *settings) defaultPenaltyWeight(f architecture, size sdk.Size) float32 {
	density := float64(max(size.Edges, 1)) / math.Pow(float64(max(size.Nodes, 1)), 2)
	weight := float32(clamp(0.012*math.Pow(density, -0.215), 0.01, 0.1))
	switch {
	case s.unitBall:
		return 0
	case s.loss == softmaxLoss || s.loss == marginLoss:
		return weight
	case f.distance:
		return weight / 10
	default:
		return weight / 3
	}
}

func (s *settings) defaultRate(f architecture) float32 {
	rate := map[optim.Method]float32{optim.Adagrad: 0.3, optim.Adam: 0.01, optim.SGD: 0.01}[s.optimizer]
	if s.unitBall || f.distance && s.Norm == 1 {
		rate /= 4
	}
	if s.optimizer == optim.SGD && !f.distance {
		rate *= 5
	}
	return rate
}
