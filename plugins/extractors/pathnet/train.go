package pathnet

import (
	"context"
	"math"

	"github.com/linklab/linklab/internal/problem"
	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/optim"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
)

const (
	batchSize       = 16
	trainingSamples = 32
	// leastShare is what a node's probability is rounded to, unless to 0, before the backward pass.
	leastShare = 1.0 / 16
)

// The purposes of random numbers.
const (
	initialStream = iota
	orderStream
	queryStream
	validStream
)

// A trainer takes a batch of links in each step. Each gets a gradient of its own, and these are added in their order.
type trainer struct {
	*network
	params       *Params
	fit          *sdk.ExtractorFit
	links, valid []link
	// pilot, unless nil, has the choices that validation links would make.
	pilot *structure
	schedule

	team      *parallel.Team
	passes    []*pass // by worker
	gradients [batchSize]*gradient
	total     []float32
	optimizer *optim.Optimizer
	order     parallel.Rand
	training  stopping.Trainer[[]float32]
	loss      float64 // since the last check
}

func (p *Params) newTrainer(fit *sdk.ExtractorFit) (*trainer, error) {
	a := newAdjacency(fit.Graph)
	t := &trainer{params: p, fit: fit, links: trainingLinks(a, fit), valid: a.bothWays(fit.Valid.Positives())}
	s := structure{Hidden: a.hiddenLabels(p.Hide, t.links, t.valid), Cold: a.coldLabels(t.valid)}
	if fit.Pilot != nil {
		t.pilot = &structure{}
		fit.Pilot.ReadJSON("structure", t.pilot)
		if err := fit.Pilot.Err(); err != nil {
			return nil, err
		}
		s.Cold = t.pilot.Cold
		if p.Hide == hideAuto {
			s.Hidden = t.pilot.Hidden
		}
	}
	s.Layers, s.Budget = p.depthAndBudget(a.meanDegree())
	s.QueryOf, s.Final = a.queriesOf(t.links)
	t.links = a.withLinkedAnswers(t.links, s.Hidden, s.Cold)
	t.schedule = p.scheduleFor(len(t.links))
	if p.Attributes {
		s.Tables = tableInputs(fit.Graph, fit.Tables)
	}
	var err error
	t.network, err = newNetwork(s, a, fit.Tables)
	t.initialize(parallel.Stream(fit.Seed, initialStream))
	r := parallel.Stream(fit.Seed, validStream)
	t.valid = parallel.Sample(&r, t.valid, checkedLinks(t.steps))
	return t, err
}

func (t *trainer) run(ctx context.Context) error {
	t.team = parallel.NewTeam(min(t.fit.Threads, batchSize))
	defer t.team.Close()
	for range t.team.Size() {
		t.passes = append(t.passes, newPass(t.network, t.Budget))
	}
	for i := range t.gradients {
		t.gradients[i] = t.newGradient()
	}
	t.total, t.optimizer = make([]float32, t.size), optim.New(optim.Adam, 0, t.weights)
	t.order = parallel.Stream(t.fit.Seed, orderStream)

	if err := t.trainWithChecks(ctx); err != nil {
		return err
	}
	if t.pilot != nil {
		t.Widen, t.PathShare = t.pilot.Widen, t.pilot.PathShare
		t.scalePaths(t.PathShare)
		return nil
	}
	if err := t.chooseWidening(ctx); err != nil {
		return err
	}
	return t.shrinkPaths(ctx)
}

// train makes the steps from one up to another.
func (t *trainer) train(ctx context.Context, from, to int) error {
	var batch [batchSize]link
	var losses [batchSize]float32
	if !t.training.MidStep() {
		t.loss = 0
	}
	for number := range t.training.Batches(to - from) {
		step := from + number
		for i := range batch {
			batch[i] = parallel.DrawNext(&t.order, t.links, (step*batchSize+i)%len(t.links))
		}
		err := t.team.For(ctx, batchSize, func(worker, i int) {
			losses[i] = t.learn(t.passes[worker], t.gradients[i], batch[i], parallel.Stream(t.fit.Seed, queryStream, step, i))
		})
		if err != nil {
			return err
		}
		t.loss += float64(kernel.Sum(losses[:]))
		if math.IsNaN(t.loss) || math.IsInf(t.loss, 0) {
			return problem.New("training diverged in step %d; lower lr, which is %g, or leave it out", step+1, t.rate)
		}
		t.step(step)
		if step%64 == 0 {
			t.fit.Report.Progress(step, t.steps)
		}
	}
	if !t.training.Paused() {
		t.fit.Report.Metric("loss", to, t.loss/float64((to-from)*batchSize))
	}
	return nil
}

// learn writes the gradient of one link, and returns its loss.
func (t *trainer) learn(p *pass, g *gradient, l link, r parallel.Rand) (loss float32) {
	p.hide(t.heldOutWith(l, t.Cold, r.IntN(2) == 0)...)
	p.propagate(l.from, l.label)
	p.normalize(l.to, trainingSamples, r)
	thin(p.shares, leastShare, r.Float32())
	p.lossGradient(g, l.to)
	return -p.logShare(l.to)
}

// step moves the weights against the gradients of a batch.
func (t *trainer) step(step int) {
	// Too small to move a weight, this keeps the moments of unused ones from becoming subnormal, which is slow.
	const trace = 1e-13
	kernel.Scale(t.total, trace, t.weights)
	for _, g := range t.gradients {
		g.addTo(t.total)
	}
	t.optimizer.Rate = t.rate * t.level(step)
	t.optimizer.Step(t.total)
	kernel.Scale(t.weights, 1-t.decay*t.level(step), t.weights)
}
