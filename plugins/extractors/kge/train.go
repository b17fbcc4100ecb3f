package kge

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/linklab/linklab/plugins/internal/kernel"
	"github.com/linklab/linklab/plugins/internal/parallel"
	"github.com/linklab/linklab/plugins/internal/stopping"
	"github.com/linklab/linklab/plugins/sdk"
)

// A trainer fits a model in steps. A step takes a batch of chunks, which workers turn into
// gradients side by side. A chunk's examples are all of one query type, so they can share their
// negatives, and those need projecting only once.
type trainer struct {
	*model
	*settings
	team   *parallel.Team
	groups []queryGroup
	seed   uint64
	report sdk.Reporter

	updater   *updater
	workers   []*worker
	gradients []gradient
	schedule  schedule
	training  stopping.Trainer[snapshot]
	// losses are those of the first batch, and of the examples that the present epoch has seen.
	losses struct{ first, total, seen float64 }
}

type worker struct {
	sampler sampler
	pass    *pass
}

type chunk struct {
	group    *queryGroup
	examples []example
}

// train fits a model to the graph of fit.
func train(ctx context.Context, f architecture, s *settings, fit *sdk.ExtractorFit) (*model, error) {
	team := parallel.NewTeam(min(fit.Threads, s.batchChunks))
	defer team.Close()
	m := newModel(f, s.layout, fit.Graph.Relations)
	if err := m.initialize(ctx, team, s, fit.Graph.NumNodes(), fit.Seed); err != nil || fit.Graph.Edges.Len() == 0 {
		return m, err
	}
	t := &trainer{
		model: m, settings: s, team: team, groups: queryGroupsOf(m, fit.Graph), seed: fit.Seed, report: fit.Report,
	}
	for i := 0; s.weighted && i < len(t.groups); i++ {
		t.groups[i].weigh(fit.Graph)
	}
	var free []float32
	if s.sparse {
		free = m.freeEntries(s, t.groups, fit.Seed)
	}
	t.updater = newUpdater(m, s, free, team.Size())
	t.gradients = make([]gradient, s.batchChunks)
	for range team.Size() {
		t.workers = append(t.workers, &worker{
			sampler{settings: s, numNodes: fit.Graph.NumNodes()},
			newPass(m, s),
		})
	}
	t.schedule = schedule{end: s.pretrain + s.epochs, level: 1}
	return m, t.run(ctx, newChecker(t, fit.Valid), fit.Checkpoints)
}

func (t *trainer) run(ctx context.Context, checker *checker, checkpoints *sdk.Checkpoints) error {
	projection := t.projection
	t.training = stopping.Trainer[snapshot]{
		First: 1, Last: t.schedule.end, Patience: t.patience, Checkpoints: checkpoints, State: t.state(),
		Check: checker.check, Snapshot: t.snapshot, WindDown: t.windDown,
	}
	t.training.Step = func(ctx context.Context, epoch int) error {
		// The matrices start as identities, so leaving them out trains TransE.
		t.projection = projection
		if epoch <= t.pretrain {
			t.projection = nil
		}
		loss, err := t.epoch(ctx, epoch-1)
		if err == nil {
			t.report.Metric("loss", epoch, loss)
		}
		return err
	}
	earlier, err := t.training.Run(ctx)
	t.projection = projection
	if err != nil {
		return err
	}
	if earlier != nil {
		t.restore(earlier)
	}
	for _, table := range t.tables {
		const hugeSquare = 1e8
		if !(kernel.Dot(table.Data, table.Data) <= hugeSquare*float32(len(table.Data))) {
			return t.diverged("the weights grew without bound")
		}
	}
	return nil
}

// state is all that training changes. The optimizers hold the tables.
func (t *trainer) state() []any {
	state := []any{&t.updater.optimizers, &t.schedule, &t.losses}
	for i := range t.groups {
		state = append(state, &t.groups[i].examples)
	}
	return state
}

// A schedule lowers the learning rate in a line: from a level at one epoch to 0 at the end.
type schedule struct {
	start, end int
	level      float64
}

func (s schedule) at(epoch float64) float64 {
	return s.level * (float64(s.end) - epoch) / float64(s.end-s.start)
}

// epoch goes through the examples once, and returns their mean loss.
func (t *trainer) epoch(ctx context.Context, epoch int) (float64, error) {
	losses := &t.losses
	if !t.training.MidStep() {
		t.shuffleExamples(epoch)
		losses.total, losses.seen = 0, 0
	}
	chunks := t.shuffledChunks(epoch)
	for number := range t.training.Batches(parallel.Count(len(chunks), t.batchChunks)) {
		first := number * t.batchChunks
		batch := chunks[first:min(first+t.batchChunks, len(chunks))]
		now := float64(epoch) + float64(first)/float64(len(chunks))
		if err := t.step(ctx, batch, now, epoch, first); err != nil {
			return 0, err
		}
		for i, c := range batch {
			losses.total += t.gradients[i].loss
			losses.seen += float64(len(c.examples))
		}
		mean := losses.total / losses.seen
		if epoch == 0 && first == 0 {
			losses.first = mean
		}
		const blownUp = 100
		if !(mean < blownUp*(1+losses.first)) {
			return 0, t.diverged(fmt.Sprintf("the loss went from %.3g to %.3g in epoch %d", losses.first, mean, epoch+1))
		}
		if first%(256*t.batchChunks) == 0 {
			t.report.Progress(int(1000*now)/t.schedule.end, 1000)
		}
	}
	return losses.total / losses.seen, nil
}

func (s *settings) diverged(sign string) error {
	return fmt.Errorf("training diverged: %s; lower lr, which is %g, or leave it out", sign, s.rate)
}

func (t *trainer) step(ctx context.Context, batch []chunk, now float64, epoch, first int) error {
	// With the big chunks first, workers finish together.
	slices.SortStableFunc(batch, func(a, b chunk) int { return cmp.Compare(len(b.examples), len(a.examples)) })
	err := t.team.For(ctx, len(batch), func(worker, i int) {
		w, c := t.workers[worker], batch[i]
		r := parallel.Stream(t.seed, negativeStream, epoch, first+i)
		sample := w.sampler.draw(&r, c.group, c.examples, t.anchorIsNegative(c.group))
		w.pass.run(&t.gradients[i], c.group.queryType, sample)
	})
	rate := t.rate
	if t.decay {
		rate *= float32(t.schedule.at(now))
	}
	return cmp.Or(err, t.updater.step(ctx, t.team, t.gradients[:len(batch)], rate))
}

// anchorIsNegative says whether an example's anchor should be among its negatives.
// Under a symmetric relation, no distance can keep a node from being nearest to itself.
func (t *trainer) anchorIsNegative(group *queryGroup) bool {
	nearestItself := t.distance && t.relations[group.relation].Symmetric
	return t.loss == softmaxLoss && !nearestItself
}

func (t *trainer) shuffleExamples(epoch int) {
	for i := range t.groups {
		group := &t.groups[i]
		r := parallel.Stream(t.seed, shuffleStream, epoch, i)
		if group.weights != nil {
			group.resample(&r)
		}
		parallel.Shuffle(&r, group.examples)
	}
}

// shuffledChunks cuts each query group into chunks, and shuffles them.
func (t *trainer) shuffledChunks(epoch int) []chunk {
	var chunks []chunk
	for i := range t.groups {
		group := &t.groups[i]
		n := int(math.Ceil(t.epochShare(group) * float64(len(group.examples))))
		count := parallel.Count(n, t.chunk)
		for k := range count {
			chunks = append(chunks, chunk{group, group.examples[k*n/count : (k+1)*n/count]})
		}
	}
	r := parallel.Stream(t.seed, orderStream, epoch)
	parallel.Shuffle(&r, chunks)
	return chunks
}

// epochShare is the part of a query group that an epoch takes. Shared negatives predict both ends of every
// edge. The other samplers replace one end of each: Bernoulli's favours the side with fewer distinct
// nodes, where a replacement is less likely to be a true but unknown link.
func (t *trainer) epochShare(group *queryGroup) float64 {
	switch {
	case t.sampler == sharedSampler:
		return 1
	case t.sampler == bernoulliSampler && len(group.seen) > 0:
		opposite := len(t.groups[t.queryTypeOf(group.relation, group.predicted.other()).index()].seen)
		return float64(opposite) / float64(opposite+len(group.seen))
	default:
		return 0.5
	}
}
