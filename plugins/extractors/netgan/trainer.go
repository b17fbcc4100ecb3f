package netgan

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/scorematrix"
	"github.com/linklab/linklab/plugins/internal/walks"
	"github.com/linklab/linklab/plugins/sdk"
)

// What a random stream is for.
const (
	forStart = iota
	forGenerator
	forCritic
	forScores
)

// The shares of each weight that are added to its gradient.
const generatorDecay, criticDecay = 1e-7, 5e-5

// shape is the size of both networks.
type shape struct{ nodes, length, dim, units, criticUnits int }

// padded is the width of a table with a column for each node. The further columns stay 0, and let
// matrix products read it in place.
func (s shape) padded() int { return parallel.Count(s.nodes, 32) * 32 }

// weights is all the numbers of a network. The first ofNodes are its tables with a column for each node.
type weights struct {
	all     []float32
	ofNodes int
}

type trainer struct {
	*params
	shape
	seed   uint64
	team   *parallel.Team
	walker *walks.Walker
	starts []int32
	volume float32 // the sum of the degrees

	// The generator circles its goal, so scores come from a running average of its weights.
	generator, average        *generator
	critic                    *critic
	generatorAdam, criticAdam *optim.Optimizer
	gram                      kernel.View
	workers                   []worker
	// Each shard of a batch has gradients of its own, which are added up in order.
	dGenerators []*generator
	dCritics    []*critic
	// fakes has the walks that the generator last made for each shard.
	fakes []walkSet
}

type worker struct {
	generatorPass *generatorPass
	criticPass    *criticPass
}

func newTrainer(p *params, graph *sdk.Neighbors, team *parallel.Team, seed uint64) *trainer {
	s := p.shapeFor(graph.Rows())
	t := &trainer{
		params: p, shape: s, seed: seed, team: team, walker: walks.New(graph, p.P, p.Q),
		generator: s.newGenerator(), average: s.newGenerator(), critic: s.newCritic(),
		gram: kernel.Shape(make([]float32, s.dim*s.dim), s.dim, s.dim), volume: float32(len(graph.Index)),
	}
	t.starts = t.walker.Starts()
	r := parallel.Stream(seed, forStart)
	t.generator.start(&r, s.nodes)
	t.critic.start(&r, s.nodes)
	t.generatorAdam, t.criticAdam = newAdam(p.Rate, t.generator.all), newAdam(p.CriticRate, t.critic.all)
	for range team.Size() {
		t.workers = append(t.workers, worker{newGeneratorPass(s, t.generator), newCriticPass(s, t.critic)})
	}
	for range p.shards() {
		t.dGenerators, t.dCritics = append(t.dGenerators, s.newGenerator()), append(t.dCritics, s.newCritic())
		t.fakes = append(t.fakes, make(walkSet, s.length))
	}
	return t
}

func newAdam(rate float32, all []float32) *optim.Optimizer {
	adam := optim.New(optim.Adam, rate, all)
	adam.Beta1, adam.Beta2 = 0.5, 0.99
	return adam
}

// train returns the score matrix that the stopping rule keeps.
func (t *trainer) train(ctx context.Context, fit *sdk.ExtractorFit) (*scorematrix.Matrix, error) {
	training := scorematrix.Training[*scorematrix.Matrix]{Stopping: t.Stopping, First: 1, Last: t.Iterations}
	training.State = []any{t.generatorAdam, t.criticAdam, t.average.all}
	training.Step = func(ctx context.Context, iteration int) error { return t.iterate(ctx, iteration, fit.Report) }
	training.Snapshot = func(ctx context.Context) (model, m *scorematrix.Matrix, err error) {
		m, err = t.matrix(ctx)
		return m, m, err
	}
	return training.Run(ctx, fit)
}

// iterate is one step of the generator, and then those of the critic. The rates fall to 0, so that the two settle.
func (t *trainer) iterate(ctx context.Context, iteration int, report sdk.Reporter) error {
	const reportEvery = 10
	left := 1 - float32(iteration-1)/float32(t.Iterations)
	t.generatorAdam.Rate, t.criticAdam.Rate = left*t.Rate, left*t.CriticRate
	err := t.stepGenerator(ctx, iteration)
	t.updateAverage(iteration)
	var distance, penalty float64
	for step := 0; step < t.CriticSteps && err == nil; step++ {
		distance, penalty, err = t.stepCritic(ctx, iteration, step)
	}
	if err == nil && iteration%reportEvery == 0 {
		report.Metric("wasserstein_distance", iteration, distance)
		report.Metric("gradient_penalty", iteration, penalty)
		report.Progress(iteration, t.Iterations)
	}
	return err
}

// updateAverage spans about the last quarter of the iterations so far.
func (t *trainer) updateAverage(iteration int) {
	weight := min(4/float32(iteration), 1)
	kernel.Scale(t.average.all, 1-weight, t.average.all)
	kernel.Axpy(t.average.all, weight, t.generator.all)
}

func (t *trainer) share() float32 { return 1 / float32(t.shards()*shardSize) }

func (t *trainer) stepGenerator(ctx context.Context, iteration int) error {
	const coldest = 0.5
	temperature := float32(max(coldest, t.Temperature*math.Exp(-t.Cooling*float64(iteration))))
	gradients := make([][]float32, t.shards())
	err := t.team.For(ctx, t.shards(), func(worker, shard int) {
		w := t.workers[worker]
		r := parallel.Stream(t.seed, forGenerator, iteration, shard)
		grad := t.dGenerators[shard]
		clear(grad.all)
		w.generatorPass.differentiate(grad, w.criticPass, &r, temperature, t.share())
		copy(t.fakes[shard], w.generatorPass.walks)
		gradients[shard] = grad.all
	})
	if err != nil {
		return err
	}
	return t.descend(t.generatorAdam, t.generator.weights, generatorDecay, gradients)
}

func (t *trainer) stepCritic(ctx context.Context, iteration, step int) (distance, penalty float64, err error) {
	kernel.Gemm(t.gram, t.critic.down, t.critic.down.T())
	gradients := make([][]float32, t.shards())
	distances := make([]float64, t.shards())
	penalties := make([]float64, t.shards())
	err = t.team.For(ctx, t.shards(), func(worker, shard int) {
		w := t.workers[worker]
		r := parallel.Stream(t.seed, forCritic, iteration, step, shard)
		grad := t.dCritics[shard]
		// Drawing walks costs more than judging them, so the first step takes those of the generator's.
		if step > 0 {
			w.generatorPass.sample(&r)
			copy(t.fakes[shard], w.generatorPass.walks)
		}
		batch := criticBatch{
			real: t.realWalks(&r), fake: t.fakes[shard], share: t.share(), penalty: t.Penalty, gram: t.gram,
		}
		for walk := range batch.interpolation {
			batch.interpolation[walk] = r.Float32()
		}
		clear(grad.all)
		distances[shard], penalties[shard] = w.criticPass.differentiate(grad, &batch)
		gradients[shard] = grad.all
	})
	if err != nil {
		return 0, 0, err
	}
	err = t.descend(t.criticAdam, t.critic.weights, criticDecay, gradients)
	return floats.Sum(distances), floats.Sum(penalties), err
}

// realWalks start at any node that has an edge.
func (t *trainer) realWalks(r *parallel.Rand) walkSet {
	nodes, set := make([]int32, shardSize*t.length), make(walkSet, t.length)
	for walk := range shardSize {
		nodes[walk*t.length] = t.starts[r.IntN(len(t.starts))]
	}
	t.walker.Fill(r, nodes, t.length)
	for i, node := range nodes {
		set[i%t.length][i/t.length] = node
	}
	return set
}

// descend takes a step against the sum of the shards' gradients. A node's vector is in few walks of a batch
// and needs a high rate, at which the layers, which are in all, would not settle.
func (t *trainer) descend(adam *optim.Optimizer, w weights, decay float32, gradients [][]float32) error {
	total := gradients[0]
	for _, gradient := range gradients[1:] {
		kernel.Add(total, total, gradient)
	}
	kernel.Axpy(total, decay, w.all)
	if !(kernel.Dot(total, total) <= math.MaxFloat32) {
		return scorematrix.ErrDiverged
	}
	rate := adam.Rate
	adam.Begin()
	adam.Update(0, total[:w.ofNodes])
	adam.Rate = rate * t.LayerShare
	adam.Update(w.ofNodes, total[w.ofNodes:])
	adam.Rate = rate
	return nil
}
